# Greedy steps that may go downhill, and may not be undone at once.
_target_: fslab.selection.Tabu
tenure: 5
patience: 20
space:
  tenure: {low: 1, high: 12}
  patience: {low: 5, high: 40}
