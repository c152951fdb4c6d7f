# A filter's shortlist, then a wrapper. Change the filter with selector@selector.filter=mrmr.
defaults:
  - /selector@filter: ig
  - /selector@wrapper: wrapper
  - _self_
  - override /search@_global_.search: forward
_target_: fslab.selection.Hybrid
filter:
  k: 20
keep: null  # columns to keep in any case
space:
  filter__k: {low: 2, high: 50, log: true}
