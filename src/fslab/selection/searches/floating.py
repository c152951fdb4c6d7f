"""Pudil's sequential floating search."""

import numpy as np

from fslab.errors import require_count
from fslab.selection.engine.archive import Archive
from fslab.selection.searches.base import Search, require_direction


class Floating(Search):
    """After each greedy step, undo earlier ones while that beats the best subset of that size.

    Parameters
    ----------
    direction : {"forward", "backward"}, default="forward"
    patience : int, default=3
        Stop after this many steps in a row without a new best.
    """

    def __init__(self, direction: str = "forward", patience: int = 3) -> None:
        self.direction = direction
        self.patience = patience

    def check_params(self) -> None:
        require_direction(self.direction)
        require_count("patience", self.patience)

    def run(self, archive: Archive) -> None:
        space, mask = archive.space, archive.origin(self.direction)
        if not len(space.moves(mask, self.direction)):
            mask = archive.begin(self.direction)[0]
        best_of_size, stale = {space.size(mask): archive.merit_of(mask)}, 0
        while stale < self.patience and len(units := space.moves(mask, self.direction)):
            best_before, previous = archive.best, mask
            mask, merit = archive.best_move(mask, units)
            best_of_size[space.size(mask)] = max(merit, best_of_size.get(space.size(mask), merit))
            latest = mask != previous
            while len(units := np.flatnonzero((mask == (self.direction == "forward")) & ~latest)):
                undone, merit = archive.best_move(mask, units)
                if merit <= best_of_size.get(space.size(undone), -np.inf):
                    break
                mask, best_of_size[space.size(undone)] = undone, merit
            stale = stale + 1 if archive.best is best_before is not None else 0
