"""Holte's 1R: the best rule on a single feature."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import int64
from sklearn.utils import Tags

from fslab.data.table import INDEX, Arrays, Table, membership, sorted_known
from fslab.errors import require_count
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.learners.base import WeightedLearner
from fslab.learners.prediction import most_voted
from fslab.learners.readable import ReadableLearner, Rule

#: Holte's least number of majority rows in an interval.
MIN_BUCKET = 6


class OneRule(NamedTuple):
    column: int
    cuts: np.ndarray  #: between a numeric column's intervals; a value equal to a cut goes high
    counts: np.ndarray  #: class weights for each value or interval, and last for missing values


class OneR(ReadableLearner, WeightedLearner):
    """Predict from the one feature whose values, or intervals, get most training rows right.

    Missing is a value of its own. A value without training rows predicts the first class.

    Parameters
    ----------
    min_bucket : int, default=6
        An interval of a numeric feature grows until its majority class has this many rows.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen in training, sorted.
    rules_ : DataFrame
        The prediction for each value or interval of the chosen feature.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import OneR
    >>> print(OneR().fit(*load("weather-nominal")))
    outlook = sunny: no (5/2)
    outlook = overcast: yes (4/0)
    outlook = rainy: yes (5/2)
    """

    nearest = "rf"

    def __init__(self, min_bucket: int = MIN_BUCKET) -> None:
        self.min_bucket = min_bucket

    def _check_params(self) -> None:
        require_count("min_bucket", self.min_bucket)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> OneRule:
        data, member = table.arrays, membership(rows, len(table.rows))
        min_bucket = int(self.min_bucket)

        def rate(start: int, stop: int) -> np.ndarray:
            return _correct_weights(data, columns[start:stop], rows, member, min_bucket)

        best = int(columns[np.concatenate(map_blocks(rate, len(columns), 5 * len(rows))).argmax()])
        cuts, counts = fit_rule(data, best, rows, member, min_bucket)
        return OneRule(best, cuts.copy(), counts.copy())

    def _branch_votes(self) -> np.ndarray:
        votes = self.model_.counts.copy()
        votes[~votes.any(axis=1), np.flatnonzero(self.class_weights_)[0]] = 1
        return votes

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        column, cuts, counts = self.model_
        taken = branches(table.values[column], rows, table.n_levels[column] > 0, cuts, len(counts))
        return self._branch_votes()[taken]

    def _rules(self) -> Iterator[Rule]:
        column, cuts, counts = self.model_
        name = self.schema_.names[column]
        tests: list[tuple[str, ...]]
        if column in self.schema_.levels:
            tests = [(f"{name} = {level}",) for level in self.schema_.levels[column]]
        else:
            tests = [(f"{name} < {cut:.10g}",) for cut in cuts] + [()]
            tests[1:] = [
                (f"{name} >= {cut:.10g}", *rest) for cut, rest in zip(cuts, tests[1:], strict=True)
            ]
        tests = [test or (f"{name} is known",) for test in tests]
        if counts[-1].any():
            tests.append((f"{name} is missing",))
        for test, weights, votes in zip(tests, counts, self._branch_votes(), strict=False):
            coverage = float(weights.sum())
            yield Rule(test, int(votes.argmax()), coverage, coverage - float(weights.max()))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


@kernel
def fit_rule(
    data: Arrays, column: int, rows: np.ndarray, member: np.ndarray, min_bucket: int
) -> tuple[np.ndarray, np.ndarray]:
    """One column's cuts and counts, as in ``OneRule``. ``member`` marks the rows."""
    values, n_branches = data.values[column], int64(data.n_levels[column])
    if n_branches:
        cuts, counts = np.empty(0), np.zeros((n_branches + 1, data.n_classes))
    else:
        cuts, counts = _intervals(data, column, len(rows), member, min_bucket)
    for row in rows:
        if np.isnan(values[row]):
            counts[-1, data.y[row]] += data.weights[row]
        elif n_branches:
            counts[int(values[row]), data.y[row]] += data.weights[row]
    return cuts, counts


@kernel
def _intervals(
    data: Arrays, column: int, n_rows: int, member: np.ndarray, min_bucket: int
) -> tuple[np.ndarray, np.ndarray]:
    """Cuts, and the counts of the intervals between them, followed by a row of zeros."""
    values, order = data.values[column], np.empty(n_rows + 1, INDEX)
    n_known = sorted_known(data, column, member, order)
    cuts, counts = np.empty(n_known), np.empty((n_known + 2, data.n_classes))
    group, last, label, closed_label = np.zeros(data.n_classes), 0, 0, -1
    counts[0], first = 0.0, 0
    for stop in range(1, n_known + 2):
        ended = stop > n_known
        if not ended:
            row = order[stop - 1]
            group[data.y[row]] += data.weights[row]
            if stop < n_known and values[order[stop]] == values[row]:
                continue
        if ended or (counts[last, label] >= min_bucket and most_voted(group) != label):
            if label == closed_label:  # it joins the interval before it
                last -= 1
                for c in range(len(group)):
                    counts[last, c] += counts[last + 1, c]
            last, closed_label = last + 1, label
            counts[last] = 0.0
            if ended:
                break
            below, above = values[order[first - 1]], values[order[first]]
            middle = below / 2 + above / 2
            cuts[last - 1] = middle if middle > below else above
        label, first = 0, stop
        for c in range(len(group)):
            counts[last, c] += group[c]
            group[c] = 0.0
            label = c if counts[last, c] > counts[last, label] else label
    return cuts[: last - 1], counts[: last + 1]


@kernel
def branches(
    values: np.ndarray, rows: np.ndarray, nominal: bool, cuts: np.ndarray, n_branches: int
) -> np.ndarray:
    """The branch of a rule that each row takes."""
    taken = np.empty(len(rows), INDEX)
    for i, row in enumerate(rows):
        if np.isnan(values[row]):
            taken[i] = n_branches - 1
        else:
            taken[i] = int(values[row]) if nominal else np.searchsorted(cuts, values[row], "right")
    return taken


@kernel
def _correct_weights(
    data: Arrays, columns: np.ndarray, rows: np.ndarray, member: np.ndarray, min_bucket: int
) -> np.ndarray:
    """The training weight that each column's rule gets right."""
    correct = np.zeros(len(columns))
    for at, column in enumerate(columns):
        for counts in fit_rule(data, int64(column), rows, member, min_bucket)[1]:
            correct[at] += counts[most_voted(counts)]
    return correct
