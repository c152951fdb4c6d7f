"""The cross-validated accuracy of a rule on each single column."""

import numpy as np
from scipy.special import bdtrc

from fslab.data.folds import partitions
from fslab.data.table import Arrays, Table, membership
from fslab.jit import kernel
from fslab.learners.base import most_voted
from fslab.learners.oner import MIN_BUCKET, branches, fit_rule
from fslab.selection.scores.base import LEVEL, Scores
from fslab.threads import map_blocks

N_FOLDS, SEED = 10, 1


def oner(table: Table, rows: np.ndarray) -> Scores:
    """The percent accuracy of OneR on the column alone, by ten-fold cross-validation.

    It is above chance if a sign test prefers it to predicting the majority class.
    """
    data, n_columns = table.arrays, len(table.columns)
    folds = next(partitions(table, rows, N_FOLDS, SEED))
    majorities = [int(table.class_weights(train).argmax()) for train, _ in folds]

    def count(start: int, stop: int) -> np.ndarray:
        tally = np.zeros((3, stop - start))
        for (train, test), majority in zip(folds, majorities, strict=True):
            _test_rules(data, start, train, test, majority, MIN_BUCKET, tally)
        return tally

    correct, wins, losses = np.hstack(map_blocks(count, n_columns, 5 * N_FOLDS * len(rows)))
    tested = sum(table.weights[test].sum() for _, test in folds)
    p_values = bdtrc(wins - 1, (wins + losses).astype(int), 0.5)
    return Scores(100 * correct / tested, p_values < LEVEL)


@kernel
def _test_rules(
    data: Arrays,
    first: int,
    train: np.ndarray,
    test: np.ndarray,
    majority: int,
    min_bucket: int,
    tally: np.ndarray,
) -> None:
    """Add one fold to the tally of the columns from ``first``.

    Its rows are the weight that the rule gets right, the number of rows that only the rule gets
    right, and the number that only the majority class gets right.
    """
    member = membership(train, len(data.y))
    for at in range(tally.shape[1]):
        column = first + at
        cuts, counts = fit_rule(data, column, train, member, min_bucket)
        taken = branches(data.values[column], test, data.n_levels[column] > 0, cuts, len(counts))
        for i, row in enumerate(test):
            right = max(most_voted(counts[taken[i]]), 0) == data.y[row]
            tally[0, at] += right * data.weights[row]
            tally[1, at] += right and data.y[row] != majority
            tally[2, at] += not right and data.y[row] == majority


SCORES = (oner,)
