"""The wrapper by any metric, on either task."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.datasets import make_friedman1
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import average_precision_score, make_scorer, recall_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fslab.data import Table, WekaKFold
from fslab.errors import InputError
from fslab.learners import (
    C45,
    KNN,
    KNNRegressor,
    NaiveBayes,
    RandomForest,
    RandomForestRegressor,
    Ridge,
)
from fslab.learners.base import BaseLearner
from fslab.metrics import Scorer
from fslab.metrics.formulas import FEW_ROWS
from fslab.selection import (
    Annealing,
    Backward,
    Beam,
    BestFirst,
    Exhaustive,
    Floating,
    Forward,
    Genetic,
    ParticleSwarm,
    RandomSearch,
    Ranker,
    SubsetSelector,
    Wrapper,
)
from tests.support import random_frame, random_numbers


def assert_chooses_as_refits(wrapper, search, X, y, monkeypatch):
    fast = SubsetSelector(wrapper, search, max_evaluations=40).fit(X, y)
    monkeypatch.setattr(type(wrapper.learner), "subset_predictor", BaseLearner.subset_predictor)
    plain = SubsetSelector(wrapper, search, max_evaluations=40).fit(X, y)
    assert fast.selected_.tolist() == plain.selected_.tolist()
    pd.testing.assert_frame_equal(fast.history_, plain.history_, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("scoring", ["roc_auc", "average_precision", "log_loss"])
@pytest.mark.parametrize("learner", [NaiveBayes(), KNN(3), C45()], ids=repr)
def test_probabilities_have_the_merits_of_refits(learner, scoring, monkeypatch):
    wrapper = Wrapper(learner, cv=3, max_repeats=3, scoring=scoring)
    assert_chooses_as_refits(wrapper, Forward(), *random_frame(0), monkeypatch)


@pytest.mark.parametrize(
    "search",
    [Forward, Backward, BestFirst, Floating, Beam, Genetic, ParticleSwarm, Annealing, Exhaustive,
     RandomSearch, Ranker],
)  # fmt: skip
@pytest.mark.parametrize("learner", [Ridge(), KNNRegressor()], ids=repr)
def test_every_search_chooses_as_refits_on_numbers(learner, search, monkeypatch):
    X, y = random_numbers(0, n_columns=4)
    wrapper = Wrapper(learner, cv=2, max_repeats=1)
    assert_chooses_as_refits(wrapper, search(), X.assign(copy=X.f0, same=1.0), y, monkeypatch)


@pytest.mark.parametrize("scoring", ["mse", "rmse", "mae"])
def test_rounding_does_not_let_in_a_constant_column(scoring):
    for seed in range(5):
        X, y = random_numbers(seed)
        wrapper = Wrapper(Ridge(), cv=3, max_repeats=1, scoring=scoring)
        selector = SubsetSelector(wrapper, Forward()).fit(X.assign(same=1.0), 1e6 * y)
        assert "same" not in selector.get_feature_names_out()


def test_the_linear_wrapper_chooses_as_scikit_learns_sequential_selector():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 8)) @ rng.normal(size=(8, 8))
    y, folds = X @ rng.normal(size=8) + rng.normal(size=90), KFold(3)
    settings = {"cv": folds, "scoring": "neg_mean_squared_error"}
    model = make_pipeline(StandardScaler(), linear_model.Ridge(1.0))
    theirs = SequentialFeatureSelector(model, n_features_to_select=3, **settings).fit(X, y)
    ours = SubsetSelector(Wrapper(Ridge(1.0), **settings), Forward(), k=3).fit(X, y)
    np.testing.assert_array_equal(ours.get_support(), theirs.get_support())


def test_a_forest_finds_friedmans_five_columns_among_twenty_of_noise():
    X, y = make_friedman1(400, n_features=25, noise=1, random_state=0)
    selector = SubsetSelector(Wrapper(RandomForestRegressor(30)), Forward()).fit(X, y)
    assert selector.selected_.tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("scoring", ["roc_auc", make_scorer(recall_score, pos_label="a")], ids=str)
def test_auc_and_a_users_scorer_are_averaged_over_the_folds(scoring):
    X, y = random_frame(1, n_classes=2)
    folds = list(WekaKFold(4).split(X, y))
    selector = SubsetSelector(Wrapper(NaiveBayes(), cv=folds, scoring=scoring), Backward(), k=6)
    expected = cross_val_score(NaiveBayes(), X, y, cv=folds, scoring=scoring).mean()
    assert selector.fit(X, y).merit_ == pytest.approx(expected)


@pytest.mark.parametrize("n_rows", [FEW_ROWS, 4 * FEW_ROWS])
def test_areas_of_many_models_with_ties_and_weights_are_scikit_learns(n_rows):
    rng = np.random.default_rng(0)
    y, weights = rng.random(n_rows) < 0.3, rng.integers(4, size=n_rows) / 3
    scores = np.array([rng.integers(n, size=n_rows) / n for n in (1, 2, 5, 30, 10**6)])
    table = Table.encode(np.zeros((n_rows, 1)), y, weights)
    for name, theirs in (
        ("roc_auc", roc_auc_score),
        ("average_precision", average_precision_score),
    ):
        scorer = Scorer.of(name, table)
        ours = scorer(scorer.truth(table, [table.rows]), scores, np.dstack([1 - scores, scores]))
        np.testing.assert_allclose(ours, [theirs(y, own, sample_weight=weights) for own in scores])


@pytest.mark.parametrize(
    "learner", [NaiveBayes(), RandomForest(5), Ridge(), RandomForestRegressor(5)], ids=repr
)
@pytest.mark.parametrize("racing", [False, True])
def test_a_users_scorer_gets_the_test_rows_of_the_subsets_columns(learner, racing):
    X, y = (random_frame if learner.task == "classification" else random_numbers)(0, n_columns=2)
    X["row"] = np.arange(len(X)) + 0.5

    def scorer(model, X_test, y_test):
        assert len(X_test) == len(y_test) == len(model.predict(X_test))
        if "row" in X_test:
            np.testing.assert_array_equal(y_test, np.asarray(y)[X_test.row.astype(int)])
        return 2.0 * ("row" in X_test) - X_test.shape[1]

    wrapper = Wrapper(learner, cv=3, max_repeats=1, scoring=scorer, racing=racing)
    selector = SubsetSelector(wrapper, Forward()).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["row"]


@pytest.mark.parametrize("scoring", ["roc_auc", "average_precision", "log_loss", "f1"])
def test_racing_goes_by_the_chosen_metric(scoring):
    """One column is sure of a few rows, and wins by accuracy. The other ranks all rows better."""
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.2
    sure = y & (rng.random(len(y)) < 0.2)
    ranks = rng.random(len(y)) < np.where(y, 0.99, 0.26)
    X = pd.DataFrame({"sure": sure, "ranks": ranks, "noise": rng.normal(size=len(y))})
    chosen = [
        SubsetSelector(Wrapper(NaiveBayes(), scoring=each, racing=racing), Forward(), k=1).fit(X, y)
        for each, racing in ((scoring, True), (scoring, False), ("accuracy", True))
    ]
    assert [each.selected_.tolist() for each in chosen] == [[1], [1], [0]]
    raced, full = (each.history_.merit for each in chosen[:2])
    assert (raced != full).any()  # a loser left the race


def test_with_a_rare_class_the_default_keeps_what_matters():
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.05
    X = rng.normal(size=(2000, 6)) + np.outer(y, [0, 0.6, 0, 0, 0.6, 0])
    assert {1, 4} <= set(SubsetSelector(Wrapper(NaiveBayes()), Forward()).fit(X, y).selected_)


def test_auc_is_pooled_if_no_fold_has_both_classes():
    groups = np.repeat(np.arange(5), 30)
    y, X = groups < 2, np.random.default_rng(0).normal(size=(150, 4))
    X[:, 2] += 3 * y
    selector = SubsetSelector(Wrapper(NaiveBayes(), scoring="roc_auc"), Forward())
    assert 2 in selector.fit(X, y, groups=groups).selected_ and selector.merit_ > 0.9
    with pytest.raises(InputError, match="two groups or more"):
        selector.fit(X, groups == 0, groups=groups)


@pytest.mark.parametrize("learner", [Ridge(), RandomForestRegressor(10)], ids=repr)
def test_row_weights_decide_which_column_matters(learner):
    X = np.random.default_rng(0).normal(size=(200, 2))
    first = np.arange(200) < 100
    y, selector = np.where(first, *X.T), SubsetSelector(Wrapper(learner), Forward(), k=1)
    for column, heavy in enumerate((first, ~first)):
        table = Table.encode(X, y, np.where(heavy, 50.0, 1.0))
        assert selector.fit_table(table, table.rows).selected_.tolist() == [column]
