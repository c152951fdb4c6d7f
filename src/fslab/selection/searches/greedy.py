"""Searches that take the best single step and never look back."""

import logging

import numpy as np

from fslab.selection.engine.archive import Archive
from fslab.selection.searches.base import Search


class Forward(Search):
    """Add the best column for as long as that raises the merit."""

    def run(self, archive: Archive) -> np.ndarray:
        mask, merit = archive.begin("forward")
        while len(units := archive.space.additions(mask)):
            larger, new_merit = archive.best_move(mask, units)
            if new_merit <= merit:
                break
            mask, merit = larger, new_merit
        return mask


class Backward(Search):
    """Remove the worst column for as long as that does not lower the merit. All may stay."""

    def run(self, archive: Archive) -> np.ndarray:
        mask, merit = archive.begin("backward")
        while len(units := archive.space.removals(mask)):
            smaller, new_merit = archive.best_move(mask, units)
            if new_merit < merit:
                break
            mask, merit = smaller, new_merit
        return mask


class Ranker(Search):
    """Rank the columns by their order of entry in a forward search that goes on to the end.

    The selector keeps the best leading part of the ranking, or its first ``k`` columns. On a
    table with thousands of columns, the ranking stops short.
    """

    def run(self, archive: Archive) -> None:
        mask = archive.origin("forward")
        if archive.space.size(mask) > archive.space.largest:
            mask = archive.begin("forward")[0]
        archive.merit_of(mask)
        archive.ranking += np.flatnonzero(mask).tolist()
        while len(units := archive.space.additions(mask)):
            if archive.best is not None and archive.n_evaluations > archive.merit.affordable:
                logging.getLogger("fslab").info("The table is too wide to rank all its features.")
                return
            larger = archive.best_move(mask, units)[0]
            archive.ranking.append(int((larger != mask).argmax()))
            mask = larger
