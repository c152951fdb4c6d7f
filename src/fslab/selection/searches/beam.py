"""Beam search."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require_count
from fslab.selection.engine.archive import Archive, leaders
from fslab.selection.searches.base import Search, require_direction


class Beam(Search):
    """A greedy search that carries the several best subsets of each size.

    Parameters
    ----------
    width : int, default=5
    direction : {"forward", "backward"}, default="forward"
    patience : int, default=2
        Stop after this many sizes in a row without a new best.
    """

    def __init__(self, width: int = 5, direction: str = "forward", patience: int = 2) -> None:
        self.width = width
        self.direction = direction
        self.patience = patience

    def check_params(self) -> None:
        require_count("width", self.width)
        require_direction(self.direction)
        require_count("patience", self.patience)

    def run(self, archive: Archive) -> None:
        space, beam, stale = archive.space, [archive.origin(self.direction)], 0
        if not len(space.moves(beam[0], self.direction)):
            beam = [archive.begin(self.direction)[0]]
        archive.merit_of(beam[0])
        while beam and stale < self.patience:
            best_before = archive.best
            offspring: dict[bytes, tuple[float, int, np.ndarray]] = {}
            for parent in beam:
                children = Subsets.around(parent, space.moves(parent, self.direction))
                merits, sizes = archive.evaluate(children), space.sizes(children)
                for i in leaders(merits, sizes, self.width):
                    child = children.mask(i)
                    offspring.setdefault(child.tobytes(), (-merits[i], sizes[i], child))
            ranked = sorted(offspring.values(), key=lambda entry: entry[:2])
            beam = [child for *_, child in ranked[: self.width]]
            stale = stale + 1 if archive.best is best_before is not None else 0
