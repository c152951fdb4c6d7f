# Minimum redundancy, maximum relevance.
_target_: fslab.selection.MRMR
k: 10
bins: null  # of equal frequency, instead of MDL's
keep: null  # columns to keep in any case
space:
  k: {low: 1, high: 100, log: true}
