"""The merit of CFS for a numeric target: the correlation of the columns' sum with the target."""

from collections.abc import Iterable

import numpy as np

from fslab.data.subsets import Subsets, columns_of
from fslab.kernels.jit import kernel
from fslab.selection.evaluators.base import Merit
from fslab.selection.statistics.correlation import Correlations

#: A variance is summed afresh if removing columns leaves less than this share of the base's.
_CANCELLED = 1e-2


class CompositeMerit(Merit):
    """Σ σᵢ rᵢ / √(Σ σᵢ σⱼ rᵢⱼ), over the columns of a subset and all ordered pairs of them."""

    scores: np.ndarray

    def __init__(
        self, correlations: Correlations, locally_predictive: bool, standardize: bool
    ) -> None:
        super().__init__()
        self._correlations, self._locally_predictive = correlations, locally_predictive
        self.scores = correlations.relevance
        self._scale = np.ones(len(self.scores)) if standardize else correlations.deviation

    def __call__(self, subsets: Subsets) -> np.ndarray:
        # A subset's last flip is paired only with the base and its other flips.
        paired, sizes = subsets.base.copy(), np.diff(subsets.edges)
        paired[np.delete(subsets.flips, subsets.edges[1:][sizes > 0] - 1)] = True
        some, used = np.flatnonzero(paired), subsets.used()
        covariance = self._correlations.between(some, used)
        covariance *= np.outer(self._scale[some], self._scale[used])
        place = np.zeros((2, len(paired)), np.int64)
        place[0, some], place[1, used] = np.arange(len(some)), np.arange(len(used))
        with_base = np.zeros(len(paired))
        with_base[used] = covariance[subsets.base[some]].sum(axis=0)
        return _merits(covariance, place, with_base, self._scale, self.scores, subsets)

    def late_additions(self, mask: np.ndarray) -> Iterable[int]:
        if not self._locally_predictive:
            return
        every = np.arange(len(mask))
        closest = self._correlations.between(every[mask], every).max(axis=0, initial=0)
        for j in np.argsort(-self.scores, kind="stable").tolist():
            if not mask[j] and closest[j] <= self.scores[j]:
                closest = np.maximum(closest, self._correlations.between(every[[j]], every)[0])
                yield j


@kernel
def _merits(
    covariance: np.ndarray,
    place: np.ndarray,
    with_base: np.ndarray,
    scale: np.ndarray,
    relevance: np.ndarray,
    subsets: Subsets,
) -> np.ndarray:
    """The covariance of columns i and j is at ``[place[0, i], place[1, j]]``."""
    base, edges, flips = subsets
    base_total = base_variance = 0.0
    for j in range(len(base)):
        if base[j]:
            base_total += scale[j] * relevance[j]
            base_variance += with_base[j]
    merits = np.zeros(len(edges) - 1)
    for s in range(len(merits)):
        total, variance = base_total, base_variance
        for at in range(edges[s], edges[s + 1]):
            j = flips[at]
            sign = -1 if base[j] else 1
            total += sign * scale[j] * relevance[j]
            variance += 2 * sign * with_base[j] + scale[j] ** 2
            for i in flips[edges[s] : at]:
                variance += (2 if base[i] == base[j] else -2) * covariance[place[0, i], place[1, j]]
        if variance < _CANCELLED * base_variance:
            total = variance = 0.0
            last, columns = flips[edges[s + 1] - 1], columns_of(subsets, s)
            for i in columns:
                total += scale[i] * relevance[i]
                variance += scale[i] ** 2
                for j in columns:
                    if i != last and (i < j or j == last):
                        variance += 2 * covariance[place[0, i], place[1, j]]
        if variance > 0:
            merits[s] = total / np.sqrt(variance)
    return merits
