"""Glover's tabu search."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require_count
from fslab.selection.engine.archive import Archive, first_best
from fslab.selection.searches.base import Search


class Tabu(Search):
    """Add or remove the best column even if the merit falls, and do not undo that for a while.

    A forbidden move is still made if it gives the best subset so far. Where the size is fixed, the
    search alternates between that size and one column less.

    Parameters
    ----------
    tenure : int, default=5
        For how many steps a column that was added or removed may not be changed again.
    patience : int, default=20
        Stop after this many steps in a row without a new best.
    """

    def __init__(self, tenure: int = 5, patience: int = 20) -> None:
        self.tenure = tenure
        self.patience = patience

    def check_params(self) -> None:
        require_count("tenure", self.tenure)
        require_count("patience", self.patience)

    def run(self, archive: Archive) -> None:
        space, (mask, _) = archive.space, archive.begin("forward")
        tenure = min(self.tenure, max(space.n_units // 2, 1))  # so that some moves stay allowed
        forbidden_until, step, stale = np.zeros(space.n_units, int), 0, 0
        while stale < self.patience:
            units = np.append(space.additions(mask), space.removals(mask))
            if not len(units := units if len(units) else np.flatnonzero(mask)):
                break
            best_before, merit_before = archive.best, archive.best_merit
            neighbours = Subsets.around(mask, units)
            merits, sizes = archive.evaluate(neighbours), space.sizes(neighbours)
            allowed = (forbidden_until[units] <= step) | (merits > merit_before)
            allowed = np.flatnonzero(allowed) if allowed.any() else np.arange(len(units))
            move = allowed[first_best(merits[allowed], sizes[allowed])]
            mask, step = neighbours.mask(move), step + 1
            forbidden_until[units[move]] = step + tenure
            stale = stale + 1 if archive.best is best_before else 0
