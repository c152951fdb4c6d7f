# The Markov blanket of the class.
_target_: fslab.selection.MarkovBlanket
alpha: 0.05
keep: null  # columns to keep in any case
space:
  alpha: {low: 0.0001, high: 0.5, log: true}
