"""Best-first search, as Kohavi and John use it and Weka runs it."""

import numpy as np

from fslab.data.subsets import Subsets
from fslab.errors import require_count
from fslab.selection.engine.archive import Archive, first_best, leaders
from fslab.selection.searches.base import Search, require_direction

#: One more column has to raise the merit by more than this.
MIN_GAIN = 1e-5


class BestFirst(Search):
    """Expand the best subset in a queue, so that a dead end can be left for an earlier branch.

    Parameters
    ----------
    direction : {"forward", "backward", "bidirectional"}, default="forward"
    patience : int, default=5
        Stop after this many expansions in a row without a new best. It is also the queue's length.
    """

    def __init__(self, direction: str = "forward", patience: int = 5) -> None:
        self.direction = direction
        self.patience = patience

    def check_params(self) -> None:
        require_direction(self.direction, "bidirectional")
        require_count("patience", self.patience)

    def run(self, archive: Archive) -> np.ndarray:
        space = archive.space
        ways = ["forward", "backward"] if self.direction == "bidirectional" else [self.direction]
        best, best_merit = archive.begin(self.direction)
        queue, stale = [(best_merit, best)], 0
        while queue and stale < self.patience:
            parent = queue.pop(0)[1]
            stale += 1
            for way in ways:
                if not len(units := space.moves(parent, way)):
                    continue
                children = Subsets.around(parent, np.sort(units))
                merits, sizes = archive.evaluate(children), space.sizes(children)
                queue += [
                    (merits[i], children.mask(i)) for i in leaders(merits, sizes, self.patience)
                ]
                queue = sorted(queue, key=lambda entry: -entry[0])[: self.patience]
                if way == "forward":
                    records = np.flatnonzero(merits == np.maximum.accumulate(merits))
                    for i in records[merits[records] > best_merit]:
                        if merits[i] - best_merit > MIN_GAIN:
                            best, best_merit, stale = children.mask(i), merits[i], 0
                else:
                    i = first_best(merits, sizes)
                    if (merits[i], -sizes[i]) > (best_merit, -space.size(best)):
                        best, best_merit, stale = children.mask(i), merits[i], 0
        return best
