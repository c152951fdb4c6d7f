# Random subsets, drawn ever more like the best ones so far.
_target_: fslab.selection.AntColony
population: 20
generations: 30
evaporation: 0.2
space:
  population: {low: 8, high: 40}
  generations: {low: 10, high: 50}
  evaporation: {low: 0.05, high: 0.5, log: true}
