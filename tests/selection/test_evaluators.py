from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, normalized_mutual_info_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from fslab.data import Table, WekaKFold, load
from fslab.data.subsets import Subsets
from fslab.learners import C45, KNN, PART, RIPPER, BFTree, NaiveBayes, RandomForest
from fslab.selection import (
    CFS,
    Backward,
    BestFirst,
    Consistency,
    Forward,
    FuzzyRough,
    Genetic,
    RankSelector,
    SubsetSelector,
    Wrapper,
)
from tests.support import NAMES, random_frame, table_of, weka

WEKA_SUBSETS = {
    "cfs_best_first": (CFS(), BestFirst()),
    "cfs_best_first_no_local": (CFS(locally_predictive=False), BestFirst()),
    "cfs_forward": (CFS(), Forward()),
    "consistency_forward": (Consistency(), Forward()),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("key", WEKA_SUBSETS)
def test_subsets_are_wekas(name, key):
    table = table_of(name)
    selector = SubsetSelector(*WEKA_SUBSETS[key]).fit_table(table, table.rows)
    assert selector.selected_.tolist() == weka(name)["subsets"][key]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "evaluator", [CFS(), Consistency(), FuzzyRough(), Wrapper(KNN())], ids=repr
)
def test_a_merit_does_not_depend_on_its_batch(evaluator, seed):
    table = Table.encode(*random_frame(seed))
    masks = np.random.default_rng(seed).random((15, 6)) < 0.5
    merit = evaluator.bind(table, table.rows)
    alone = [merit(Subsets.of([mask]))[0] for mask in masks]
    assert merit(Subsets.of(masks)).tolist() == alone


@pytest.mark.parametrize("seed", range(3))
def test_fuzzy_rough_dependency_follows_its_definition(seed):
    table = Table.encode(*random_frame(seed, n_rows=40))
    gaps = np.abs(table.values[:, :, None] - table.values[:, None, :])
    scaled = gaps / np.nanstd(table.values, axis=1, ddof=1)[:, None, None]
    apart = np.nan_to_num(np.where(table.n_levels[:, None, None] > 0, gaps, scaled).clip(max=1))

    def dependency(columns):
        similarity = np.maximum(0, 1 - apart[list(columns)].sum(axis=0))
        return np.where(table.y[:, None] != table.y, 1 - similarity, 1).min(axis=1).mean()

    merit = FuzzyRough().bind(table, table.rows)
    for columns in [(), *combinations(range(6), 3)]:
        expected = dependency(columns) / dependency(range(6))
        assert merit.of(np.isin(range(6), columns)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("search", [Forward(), Backward(), Genetic(6, 2)], ids=repr)
@pytest.mark.parametrize(
    "learner", [NaiveBayes(), KNN(3), C45(), PART(), RIPPER(), BFTree()], ids=repr
)
def test_a_fast_path_picks_what_a_black_box_picks(learner, search, seed):
    X, y = random_frame(seed, n_rows=60, n_columns=4)
    fast, generic = (
        SubsetSelector(Wrapper(each, cv=3, max_repeats=3), search).fit(X, y)
        for each in (learner, make_pipeline(learner))
    )
    pd.testing.assert_frame_equal(fast.history_, generic.history_)


@pytest.mark.parametrize(
    "scoring",
    ["accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef", "neg_log_loss"],
    ids=str,
)  # fmt: skip
def test_a_wrapper_pools_any_scikit_learn_metric(scoring):
    X, y = random_frame(1, n_classes=2)
    folds, scorer = list(WekaKFold(4).split(X, y)), get_scorer(scoring)
    method = "predict_proba" if scoring == "neg_log_loss" else "predict"
    predicted = cross_val_predict(NaiveBayes(), X, y, cv=folds, method=method)
    predicted = predicted[:, 1] if predicted.ndim == 2 else predicted
    expected = scorer._sign * scorer._score_func(y, predicted, **scorer._kwargs)
    wrapper = Wrapper(NaiveBayes(), cv=iter(folds), scoring=scoring)
    assert SubsetSelector(wrapper, Backward(), k=6).fit(X, y).merit_ == pytest.approx(expected)


def test_cfs_compares_columns_of_thousands_of_values_without_a_table():
    rng = np.random.default_rng(0)
    a = rng.integers(0, 60_000, 200_000)
    b, y = np.where(rng.random(len(a)) < 0.5, a, rng.permutation(a)), a % 2
    table = Table.encode(pd.DataFrame({"a": a, "b": b}, dtype="category"), y)
    su = normalized_mutual_info_score
    expected = (su(a, y) + su(b, y)) / np.sqrt(2 + 2 * su(a, b))
    assert CFS().bind(table, table.rows).of(np.ones(2, bool)) == pytest.approx(expected, abs=1e-6)


def test_a_wrapper_can_score_on_the_training_rows():
    X, y = load("labor")
    selector = SubsetSelector(Wrapper(C45(), cv="train"), Forward()).fit(X, y)
    kept = selector.transform(X)
    assert selector.merit_ == pytest.approx(C45().fit(kept, y).score(kept, y))


def test_an_outside_classifier_can_be_wrapped_on_nominal_columns():
    wrapper = Wrapper(LogisticRegression(), cv=3, max_repeats=1)
    selector = SubsetSelector(wrapper, Forward(), k=1).fit(*load("vote"))
    assert selector.get_feature_names_out().tolist() == ["physician-fee-freeze"]


def test_a_backward_wrapper_finds_an_xor_pair_that_information_gain_misses():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 6))
    y = (X[:, 1] > 0) ^ (X[:, 4] > 0)
    assert not RankSelector("ig").fit(X, y).get_support().any()
    assert SubsetSelector(Wrapper(KNN()), Backward()).fit(X, y).selected_.tolist() == [1, 4]


def test_racing_saves_fits_and_finds_the_same_first_column():
    fits = []

    class Counted(NaiveBayes):
        def subset_predictor(self, *fold):
            predict = super().subset_predictor(*fold)
            return lambda subsets, out: fits.append(subsets.size) or predict(subsets, out)

    outcomes = []
    for racing in (False, True):
        fits.clear()
        selector = SubsetSelector(Wrapper(Counted(), racing=racing), Forward(), k=1)
        outcomes.append((selector.fit(*load("ionosphere")).selected_.tolist(), sum(fits)))
    assert outcomes[1][0] == outcomes[0][0] and outcomes[1][1] < outcomes[0][1] / 2


def test_out_of_bag_scoring_is_never_used_on_grouped_rows():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 6)
    X, y = rng.normal(size=(30, 1))[groups], rng.integers(0, 2, 30)[groups]
    selector = SubsetSelector(Wrapper(RandomForest(n_estimators=10)), Forward(), k=1)
    assert selector.fit(X, y).merit_ > 0.9  # each row's twins give it away
    assert selector.fit(X, y, groups=groups).merit_ < 0.7
