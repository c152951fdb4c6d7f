"""The cross-validated accuracy of a rule on each single column."""

import numpy as np
from numba import int64
from scipy.special import bdtrc

from fslab.data.clusters import design_effects
from fslab.data.folds import partitions
from fslab.data.table import INDEX, Arrays, Table
from fslab.kernels.jit import kernel
from fslab.kernels.threads import map_blocks
from fslab.learners.oner import MIN_BUCKET, branches, fit_rule
from fslab.learners.prediction import most_voted
from fslab.selection.scores.base import Scores

N_FOLDS, SEED = 10, 1
#: A row's roles have these two bits for each fold.
_TRAINS, _TESTS = 1, 2


def oner(table: Table, rows: np.ndarray) -> Scores:
    """The percent accuracy of OneR on the column alone, by ten-fold cross-validation.

    It is above chance if a sign test prefers it to predicting the majority class.
    """
    data, n_columns = table.arrays, len(table.columns)
    folds = next(partitions(table, rows, N_FOLDS, SEED))
    majorities = np.array([table.class_weights(train).argmax() for train, _ in folds])
    roles = np.zeros(len(table.rows), np.uint32)
    for number, (train, test) in enumerate(folds):
        roles[train] |= _TRAINS << 2 * number
        roles[test] |= _TESTS << 2 * number
    blocks = map_blocks(
        lambda start, stop: _test_rules(data, start, stop, roles, majorities, MIN_BUCKET),
        n_columns,
        5 * N_FOLDS * len(rows),
    )
    correct, wins, losses = np.hstack(blocks)
    tested = sum(table.weights[test].sum() for _, test in folds)
    wins, losses = np.rint([wins, losses] / design_effects(table, rows)).astype(int)
    return Scores.tested(100 * correct / tested, bdtrc(wins - 1, wins + losses, 0.5))


@kernel
def _test_rules(
    data: Arrays, start: int, stop: int, roles: np.ndarray, majorities: np.ndarray, min_bucket: int
) -> np.ndarray:
    """For each of some columns: the weight that its rules get right, the number of rows that only
    they get right, and the number that only the majority class gets right."""
    tally, n_rows = np.zeros((3, stop - start)), len(roles)
    member, train = np.empty(n_rows, np.bool_), np.empty(n_rows + 1, INDEX)
    test = np.empty(n_rows + 1, INDEX)
    for at in range(stop - start):
        own, own_roles = _in_order(data, start + at, roles)
        for number, majority in enumerate(majorities):
            n_train = n_test = 0
            for row in range(n_rows):
                role = own_roles[row] >> 2 * number
                member[row], train[n_train], test[n_test] = role & _TRAINS, row, row
                n_train, n_test = n_train + member[row], n_test + (role & _TESTS > 0)
            cuts, counts = fit_rule(own, int64(0), train[:n_train], member, min_bucket)
            taken = branches(own.values[0], test[:n_test], own.n_levels[0] > 0, cuts, len(counts))
            for i, row in enumerate(test[:n_test]):
                right = max(most_voted(counts[taken[i]]), 0) == own.y[row]
                tally[0, at] += right * own.weights[row]
                tally[1, at] += right and own.y[row] != majority
                tally[2, at] += not right and own.y[row] == majority
    return tally


@kernel
def _in_order(data: Arrays, column: int, roles: np.ndarray) -> tuple[Arrays, np.ndarray]:
    """One column as a table whose rows are sorted, so that each fold reads them in turn."""
    size, n_levels = len(roles), data.n_levels[column : column + 1]
    values, order = np.empty((1, size)), np.empty((1, size), INDEX)
    y, weights, own_roles = np.empty(size, INDEX), np.empty(size), np.empty(size, np.uint32)
    for i in range(size):
        row = i if n_levels[0] else data.order[column, i]
        values[0, i], order[0, i] = data.values[column, row], i
        y[i], weights[i], own_roles[i] = data.y[row], data.weights[row], roles[row]
    return Arrays(values, order, n_levels, y, weights, data.n_classes), own_roles


SCORES = (oner,)
