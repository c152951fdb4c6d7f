"""One rule: growing it a condition at a time, and pruning it on rows held out."""

import numpy as np

from fslab.data.table import INDEX
from fslab.kernels.entropy import EPSILON
from fslab.kernels.jit import kernel
from fslab.learners.ripper.conditions import Scratch, best_condition
from fslab.learners.ripper.sample import Sample, select, weigh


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
