"""The search for the condition with the most FOIL gain, by one histogram a column."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import lean_kernel
from fslab.kernels.ties import TIE
from fslab.learners.ripper.sample import AT_LEAST, AT_MOST, CODE, EQUALS, MISSING, Sample

#: Codes are flagged in words of 64 bits.
_WORD_SHIFT, _WORD_MASK = 6, 63

#: A column with many codes is first surveyed in buckets of them: few enough to stay in the cache,
#: and with enough rows and codes in each to repay the extra pass.
_MIN_BUCKETS, _MAX_BUCKETS, _BUCKET_SIZE = 64, 2048, 8

#: Bounds on a gain are widened by this factor, so that rounding cannot exclude the best.
_SLACK = 1 + TIE

_NO_SHIFT: Any = np.int64(0)  # for a plain 0, numba would compile a kernel again


class Scratch(NamedTuple):
    """Memory that all fits on a sample share. The first two are all zero between uses."""

    histogram: np.ndarray  #: the weight of negatives at ``2 * code``, and of positives after it
    occupied: np.ndarray  #: one bit a code that has rows
    present: np.ndarray  #: codes
    candidates: np.ndarray  #: lines of (code, positives and negatives below it, and at it)
    ceilings: np.ndarray  #: for each column, a gain that its conditions cannot exceed
    covered: np.ndarray  #: rows

    @classmethod
    def of(cls, sample: Sample) -> Scratch:
        size = int(sample.n_codes.max()) + 2
        return cls(
            np.zeros(2 * size),
            np.zeros((size >> _WORD_SHIFT) + 1, np.int64),
            np.empty(size, CODE),
            np.empty((size, 5)),
            np.empty(len(sample.codes)),
            np.empty(len(sample.y), CODE),
        )


@lean_kernel
def _tally(
    sample: Sample, target: int, column: int, shift: int, rows: np.ndarray, scratch: Scratch
) -> int:
    """Fill the histogram, list in order the codes that may have rows, and return how many.

    With a shift, each bucket of ``2 ** shift`` known codes counts as one.
    """
    codes, y, weights = sample.codes[column], sample.y, sample.weights
    histogram, occupied, present = scratch.histogram, scratch.occupied, scratch.present
    round_up = (1 << shift) - 1
    last = (sample.n_codes[column] + round_up) >> shift
    if last < 2 * len(rows):
        for row in rows:
            code = (codes[row] + round_up) >> shift
            histogram[np.uint64(2 * code + (y[row] == target))] += weights[row]
        for code in range(last + 1):
            present[code] = code
        return last + 1

    for row in rows:  # most codes have no rows, and the bits let us skip them
        code = codes[row]
        histogram[2 * code + (y[row] == target)] += weights[row]
        occupied[code >> _WORD_SHIFT] |= 1 << (code & _WORD_MASK)
    count = 0
    for at in range((last >> _WORD_SHIFT) + 1):
        word, occupied[at] = occupied[at], 0
        while word:
            present[CODE(count)] = (at << _WORD_SHIFT) + trailing_zeros(word)
            count += 1
            word &= word - 1
    return count


@lean_kernel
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


@lean_kernel
def _gain_above(p: float, n: float, prior: float, rival: float) -> float:
    """FOIL's gain in nats, from a precision of ``prior``; 0 if it plainly cannot beat the rival.

    Most logarithms are saved by the bound ln r <= (r - 1)(r + 5) / (4r + 2).
    """
    found, expected = p + 1, prior * (p + n + 1)
    bound = p * (found - expected) * (found + 5 * expected)
    if bound <= rival * expected * (4 * found + 2 * expected):
        return 0.0
    return p * np.log(found / expected)


@lean_kernel
def _survey(
    sample: Sample,
    target: int,
    column: int,
    rows: np.ndarray,
    prior: float,
    floor: float,
    scratch: Scratch,
) -> tuple[float, float]:
    """A floor under the best gain of all, and a ceiling over this column's, from its buckets.

    A cut inside a bucket can do no better than to take all its positives and no negative.
    """
    n_buckets, n_codes = min(_MAX_BUCKETS, len(rows) // _BUCKET_SIZE), sample.n_codes[column]
    if sample.nominal[column] or n_buckets < _MIN_BUCKETS or n_codes < n_buckets * _BUCKET_SIZE:
        return floor, np.inf
    shift, ceiling = int(np.log2(n_codes / n_buckets)) + 1, 0.0
    n_present = _tally(sample, target, column, shift, rows, scratch)
    count, known_p, known_n = _list_candidates(scratch, n_present)
    for i in range(count):
        line = scratch.candidates[i]
        below_p, below_n, p, n = line[1], line[2], line[3], line[4]
        for side_p, side_n in ((below_p + p, below_n + n), (known_p - below_p, known_n - below_n)):
            bound = _gain_above(side_p, side_n - n, prior, floor)
            if bound > floor:
                ceiling = max(ceiling, bound * _SLACK)
                floor = max(floor, _gain_above(side_p, side_n, prior, floor) / _SLACK)
    return floor, ceiling


@lean_kernel
def best_condition(
    sample: Sample,
    target: int,
    columns: np.ndarray,
    rows: np.ndarray,
    prior: float,
    scratch: Scratch,
) -> tuple[int, int, int, float]:
    """The column, operator and code with most gain, and the positives covered: 0 if none gains."""
    best, most, ceilings = (columns[0], 0, 0, 0.0), EPSILON, scratch.ceilings
    for j in columns:
        most, ceilings[j] = _survey(sample, target, j, rows, prior, most, scratch)
    for j in columns:
        if ceilings[j] <= most:
            continue
        n_present = _tally(sample, target, j, _NO_SHIFT, rows, scratch)
        count, known_p, known_n = _list_candidates(scratch, n_present)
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
