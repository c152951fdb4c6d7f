# Greedy steps that may be undone (SFFS).
_target_: fslab.selection.Floating
direction: forward
patience: 3
space:
  direction: [forward, backward]
  patience: {low: 1, high: 6}
