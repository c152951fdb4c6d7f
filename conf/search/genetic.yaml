# Breed subsets.
_target_: fslab.selection.Genetic
population: 20
generations: 20
crossover: 0.6
mutations: 1.0
space:
  population: {low: 8, high: 40}
  generations: {low: 5, high: 30}
  mutations: {low: 0.3, high: 3.0, log: true}
