# The choice of `fslab select`: the fewest columns that score about as well as the best.
defaults:
  - override /learner@_global_.learner: auto
_target_: fslab.selection.AutoSelector
learner: ${learner}
k: null                  # keep this many, or this share
tolerance: ${tolerance}  # or the fewest that score within this of the best
keep: null               # columns to keep in any case
scoring: ${metric}       # auto is AUC for classes, and R² for numbers
positive: ${positive}
cost: ${cost}
cv: 5
random_state: ${seed}
