# Fuzzy-rough dependency; QuickReduct with its usual search.
defaults:
  - _subset
  - _self_
  - override /search@_global_.search: forward
evaluator:
  _target_: fslab.selection.FuzzyRough
  max_rows: 2000
  random_state: ${seed}
