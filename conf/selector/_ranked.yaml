# What every ranking selector has.
margin: auto       # keep what scores above this; auto is each column's chance level
k: null            # or keep this many
keep: null         # columns to keep whatever they score
space:
  margin: observed
