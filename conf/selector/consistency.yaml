# Rows that look the same have the same class.
defaults:
  - _subset
  - _self_
  - override /search@_global_.search: forward
evaluator:
  _target_: fslab.selection.Consistency
