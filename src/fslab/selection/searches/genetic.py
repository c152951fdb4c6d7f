"""A genetic search."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require, require_count
from fslab.selection.engine.archive import Archive, leaders
from fslab.selection.searches.base import Search


class Genetic(Search):
    """Breed subsets by tournaments of two, uniform crossover and mutation. The best lives on.

    Parameters
    ----------
    population : int, default=20
    generations : int, default=20
    crossover : float, default=0.6
        The chance that a child has two parents.
    mutations : float, default=1.0
        The expected number of columns flipped in a child.
    """

    def __init__(
        self,
        population: int = 20,
        generations: int = 20,
        crossover: float = 0.6,
        mutations: float = 1.0,
    ) -> None:
        self.population = population
        self.generations = generations
        self.crossover = crossover
        self.mutations = mutations

    def check_params(self) -> None:
        require_count("population", self.population, 2)
        require_count("generations", self.generations)
        require(0 <= self.crossover <= 1, "crossover must lie between 0 and 1.")
        require(self.mutations >= 0, "mutations cannot be negative.")

    def run(self, archive: Archive) -> None:
        space, rng, size = archive.space, archive.rng, self.population
        masks = archive.population(size)
        for _ in range(self.generations):
            subsets = Subsets.of(masks)
            masks = masks[leaders(archive.evaluate(subsets), space.sizes(subsets), size)]
            # The rows are now best first, so the lower of two draws wins its tournament.
            mothers, fathers = masks[rng.integers(size, size=(2, 2, size - 1)).min(axis=0)]
            crossed = rng.random((size - 1, 1)) < self.crossover
            children = np.where(crossed & (rng.random(mothers.shape) < 0.5), fathers, mothers)
            children ^= rng.random(children.shape) < min(self.mutations / space.n_units, 0.5)
            masks = np.array([masks[0], *(space.repair(child, rng) for child in children)])
        archive.evaluate(Subsets.of(masks))
