"""The best split of one column's histogram.

Every split is a prefix of some order of the occupied bins: rising, with missing values last or
first, or for a nominal column by mean target. Its score is the sum over both sides of (sum of
targets)² / (weight + l2). For classes that is Gini's criterion, summed over their indicators.
"""

from typing import NamedTuple

import numpy as np

from fslab.kernels.jit import inline_kernel
from fslab.kernels.ties import TIE
from fslab.learners.ensemble.histogram import unpack

#: By chance alone, the best threshold on a number gains about this many random splits' worth.
_THRESHOLD_LUCK = 4


class NodeSums(NamedTuple):
    """A node as the search for a split sees it, in the histograms' units."""

    total: int  #: the sum of its packed words
    n_slots: int  #: 1 if a bin is one such word, and otherwise the number of its classes
    class_totals: np.ndarray
    min_weight: float
    l2: float
    entropy: bool


class Prefix(NamedTuple):
    score: float
    size: int  #: how many bins go left; 0 if no prefix beat the given score
    total: int  #: the sum of their words


@inline_kernel
def unsplit_score(node: NodeSums) -> float:
    value, weight = unpack(node.total)
    if node.n_slots == 1:
        return value * value / (weight + node.l2)
    terms = 0.0
    for size in node.class_totals:
        terms += _xlogx(size) if node.entropy else size * size
    return terms - _xlogx(weight) if node.entropy else terms / weight


@inline_kernel
def best_prefix(
    histogram: np.ndarray, order: np.ndarray, node: NodeSums, to_beat: float, left: np.ndarray
) -> Prefix:
    """The best split of the bins in this order. ``left`` is room for each class's weight."""
    if node.n_slots == 1:
        return _best_by_mean(histogram, order, node, to_beat)
    return _best_by_class(histogram, order, node, to_beat, left[: node.n_slots])


@inline_kernel
def _score_fraction(left: int, node: NodeSums) -> tuple[float, float]:
    """A split's score as numerator and denominator, so that comparing it needs no division."""
    value_left, weight_left = unpack(left)
    value_right, weight_right = unpack(node.total - left)
    below_left, below_right = weight_left + node.l2, weight_right + node.l2
    above = value_left * value_left * below_right + value_right * value_right * below_left
    allowed = (weight_left >= node.min_weight) & (weight_right >= node.min_weight)
    return above if allowed else -np.inf, below_left * below_right


@inline_kernel
def may_beat(histogram: np.ndarray, node: NodeSums, to_beat: float, prefixes: np.ndarray) -> bool:
    """Whether any threshold on a numeric column beats a score. Most columns have none that does,
    and this loop, which need not say where, runs in the processor's vector lanes."""
    n_bins, left = len(histogram) - 1, 0
    for code in range(n_bins):
        left += histogram[code]
        prefixes[code] = left
    n_better, missing = 0, histogram[n_bins]
    for turn in range(2 if missing else 1):
        for code in range(n_bins):
            above, below = _score_fraction(prefixes[code] + turn * missing, node)
            n_better += above > to_beat * below
    return n_better > 0


@inline_kernel
def _best_by_mean(
    histogram: np.ndarray, order: np.ndarray, node: NodeSums, to_beat: float
) -> Prefix:
    best, left = Prefix(to_beat, 0, 0), 0
    for i in range(len(order) - 1):
        left += histogram[order[i]]
        above, below = _score_fraction(left, node)
        if above > to_beat * below:
            best = Prefix(above / below, i + 1, left)
            to_beat = best.score * (1 + TIE)
    return best


@inline_kernel
def _best_by_class(
    histogram: np.ndarray, order: np.ndarray, node: NodeSums, to_beat: float, left: np.ndarray
) -> Prefix:
    best, totals, weight_left = Prefix(to_beat, 0, 0), node.class_totals, 0
    left[:] = 0
    for i in range(len(order) - 1):
        squares_left = squares_right = 0
        for c in range(len(left)):
            added = histogram[np.uint32(order[i] * len(left) + c)]
            left[c] += added
            weight_left += added
            squares_left += left[c] * left[c]
            squares_right += (totals[c] - left[c]) * (totals[c] - left[c])
        weight_right = node.total - weight_left
        score = squares_left / weight_left + squares_right / weight_right
        if node.entropy:
            score = -_xlogx(weight_left) - _xlogx(weight_right)
            for c in range(len(left)):
                score += _xlogx(left[c]) + _xlogx(totals[c] - left[c])
        if score > to_beat and min(weight_left, weight_right) >= node.min_weight:
            best, to_beat = Prefix(score, i + 1, weight_left), score + TIE * abs(score)
    return best


@inline_kernel
def sort_by_mean(
    histogram: np.ndarray, order: np.ndarray, node: NodeSums, keys: np.ndarray
) -> None:
    """Sort levels by their mean target, among whose prefixes is their best subset (Fisher, 1958).

    With several classes, the target is the share of the node's largest.
    """
    n_slots, largest = node.n_slots, 0
    for c in range(n_slots if n_slots > 1 else 0):
        largest = c if node.class_totals[c] > node.class_totals[largest] else largest
    for i in range(len(order)):
        code = order[i]
        value, weight = unpack(histogram[code * n_slots + largest])
        if n_slots > 1:
            value, weight = weight, 0.0
            for c in range(n_slots):
                weight += histogram[code * n_slots + c]
        key, at = value / (weight + node.l2), i
        while at and keys[at - 1] > key:
            keys[at], order[at] = keys[at - 1], order[at - 1]
            at -= 1
        keys[at], order[at] = key, code


@inline_kernel
def discounted(gain: float, n_levels: int, chance_gain: float) -> float:
    """A nominal split's gain without the luck of having many subsets to choose from.

    On noise, each further level adds about a random split's gain. That is known only for the
    root, and overstated in a purer node, so at worst the gain is scaled down to a number's luck.
    """
    n_extra = max(n_levels - 1 - _THRESHOLD_LUCK, 0)
    scaled = gain * _THRESHOLD_LUCK / (_THRESHOLD_LUCK + n_extra)
    return max(gain - n_extra * chance_gain, scaled)


@inline_kernel
def _xlogx(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0
