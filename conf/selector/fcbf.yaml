# The fast correlation-based filter.
_target_: fslab.selection.FCBF
margin: auto
keep: null  # columns to keep in any case
space:
  margin: {low: 0.0001, high: 0.3, log: true}
