# Joint mutual information.
_target_: fslab.selection.JMI
k: 10
space:
  k: {low: 1, high: 100, log: true}
