# All features.
defaults:
  - override /search@_global_.search: none
_target_: fslab.selection.KeepAll
keep: null
