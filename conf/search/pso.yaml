# A binary particle swarm.
_target_: fslab.selection.ParticleSwarm
population: 20
generations: 50
space:
  population: {low: 8, high: 40}
  generations: {low: 10, high: 60}
