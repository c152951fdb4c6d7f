# Joint mutual information.
_target_: fslab.selection.JMI
k: 10
bins: null  # of equal frequency, instead of MDL's
space:
  k: {low: 1, high: 100, log: true}
