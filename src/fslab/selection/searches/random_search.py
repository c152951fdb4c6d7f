"""Random search. With consistency, this is Liu and Setiono's Las Vegas filter, LVF."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require_count
from fslab.selection.engine.archive import Archive
from fslab.selection.searches.base import Search

_BATCH = 50


class RandomSearch(Search):
    """Draw subsets at random. Once the best merit cannot be beaten, draw only smaller ones.

    Parameters
    ----------
    draws : int, default=1000
    """

    def __init__(self, draws: int = 1000) -> None:
        self.draws = draws

    def check_params(self) -> None:
        require_count("draws", self.draws)

    def run(self, archive: Archive) -> None:
        space, rng = archive.space, archive.rng
        if archive.start is not None or archive.merit.ceiling is not None:
            first = np.ones(space.n_units, bool) if archive.start is None else archive.start
            archive.merit_of(space.repair(first, rng))
        for done in range(0, self.draws, _BATCH):
            below = archive.best_size - space.n_forced if archive.unbeatable else np.inf
            masks = [space.draw(rng, below) for _ in range(min(_BATCH, self.draws - done))]
            archive.evaluate(Subsets.of(masks))
