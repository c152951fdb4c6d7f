"""Exhaustive search, smallest subsets first. With consistency, this is FOCUS."""

from itertools import accumulate, chain, combinations, islice
from math import comb

import numpy as np

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX
from fslab.selection.engine.archive import Archive
from fslab.selection.searches.base import Search
from fslab.selection.searches.greedy import Forward

_BATCH = 4096


class Exhaustive(Search):
    """Try every subset (that holds the start set), and stop early if one cannot be beaten.

    A search that could not end is refused at once, unless it has a budget.
    """

    def run(self, archive: Archive) -> None:
        space, base = archive.space, archive.origin("forward")
        free = np.flatnonzero(~base).tolist()
        widest = int(space.widths.max())
        fewest = max(0, -((space.size(base) - space.smallest) // widest))
        most = min(len(free), space.largest - space.size(base))
        if most < fewest:
            archive.begin("forward")
        if not archive.has_budget:
            if archive.merit.ceiling is not None:
                Forward().run(archive)
            if archive.unbeatable:
                most = min(most, int(archive.best_size) - space.size(base))
            for total in accumulate(comb(len(free), count) for count in range(fewest, most + 1)):
                archive.require_affordable(total, "An exhaustive search")

        for count in range(fewest, most + 1):
            remaining = combinations(free, count)
            while batch := list(islice(remaining, _BATCH)):
                if archive.unbeatable and archive.best_size <= space.size(base) + count:
                    return
                flips = np.fromiter(chain.from_iterable(batch), INDEX)
                archive.evaluate(Subsets(base, count * np.arange(len(batch) + 1), flips))
