import numpy as np
import pytest

from fslab.data import Table, WekaKFold, load
from fslab.data.folds import partitions
from fslab.errors import InputError
from tests.support import NAMES, random_frame, weka


@pytest.mark.parametrize("name", NAMES)
def test_folds_are_wekas(name):
    X, y = load(name)
    fold = np.full(len(y), -1)
    for number, (train, test) in enumerate(WekaKFold(10, seed=1).split(X, y)):
        fold[test] = number
        assert sorted([*train, *test]) == list(range(len(y)))
    assert fold.tolist() == weka(name)["fold"]


@pytest.mark.parametrize("seed", range(10))
def test_a_group_stays_in_one_fold(seed):
    X, y = random_frame(seed)
    groups = np.random.default_rng(seed).integers(0, 6 + 3 * seed, len(y))
    folds = list(WekaKFold(5, seed).split(X, y, groups))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    for train, test in folds:
        assert len(test) and not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize("seed", range(10))
def test_ordered_rows_are_tested_only_on_their_future(seed):
    X, y = random_frame(seed)
    times = np.random.default_rng(seed).integers(0, 3 + 5 * seed, len(y))
    table = Table.encode(X, y, times=times)
    (folds,) = partitions(table, table.rows, 5, seed)
    for train, test in folds:
        assert times[train].max() < times[test].min()


def test_more_folds_than_rows_is_refused():
    with pytest.raises(InputError, match="Too few rows"):
        WekaKFold(20).split(*load("weather-nominal"))
