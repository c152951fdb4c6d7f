# Recursive elimination around the learner.
_target_: fslab.selection.RecursiveElimination
learner: ${learner}
k: null            # keep this many, or this share
tolerance: 0.005   # or the fewest that score within this of the best size
importance: auto   # the learner's `own` if it has one, or else `permutation`
step: 0.2          # the share of the remaining columns that a step drops
keep: null         # columns to keep in any case
scoring: ${metric}
positive: ${positive}
cost: ${cost}
cv: 5
random_state: ${seed}
space:
  tolerance: {low: 0.001, high: 0.05, log: true}
