# Greedy steps from the several best subsets at once.
_target_: fslab.selection.Beam
width: 5
direction: forward
patience: 2
space:
  width: {low: 1, high: 10}
  patience: {low: 1, high: 4}
