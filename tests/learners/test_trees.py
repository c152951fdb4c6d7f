"""What C4.5, PART and ID3 have in common."""

import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from fslab.data import Table, load
from fslab.data.folds import partitions
from fslab.data.subsets import Subsets
from fslab.errors import InputError
from fslab.learners import BFTree
from fslab.learners.trees.c45 import C45
from fslab.learners.trees.id3 import ID3
from fslab.learners.trees.part import PART
from fslab.learners.trees.workspace import Training
from tests.support import (
    assert_fast_path_is_exact,
    assert_predicts_as_refits,
    random_frame,
    table_of,
)

every_learner = pytest.mark.parametrize("learner", [C45(), PART(), ID3()], ids=repr)
both_pruners = pytest.mark.parametrize("learner", [C45(), PART()], ids=repr)


@pytest.mark.parametrize(
    "learner",
    [C45(), C45(0.1, 1), C45(pruned=False), PART(), PART(0.1, 1), ID3(), ID3(unclassified=True)],
    ids=repr,
)
def test_fast_path_is_exact(learner):
    for seed in range(30):
        assert_fast_path_is_exact(learner, seed)


@every_learner
@pytest.mark.parametrize("name", ["credit-g", "horse-colic", "ionosphere", "soybean"])
def test_fast_path_is_exact_on_a_step_of_a_search(learner, name):
    table = table_of(name)
    train, test = next(partitions(table, table.rows, 5, 1))[0]
    subsets = Subsets.around(table.columns % 4 == 0, table.columns)
    assert_predicts_as_refits(learner, table, (train, test), subsets)


@every_learner
@pytest.mark.parametrize("seed", range(10))
def test_weights_equal_repeated_rows(learner, seed):
    X, y = random_frame(seed, n_rows=150)
    weights = np.random.default_rng(seed).integers(0, 4, len(y))
    repeated = X.index.repeat(weights)
    np.testing.assert_allclose(
        clone(learner).fit(X, y, sample_weight=weights).predict_proba(X),
        clone(learner).fit(X.loc[repeated], y[repeated]).predict_proba(X),
        atol=1e-9,
    )


@every_learner
@pytest.mark.parametrize("seed", range(5))
def test_only_the_given_rows_and_columns_matter(learner, seed):
    X, y = random_frame(seed, n_rows=200)
    table = Table.encode(X, y)
    rows, columns = table.rows[::2].copy(), table.columns[[4, 0, 2, 3]]
    apart = clone(learner).fit(X.iloc[rows, columns], y.iloc[rows])
    assert str(clone(learner).fit_table(table, rows, columns)) == str(apart)


@every_learner
@pytest.mark.parametrize("dtype", [float, "category"])
def test_the_earlier_of_two_equal_columns_wins(learner, dtype):
    y = np.arange(40) % 2
    table = Table.encode(pd.DataFrame({"a": y, "b": y}, dtype=dtype), y)
    for columns, name in [([0, 1], "a"), ([1, 0], "b")]:
        model = clone(learner).fit_table(table, table.rows, table.columns[columns])
        assert str(model).startswith(name)


@every_learner
@pytest.mark.parametrize("n_rows", [2, 3, 30])
def test_useless_columns_give_the_majority(learner, n_rows):
    X = pd.DataFrame({"constant": 1.0, "blank": np.nan, "word": ["w"] * n_rows, "none": None})
    model = clone(learner).fit(X, ["a"] * (n_rows - 1) + ["b"])
    assert str(model) == f"otherwise: a ({n_rows}/1)"


def test_a_tree_deeper_than_the_stack_fits_predicts_and_prints():
    x = np.arange(36_000.0)
    X, y = x[:, None], x // 30 % 2
    model = C45().fit(X, y)
    assert model.rules_.conditions.max() > sys.getrecursionlimit()
    assert len(str(model).splitlines()) == len(model.model_.column) - 1
    np.testing.assert_array_equal(model.predict(X), y)
    np.testing.assert_allclose(model.predict_proba([[np.nan]]), [[0.5, 0.5]])


@every_learner
def test_thousands_of_values_take_memory_in_proportion_to_the_rows(learner):
    rng, n_rows = np.random.default_rng(0), 12_000
    shop, item = rng.integers(0, 40, n_rows), rng.integers(0, 3000, n_rows)
    X = pd.DataFrame({"shop": shop, "item": item}, dtype="category")
    y = (item % 50 == 0) ^ (shop % 2 == 0)
    clone(learner).fit(X[:50], y[:50])  # compiling takes memory too
    tracemalloc.start()
    model = clone(learner).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * n_rows
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize("learner", [C45(), PART(), BFTree()], ids=repr)
def test_running_out_of_room_changes_nothing(learner, monkeypatch):
    X, y = load("horse-colic")
    expected = str(clone(learner).fit(X, y))
    rooms, allocate = [], Training._workspace

    def cramped(training, room, *sizes):
        rooms.append(room)
        work = allocate(training, room, *sizes)
        return work._replace(
            nodes=work.nodes[: 2 * room], held_weights=work.held_weights[: 9 * room]
        )

    monkeypatch.setattr(Training, "_workspace", cramped)
    assert str(clone(learner).fit(X, y)) == expected
    assert len(rooms) > 1


@both_pruners
@pytest.mark.parametrize("setting", [{"confidence": 0.001}, {"min_leaf": 20}])
def test_stricter_settings_give_smaller_models(learner, setting):
    X, y = load("credit-g")
    strict = clone(learner).set_params(**setting)
    assert len(strict.fit(X, y).rules_) < len(clone(learner).fit(X, y).rules_)


@both_pruners
@pytest.mark.parametrize(
    "setting", [{"confidence": 0}, {"confidence": 0.6}, {"confidence": "low"}, {"min_leaf": 0}]
)
def test_bad_settings_are_refused(learner, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        clone(learner).set_params(**setting).fit(*load("iris"))
