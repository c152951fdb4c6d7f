"""The histogram tree grower, against scikit-learn's exact trees and against slow, obvious code."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fslab.data import Table
from fslab.data.folds import partitions
from fslab.data.subsets import Subsets
from fslab.kernels.threads import using_threads
from fslab.learners import (
    GradientBoosting,
    GradientBoostingRegressor,
    RandomForest,
    RandomForestRegressor,
)
from fslab.learners.base import BaseLearner
from fslab.learners.ensemble import boosting, growing, workspace
from fslab.learners.ensemble.bagging import rows_by_content
from fslab.learners.ensemble.binning import bin_columns
from fslab.learners.ensemble.forest import forest_for
from tests.support import assert_predicts_as_refits, random_frame, random_numbers

LEARNERS = [
    RandomForest(8),
    GradientBoosting(),
    RandomForestRegressor(8),
    GradientBoostingRegressor(),
]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda each: type(each).__name__)


def frame_for(learner, seed, **settings):
    return (random_frame if learner.task == "classification" else random_numbers)(seed, **settings)


def output(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def one_tree(table, **settings):
    """A tree on every row and column, and its predictions for those rows."""
    rows, columns = table.rows, table.columns
    bins = bin_columns(table, rows, columns, 255)
    forest = forest_for(
        table, n_estimators=1, max_features=None, **{"min_samples_leaf": 1} | settings
    )
    population = rows_by_content(table, rows, columns, bins)._replace(n_draws=0)
    trees = forest.bag(table, rows, columns, bins, population).trees
    return trees, trees.sums(table, rows, max(table.n_classes, 1))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_with_a_bin_for_each_value_a_tree_is_scikit_learns(seed, criterion, n_classes):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(250, 4)), rng.uniform(0.5, 1, 250)
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=250)
    X[rng.random(X.shape) < 0.15] = np.nan
    settings = {"max_depth": 3}
    if criterion == "squared_error":
        theirs = DecisionTreeRegressor(random_state=0, **settings).fit(X, y, weights)
        expected = theirs.predict(X)[:, None] - np.average(y, weights=weights)
    else:
        y, settings = y.argsort().argsort() * n_classes // 250, settings | {"criterion": criterion}
        theirs = DecisionTreeClassifier(random_state=0, **settings).fit(X, y, weights)
        expected = theirs.predict_proba(X)
    trees, found = one_tree(Table.encode(X, y, weights), **settings)
    assert_allclose(found, expected, atol=1e-9)
    nodes = theirs.tree_
    impurity = nodes.impurity * nodes.weighted_n_node_samples
    of_root = impurity[0] - impurity[[nodes.children_left[0], nodes.children_right[0]]].sum()
    of_all = impurity[0] - impurity[nodes.feature < 0].sum()
    assert trees.gain[0] / trees.gains(4).sum() == pytest.approx(of_root / of_all, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_a_nominal_split_is_the_best_subset_of_values(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(-1, 6, 120)  # -1 is missing
    y = rng.normal(size=7)[codes] + rng.normal(size=120)
    sides = (
        np.isin(codes, left) for size in (1, 2, 3) for left in combinations(range(-1, 6), size)
    )
    least = min(sum(((y[s] - y[s].mean()) ** 2).sum() for s in (side, ~side)) for side in sides)
    X = pd.DataFrame({"x": pd.Categorical.from_codes(codes, list("abcdef"))})
    found = one_tree(Table.encode(X, y), max_depth=1)[1][:, 0]
    assert ((y - y.mean() - found) ** 2).sum() == pytest.approx(least)


def test_noise_with_many_values_does_not_outbid_a_weak_signal():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": pd.Categorical(rng.integers(200, size=1000)), "x": rng.random(1000)})
    trees = one_tree(Table.encode(X, rng.random(1000) < 0.35 + 0.3 * X["x"]), max_depth=1)[0]
    assert trees.column[0] == 1


def test_bins_hold_equal_shares_beside_a_common_value_and_ignore_other_rows():
    x = np.r_[np.zeros(3000), np.random.default_rng(0).lognormal(size=1000), np.nan, -5, 1e9]
    table = Table.encode(x[:, None], np.arange(len(x)) % 2)
    bins = bin_columns(table, table.rows[:-2], table.columns, 21)
    codes = bins.codes[0, :-2]
    assert np.bincount(codes).tolist() == [3000, *[50] * 20, 1]
    assert_array_equal(np.searchsorted(bins.edges[0, :22], x[:4000]) - 1, codes[:4000])


@every_learner
@pytest.mark.parametrize("change", [lambda x: x * 1e-9, lambda x: x * 7e12, lambda x: x + 1.7e9])
def test_a_columns_units_and_origin_change_no_prediction(learner, change):
    X, y = frame_for(learner, 0, n_rows=700)
    X = X.assign(f0=X["f0"].round(3), f1=2 * X["f1"] + (X.index >= 500), f3=X["f3"].round(1))
    changed = X.assign(**{name: change(X[name]) for name in ("f0", "f1", "f3", "f4")})
    plain, other = (output(clone(learner).fit(x[:500], y[:500]), x[500:]) for x in (X, changed))
    assert_array_equal(plain, other)


@every_learner
def test_gaps_can_be_the_signal_and_a_new_value_counts_as_one(learner):
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    for known in (rng.normal(size=200), rng.choice(list("abc"), 200)):
        X = pd.DataFrame({"x": pd.Series(known).mask(y == 1)})
        model = clone(learner).fit(X, y)
        assert_array_equal(model.predict(X).round(), y)
    assert model.predict(pd.DataFrame({"x": ["new"]})).round() == 1


def test_a_row_that_is_listed_twice_counts_twice():
    X, y = random_numbers(0, n_rows=60)
    table, rows = Table.encode(X, y), np.r_[0:60, np.flatnonzero(y > 2)].astype(np.int32)
    listed = RandomForestRegressor(5, min_samples_leaf=2).fit_table(table, rows, table.columns)
    assert_allclose(
        listed.predict(X),
        RandomForestRegressor(5, min_samples_leaf=2).fit(X.iloc[rows], y[rows]).predict(X),
    )


@every_learner
def test_shared_bins_give_what_refits_give(learner):
    table = Table.encode(*frame_for(learner, 1, n_rows=120))
    subsets = Subsets.of(np.array([[1, 0, 1, 0, 0, 1], [0, 1, 0, 0, 0, 0], [1] * 6], bool))
    train, test = fold = next(partitions(table, table.rows, 3, 1))[0]
    assert_predicts_as_refits(learner, table, fold, subsets)
    for columns in (np.flatnonzero(subsets.mask(i)) for i in range(3)):
        shared, alone = (
            learner.refitter(table, train)(columns),
            clone(learner).fit_table(table, train, columns),
        )
        assert_array_equal(
            *(np.column_stack(m.predict_table(table, test)) for m in (shared, alone))
        )


@every_learner
def test_shuffling_along_the_paths_gives_what_predicting_again_gives(learner):
    table = Table.encode(*frame_for(learner, 2, n_rows=150))
    model, test = clone(learner).fit_table(table, table.rows[:100], table.columns), table.rows[100:]
    given = table, test, np.random.default_rng(0).permuted(np.tile(test, (3, 1)), axis=1)
    fast, plain = (
        each.shuffle_predictor(model, *given)(table.columns[1:])
        for each in (type(model), BaseLearner)
    )
    assert_allclose(fast.values, plain.values, atol=1e-12)
    assert_allclose(fast.proba, plain.proba, atol=1e-12)
    assert np.ptp(fast.values, axis=0).any()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_neither_threads_nor_subtraction_change_a_tree(n_classes, monkeypatch):
    X, y = random_frame(3, n_rows=2000, n_columns=9, n_classes=n_classes)

    def proba(n_threads):
        with using_threads(n_threads):
            return GradientBoosting(12).fit(X, y).predict_proba(X)

    expected = proba(1)
    for module in (growing, boosting):
        monkeypatch.setattr(module, "MANY_CELLS", 2000)
    assert_array_equal(proba(3), expected)
    monkeypatch.setattr(workspace, "_MAX_KEPT_BINS", 0)
    assert_array_equal(proba(1), expected)
