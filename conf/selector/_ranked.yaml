# What every ranking selector has.
margin: auto       # keep what scores above this; auto keeps what is more than chance
k: null            # or keep this many, or this share
keep: null         # columns to keep whatever they score
space:
  margin: observed
