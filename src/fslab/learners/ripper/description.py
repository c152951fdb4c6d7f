"""Description lengths, in bits, of one class's rules and of their exceptions (Quinlan, 1995).

Throughout, ``tp`` and ``fp`` are the weights of the positive and negative rows that a whole rule
set covers, and ``p`` and ``n`` those for which one rule is the first to apply.
"""

from typing import NamedTuple

import numpy as np

from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import kernel, lean_kernel

#: Cohen's allowance for the many ways to write one rule.
_REDUNDANCY = 0.5


class Task(NamedTuple):
    """One class against the rest, on the rows that earlier classes' rules have left."""

    target: int
    positives: float
    negatives: float
    fp_share: float  #: the expected share of false positives among the errors
    n_conditions: float  #: how many different conditions there are


@kernel
def _subset_bits(total: float, chosen: float, rate: float) -> float:
    """The cost of naming some of the elements, to one who expects them at the given rate."""
    bits = 0.0
    if chosen > EPSILON and rate > 0:
        bits -= chosen * np.log2(rate)
    if total - chosen > EPSILON:
        bits -= (total - chosen) * np.log2(max(1 - rate, EPSILON))
    return bits


@kernel
def rule_bits(task: Task, length: int) -> float:
    """The cost of a rule with so many conditions."""
    if length == 0:
        return 0.0
    k = float(length)
    bits = np.log2(k) + (2 * np.log2(np.log2(k)) if k > 1 else 0.0)
    return _REDUNDANCY * (bits + _subset_bits(task.n_conditions, k, k / task.n_conditions))


@kernel
def exception_bits(task: Task, tp: float, fp: float) -> float:
    """The cost of naming a rule set's false positives and false negatives."""
    total, covered, fn = task.positives + task.negatives, tp + fp, task.positives - tp
    uncovered = total - covered
    if covered > uncovered:
        fp_rate, fn_rate = task.fp_share * (fp + fn) / covered, fn / uncovered
    else:
        fp_rate, fn_rate = fp / covered, (1 - task.fp_share) * (fp + fn) / uncovered
    bits = _subset_bits(covered, fp, fp_rate) + _subset_bits(uncovered, fn, fn_rate)
    return np.log2(total + 1) + bits


@kernel
def deletion(
    task: Task, tp: float, fp: float, length: int, p: float, n: float
) -> tuple[bool, float]:
    """Whether a rule should go, and the bits saved if its rows are left uncovered."""
    with_it = rule_bits(task, length) + exception_bits(task, tp, fp)
    saving = with_it - exception_bits(task, tp - p, fp - n)
    return saving >= 0 or n >= p, saving


@lean_kernel
def bits_after_deletions(
    task: Task, tp: float, fp: float, lengths: np.ndarray, counts: np.ndarray
) -> float:
    """The exceptions' cost once later rules that should go have gone, less what that saves.

    ``tp`` and ``fp`` leave out the later rules, for each of which ``counts`` holds ``(n, p)``.
    """
    for k in range(len(lengths)):
        tp, fp = tp + counts[k, 1], fp + counts[k, 0]
    saved = 0.0
    for k in range(len(lengths)):
        goes, saving = deletion(task, tp, fp, lengths[k], counts[k, 1], counts[k, 0])
        if goes:
            tp, fp, saved = tp - counts[k, 1], fp - counts[k, 0], saved + saving
    return exception_bits(task, tp, fp) - saved
