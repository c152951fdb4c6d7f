# Correlated with the target, and not with each other.
defaults:
  - _subset
  - _self_
  - override /search@_global_.search: best_first
evaluator:
  _target_: fslab.selection.CFS
  locally_predictive: true
  standardize: false  # for a numeric target; true ignores the columns' units, unlike Weka
