# The Las Vegas filter: consistency by random search.
defaults:
  - _subset
  - _self_
  - override /search@_global_.search: random
evaluator:
  _target_: fslab.selection.Consistency
