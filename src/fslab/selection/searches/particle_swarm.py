"""Binary particle swarm optimisation, after Wang, Yang, Teng, Xia and Jensen (2007)."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require_count
from fslab.selection.engine.archive import Archive, first_best
from fslab.selection.engine.space import MAX_RANDOM_SIZE
from fslab.selection.searches.base import Search

#: Inertia falls linearly between these over the generations.
INERTIA = (1.4, 0.4)
#: The pull of a particle's own best, and of the swarm's.
ACCELERATION = 2.0


class ParticleSwarm(Search):
    """Move subsets towards the swarm's best. A velocity is a number of columns to flip.

    Parameters
    ----------
    population : int, default=20
    generations : int, default=50
    """

    def __init__(self, population: int = 20, generations: int = 50) -> None:
        self.population = population
        self.generations = generations

    def check_params(self) -> None:
        require_count("population", self.population, 2)
        require_count("generations", self.generations)

    def run(self, archive: Archive) -> None:
        space, rng = archive.space, archive.rng
        top_speed = max(1, min(space.n_units, MAX_RANDOM_SIZE) // 3)
        masks = archive.population(self.population)
        velocity = rng.uniform(1, top_speed, self.population)
        own_best, subsets = masks.copy(), Subsets.of(masks)
        own_merit, own_size = archive.evaluate(subsets), space.sizes(subsets)
        for inertia in np.linspace(*INERTIA, self.generations):
            leader = first_best(own_merit, own_size)
            gaps = np.array([own_size, np.full_like(own_size, own_size[leader])]) - space.sizes(
                subsets
            )
            pull = ACCELERATION * (rng.random(gaps.shape) * gaps).sum(axis=0)
            velocity = (inertia * velocity + pull).clip(1, top_speed)
            for mask, speed in zip(masks, velocity.astype(int), strict=True):
                # The columns that differ from the leader flip first; any excess explores.
                turn = rng.random(space.n_units) + (mask == own_best[leader])
                mask[np.argpartition(turn, speed - 1)[:speed]] ^= True
                mask[:] = space.repair(mask, rng)
            subsets = Subsets.of(masks)
            merits, sizes = archive.evaluate(subsets), space.sizes(subsets)
            better = (merits > own_merit) | ((merits == own_merit) & (sizes < own_size))
            own_best[better] = masks[better]
            own_merit[better], own_size[better] = merits[better], sizes[better]
