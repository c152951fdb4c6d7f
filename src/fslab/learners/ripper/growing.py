"""One rule: growing it by FOIL's information gain, and pruning it on rows held out."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fslab.data.entropy import EPSILON
from fslab.data.table import INDEX
from fslab.jit import kernel
from fslab.learners.ripper.sample import (
    AT_LEAST,
    AT_MOST,
    CODE,
    EQUALS,
    MISSING,
    Sample,
    select,
    weigh,
)

#: Codes are flagged in words of 64 bits.
_WORD_SHIFT, _WORD_MASK = 6, 63


class Scratch(NamedTuple):
    """Memory that all fits on a sample share. The first two are all zero between uses."""

    histogram: np.ndarray  #: the weight of negatives at ``2 * code``, and of positives after it
    occupied: np.ndarray  #: one bit a code that has rows
    present: np.ndarray  #: codes
    candidates: np.ndarray  #: lines of (code, positives and negatives below it, and at it)
    covered: np.ndarray  #: rows

    @classmethod
    def of(cls, sample: Sample) -> "Scratch":
        size = int(sample.n_codes.max()) + 2
        return cls(
            np.zeros(2 * size),
            np.zeros((size >> _WORD_SHIFT) + 1, np.int64),
            np.empty(size, CODE),
            np.empty((size, 5)),
            np.empty(len(sample.y), CODE),
        )


@kernel(_nrt=False)
def _tally(sample: Sample, target: int, column: int, rows: np.ndarray, scratch: Scratch) -> int:
    """Fill the histogram, list in order the codes that may have rows, and return how many."""
    codes, y, weights, n_codes = sample.codes[column], sample.y, sample.weights, sample.n_codes
    histogram, occupied, present = scratch.histogram, scratch.occupied, scratch.present
    if n_codes[column] < 2 * len(rows):
        for row in rows:
            histogram[2 * codes[row] + (y[row] == target)] += weights[row]
        for code in range(n_codes[column] + 1):
            present[code] = code
        return n_codes[column] + 1

    for row in rows:  # most codes have no rows, and the bits let us skip them
        code = codes[row]
        histogram[2 * code + (y[row] == target)] += weights[row]
        occupied[code >> _WORD_SHIFT] |= 1 << (code & _WORD_MASK)
    count = 0
    for at in range((n_codes[column] >> _WORD_SHIFT) + 1):
        word, occupied[at] = occupied[at], 0
        while word:
            present[CODE(count)] = (at << _WORD_SHIFT) + trailing_zeros(word)
            count += 1
            word &= word - 1
    return count


@kernel(_nrt=False)
def _list_candidates(scratch: Scratch, n_present: int) -> tuple[int, float, float]:
    """Empty the histogram into candidates; return their number, and the known rows' weights.

    A best condition always names the value of a positive row, so no other code is listed.
    """
    histogram, candidates = scratch.histogram, scratch.candidates
    histogram[2 * MISSING] = histogram[2 * MISSING + 1] = 0.0
    count, positives, negatives = 0, 0.0, 0.0
    for code in scratch.present[:n_present]:
        n, p = histogram[2 * code], histogram[2 * code + 1]
        histogram[2 * code] = histogram[2 * code + 1] = 0.0
        line = candidates[CODE(count)]
        line[0], line[1], line[2], line[3], line[4] = code, positives, negatives, p, n
        count += p > 0
        positives += p
        negatives += n
    return count, positives, negatives


@kernel(_nrt=False)
def _gain_above(p: float, n: float, prior: float, rival: float) -> float:
    """FOIL's gain in nats, from a precision of ``prior``; 0 if it plainly cannot beat the rival.

    Most logarithms are saved by the bound ln r <= (r - 1)(r + 5) / (4r + 2).
    """
    found, expected = p + 1, prior * (p + n + 1)
    bound = p * (found - expected) * (found + 5 * expected)
    if bound <= rival * expected * (4 * found + 2 * expected):
        return 0.0
    return p * np.log(found / expected)


@kernel(_nrt=False)
def best_condition(
    sample: Sample,
    target: int,
    columns: np.ndarray,
    rows: np.ndarray,
    prior: float,
    scratch: Scratch,
) -> tuple[int, int, int, float]:
    """The column, operator and code with most gain, and the positives covered: 0 if none gains."""
    best, most = (0, 0, 0, 0.0), EPSILON
    for column in columns:
        j = np.int64(column)
        count, known_p, known_n = _list_candidates(
            scratch, _tally(sample, target, j, rows, scratch)
        )
        nominal = sample.nominal[j]
        for i in range(count):
            line = scratch.candidates[i]
            code, below_p, below_n, p, n = int(line[0]), line[1], line[2], line[3], line[4]
            if not nominal:
                gain = _gain_above(known_p - below_p, known_n - below_n, prior, most)
                if gain > most:
                    best, most = (j, AT_LEAST, code, known_p - below_p), gain
                p, n = p + below_p, n + below_n
            gain = _gain_above(p, n, prior, most)
            if gain > most:
                best, most = (j, EQUALS if nominal else AT_MOST, code, p), gain
    return best


@kernel
def grow(
    sample: Sample,
    target: int,
    columns: np.ndarray,
    rule: np.ndarray,
    rows: np.ndarray,
    min_weight: float,
    scratch: Scratch,
) -> np.ndarray:
    """The rule with conditions added, until it covers no negatives or no condition gains."""
    covered = scratch.covered
    count = select(sample, rule, rows, covered)
    while True:
        p, n = weigh(sample, target, covered[:count])
        if p == 0 or n == 0:
            return rule
        prior = (p + 1) / (p + n + 1)
        column, operator, code, p = best_condition(
            sample, target, columns, covered[:count], prior, scratch
        )
        if p == 0 or p < min_weight - EPSILON:
            return rule
        longer = np.empty((len(rule) + 1, 3), INDEX)
        for k in range(len(rule)):
            longer[k, 0], longer[k, 1], longer[k, 2] = rule[k, 0], rule[k, 1], rule[k, 2]
        longer[-1, 0], longer[-1, 1], longer[-1, 2] = column, operator, code
        before, count = count, select(sample, longer[-1:], covered[:count], covered)
        if count == before:  # the gain was a rounding error in very large weights
            return rule
        rule = longer


@kernel
def prune(
    sample: Sample,
    target: int,
    rule: np.ndarray,
    rows: np.ndarray,
    by_accuracy: bool,
    covered: np.ndarray,
) -> np.ndarray:
    """The shortest start of the rule that does best on the rows, by accuracy or by precision."""
    positives, negatives = weigh(sample, target, rows)
    length, best = 0, (positives + 1) / (positives + negatives + 2)
    for k in range(len(rule)):
        rows = covered[: select(sample, rule[k : k + 1], rows, covered)]
        p, n = weigh(sample, target, rows)
        accuracy = (p + negatives - n) / (positives + negatives)
        worth = accuracy if by_accuracy else (p + 1) / (p + n + 2)
        if worth > best:
            length, best = k + 1, worth
    return rule[:length]
