# Greedy steps, with a short queue to back out of dead ends.
_target_: fslab.selection.BestFirst
direction: forward
patience: 5
space:
  direction: [forward, backward, bidirectional]
  patience: {low: 1, high: 8}
