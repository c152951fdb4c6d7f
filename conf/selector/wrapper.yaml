# The learner's own cross-validated performance.
defaults:
  - _subset
  - _self_
  - override /search@_global_.search: forward
evaluator:
  _target_: fslab.selection.Wrapper
  learner: ${learner}
  cv: 5  # or `train`, to score on the training rows
  max_repeats: 5
  threshold: 0.01
  scoring: ${metric}
  positive: ${positive}
  cost: ${cost}
  racing: false
  out_of_bag: true
  random_state: ${seed}
