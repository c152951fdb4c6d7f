# The smallest consistent subset.
defaults:
  - _subset
  - _self_
  - override /search@_global_.search: exhaustive
evaluator:
  _target_: fslab.selection.Consistency
