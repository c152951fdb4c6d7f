"""The record of a search."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX


class History(NamedTuple):
    """Evaluated subsets, in order, still written as flips of its batch's base."""

    base_edges: np.ndarray
    bases: np.ndarray
    step: np.ndarray  #: the batch of each subset
    flip_edges: np.ndarray
    flips: np.ndarray
    merit: np.ndarray

    @classmethod
    def of(cls, batches: list[tuple[Subsets, np.ndarray]]) -> History:
        bases = [np.flatnonzero(subsets.base) for subsets, _ in batches]
        n_flips = np.concatenate([np.diff(subsets.edges) for subsets, _ in batches])
        return cls(
            np.append(0, np.cumsum([len(base) for base in bases])),
            np.concatenate(bases),
            np.repeat(np.arange(len(batches), dtype=INDEX), [len(each) for _, each in batches]),
            np.append(0, n_flips.cumsum()),
            np.concatenate([subsets.flips for subsets, _ in batches]),
            np.concatenate([merits for _, merits in batches]),
        )

    def frame(self, names: np.ndarray, limit: int | None = None) -> pd.DataFrame:
        """One row a subset. Past ``limit`` rows, only the best subset of each step."""
        shown = np.arange(len(self.merit))
        if limit is not None and len(shown) > limit:
            shown = pd.Series(self.merit).groupby(self.step).idxmax().to_numpy()
        labels = names.tolist()
        bases = [set(base.tolist()) for base in np.split(self.bases, self.base_edges[1:-1])]
        subsets = []
        for i in shown.tolist():
            flips = self.flips[self.flip_edges[i] : self.flip_edges[i + 1]].tolist()
            subsets.append(tuple(labels[j] for j in sorted(bases[self.step[i]] ^ set(flips))))
        return pd.DataFrame(
            {
                "step": self.step[shown],
                "n_features": [len(subset) for subset in subsets],
                "merit": self.merit[shown],
                "features": subsets,
            }
        )
