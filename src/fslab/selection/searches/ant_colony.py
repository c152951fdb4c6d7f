"""Ant-colony optimisation, as Stützle and Hoos's MAX-MIN ant system."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require_count, require_number
from fslab.selection.engine.archive import Archive, first_best
from fslab.selection.searches.base import Search

#: At first an ant takes about this many columns, or half of them if that is fewer.
_FIRST_SIZE = 10


class AntColony(Search):
    """Each ant takes each column with a probability, its pheromone, which good subsets reinforce.

    The first pheromone is highest on the columns that do best alone. After each generation it moves
    towards that generation's best subset and the best so far. It is bounded, so that an ant still
    tries about one new column, and leaves one out.

    Parameters
    ----------
    population : int, default=20
        The number of ants.
    generations : int, default=30
    evaporation : float, default=0.2
        The share of the pheromone that each generation replaces.
    """

    def __init__(
        self, population: int = 20, generations: int = 30, evaporation: float = 0.2
    ) -> None:
        self.population = population
        self.generations = generations
        self.evaporation = evaporation

    def check_params(self) -> None:
        require_count("population", self.population)
        require_count("generations", self.generations)
        require_number("evaporation", self.evaporation, 0, 1)

    def run(self, archive: Archive) -> None:
        space, rng = archive.space, archive.rng
        if archive.start is not None:
            archive.merit_of(space.repair(archive.start, rng))
        pheromone, least = self._first_pheromone(archive), 1 / (space.n_units + 1)
        for _ in range(self.generations):
            most = 1 - 1 / (pheromone.sum() + 2)
            drawn = rng.random((self.population, space.n_units)) < pheromone.clip(least, most)
            masks = np.array([space.repair(each, rng) for each in drawn])
            subsets = Subsets.of(masks)
            winner = masks[first_best(archive.evaluate(subsets), space.sizes(subsets))]
            deposit = np.mean([winner, winner if archive.best is None else archive.best], axis=0)
            pheromone += self.evaporation * (deposit - pheromone)

    def _first_pheromone(self, archive: Archive) -> np.ndarray:
        """It falls with a column's rank on its own, if the budget allows for ranking them."""
        n_units = archive.space.n_units
        weights = np.ones(n_units)
        if archive.evaluations_left >= 2 * n_units:
            alone = archive.evaluate(Subsets.around(np.zeros(n_units, bool), np.arange(n_units)))
            weights /= _FIRST_SIZE + np.searchsorted(np.sort(-alone), -alone)
        return weights / weights.sum() * min(_FIRST_SIZE, n_units / 2, archive.space.largest)
