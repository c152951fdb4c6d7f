import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.metrics import get_scorer, get_scorer_names

from fslab.data import Table, load
from fslab.errors import InputError
from fslab.evaluation.protocol import Splits, predict, score
from fslab.learners import ID3, MinimumCost, NaiveBayes
from fslab.metrics import Scorer, get_metric
from fslab.selection import RankSelector
from fslab.tuning import TunedSelector
from tests.support import random_frame


def table_of(y):
    return Table.encode(np.zeros((len(y), 1)), y)


def value(scorer, table, predicted, proba=None):
    shares = None if proba is None else proba[None]
    return scorer.metric.value(
        scorer(scorer.truth(table, [table.rows]), predicted[None], shares)[0]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_classes", [2, 4])
def test_metrics_of_classes_are_scikit_learns(seed, n_classes):
    X, y = random_frame(seed, n_rows=101, n_classes=n_classes)
    X, y = X[["f1", "f2"]], pd.factorize(y)[0]  # few values, so probabilities tie
    weights = np.random.default_rng(seed).integers(1, 4, len(y)) if seed % 2 else None
    table, model = Table.encode(X, y, weights), NaiveBayes().fit(X, y)
    names = ["accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss", "average_precision"]
    names += ["matthews_corrcoef", "neg_brier_score", "roc_auc"]
    for name in names + ["f1", "precision", "recall", "jaccard"] * (n_classes == 2):
        theirs = get_scorer(name + "_ovr" * (name == "roc_auc" and n_classes > 2))
        ours = value(Scorer.of(name, table), table, model.predict(X), model.predict_proba(X))
        assert ours == pytest.approx(theirs(model, X, y, sample_weight=weights)), name


def test_metrics_of_numbers_are_scikit_learns():
    y, predicted, weights = np.random.default_rng(0).lognormal(size=(3, 50))
    table = Table.encode(np.zeros((50, 1)), y, weights)
    for name, function, sign in [
        ("r2", metrics.r2_score, 1),
        ("rmse", metrics.root_mean_squared_error, 1),
        ("mae", metrics.mean_absolute_error, 1),
        ("neg_mean_squared_error", metrics.mean_squared_error, -1),
        ("neg_mean_absolute_percentage_error", metrics.mean_absolute_percentage_error, -1),
        ("explained_variance", metrics.explained_variance_score, 1),
    ]:
        expected = sign * function(y, predicted, sample_weight=weights)
        assert value(Scorer.of(name, table), table, predicted) == pytest.approx(expected), name


def test_every_scorer_of_scikit_learn_has_a_record():
    records = {name: get_metric(name) for name in get_scorer_names()}
    assert records["roc_auc_ovo"].by_fold and records["neg_brier_score"].needs_proba
    assert records["neg_mean_poisson_deviance"].task == "regression"
    assert all(each.greater_is_better for each in records.values())


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("good", "bad", "bad"),
        (1, 0, 1),
        (True, False, True),
        ("TRUE", "FALSE", "TRUE"),
        ("1", "2", "1"),
        (3, 2, 2),
    ],
)
def test_the_positive_class_is_one_or_true_or_else_the_rarer(common, rare, positive):
    table = table_of([common] * 7 + [rare] * 3)
    assert Scorer.of("f1", table).positive_label == positive
    assert Scorer.of("f1", table, positive=str(common)).positive_label == common


@pytest.mark.parametrize("name", ["average_precision", "jaccard"])
def test_the_positive_class_is_the_one_that_is_scored(name):
    table = table_of(pd.Categorical(["good"] * 95 + ["bad"] * 5, ["bad", "fair", "good"]))
    for positive, code, share in ((None, 0, 0.05), ("good", 2, 0.95)):
        always = np.full(100, code)
        found = value(Scorer.of(name, table, positive=positive), table, always, np.eye(3)[always])
        assert found == pytest.approx(share)


@pytest.mark.parametrize(
    ("y", "name"),
    [([0] * 80 + [1] * 20, "accuracy"), ([0] * 81 + [1] * 19, "roc_auc"), ([0.5, 1.5], "r2")],
)
def test_auto_follows_the_target(y, name):
    assert Scorer.of("auto", table_of(y)).metric.name == name


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        (list("abc"), {"scoring": "f1"}, "Name it with positive"),
        (list("ab"), {"scoring": "rmse"}, "is for regression"),
        ([0.5, 1.5], {"scoring": "accuracy"}, "such as 'r2'"),
        (list("ab"), {"scoring": "auto", "positive": "c"}, "no class 'c'"),
        (["bad", "good"], {"scoring": "cost", "cost": {"bda": {"good": 5}}}, "no class 'bda'"),
    ],
)
def test_a_metric_that_does_not_fit_is_refused(y, settings, message):
    with pytest.raises(InputError, match=message):
        Scorer.of(table=table_of(y), **settings)


def test_an_unclassified_row_is_wrong():
    table = Table.encode(pd.DataFrame({"a": pd.Categorical(list("uuvvw"))}), [0, 0, 1, 1, 0])
    splits = Splits.holdout(table, 1)
    found = predict(table, ID3(unclassified=True), splits)
    assert score(Scorer.of("accuracy", table), table, splits, found) == 0


def test_least_expected_cost_costs_less():
    table, cost = Table.encode(*load("credit-g")), {"bad": {"good": 5}}
    splits, scorer = Splits.cross_validation(table, 5, 1, 1), Scorer.of("cost", table, cost=cost)
    plain, careful = (
        predict(table, each, splits) for each in (NaiveBayes(), MinimumCost(NaiveBayes(), cost))
    )
    actual, said = table.classes[table.y[splits.tested]], table.classes[plain.pooled().values]
    by_hand = np.mean((actual != said) * np.where(actual == "bad", 5, 1))
    assert -score(scorer, table, splits, plain) == pytest.approx(by_hand)
    assert -score(scorer, table, splits, careful) < 0.8 * by_hand


def test_a_scorer_of_tuning_gets_the_real_rows_and_columns():
    X, y = random_frame(0, missing=0)
    seen = []

    def fewest(model, X, y):
        seen.append(X)
        return -X.shape[1]

    tuned = TunedSelector(
        RankSelector(k=6), NaiveBayes(), {"k": [1, 6]}, scoring=fewest, n_trials=6
    )
    assert len(clone(tuned).fit(X, y).selected_) == 1
    assert list(seen[0]) == list(X) and seen[0]["f0"].isin(X["f0"]).all()
