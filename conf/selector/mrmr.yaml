# Minimum redundancy, maximum relevance.
_target_: fslab.selection.MRMR
k: 10
space:
  k: {low: 1, high: 100, log: true}
