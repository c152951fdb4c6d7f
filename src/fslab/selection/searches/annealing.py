"""Simulated annealing."""

import numpy as np

from fslab.errors import require, require_count
from fslab.selection.engine.archive import Archive
from fslab.selection.searches.base import Search


class Annealing(Search):
    """Flip one random column at a time, and now and then accept a loss.

    Parameters
    ----------
    steps : int, default=500
    temperature : float, default=0.01
        The loss of merit that is accepted with chance 1/e at first; it falls linearly to zero.
        At 0 this is Skalak's random-mutation hill climbing.
    """

    def __init__(self, steps: int = 500, temperature: float = 0.01) -> None:
        self.steps = steps
        self.temperature = temperature

    def check_params(self) -> None:
        require_count("steps", self.steps)
        require(self.temperature >= 0, "temperature cannot be negative.")

    def run(self, archive: Archive) -> None:
        space, rng = archive.space, archive.rng
        mask = archive.population(1)[0]
        merit = archive.merit_of(mask)
        for temperature in np.linspace(self.temperature, 0, self.steps):
            # Removals are as likely as additions, or a wide table would only ever see additions.
            remove = mask.all() or (mask.any() and rng.random() < 0.5)
            neighbour = mask.copy()
            neighbour[rng.choice(np.flatnonzero(mask == remove))] ^= True
            neighbour = space.repair(neighbour, rng)
            new_merit = archive.merit_of(neighbour)
            tolerated = merit - temperature * rng.exponential()
            if (new_merit, -space.size(neighbour)) >= (tolerated, -space.size(mask)):
                mask, merit = neighbour, new_merit
