# Random single flips; hill climbing at temperature 0.
_target_: fslab.selection.Annealing
steps: 500
temperature: 0.01
space:
  steps: {low: 100, high: 800}
  temperature: {low: 0.0, high: 0.03}
