import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

from fslab.data import Table, WekaKFold, load
from fslab.errors import InputError
from fslab.evaluation.protocol import Predictions, Splits, predict, refit, score, select
from fslab.evaluation.significance import gain, holm, verdict
from fslab.evaluation.subsets import recovery, stability
from fslab.learners import C45, ID3, KNN, MinimumCost, NaiveBayes, RandomForest
from fslab.learners.base import Prediction
from fslab.metrics import Metric
from fslab.selection import CFS, PCA, BestFirst, Forward, RankSelector, SubsetSelector, Wrapper
from fslab.tuning import TunedSelector
from tests.support import random_frame


def accuracy(table, selector, protocol, seed=1):
    splits = Splits.cross_validation(table, 10, 1, seed)
    found = predict(table, NaiveBayes(), splits, select(table, selector, splits, protocol))
    return score(Metric("accuracy", table.classes), table, splits.tested, found.pooled())


def noise(seed, n_columns=2000):
    return Table.encode(np.random.default_rng(seed).normal(size=(60, n_columns)), np.arange(60) % 2)


@pytest.mark.parametrize(
    "selector", [RankSelector("ig"), SubsetSelector(CFS(), Forward())], ids=repr
)
def test_on_noise_nesting_is_at_chance_and_the_papers_protocol_is_not(selector):
    nested, paper = (
        np.mean([accuracy(noise(seed), selector, protocol) for seed in range(8)])
        for protocol in ("nested", "paper")
    )
    assert abs(nested - 0.5) < 0.07 and paper > 0.75


def test_on_noise_a_tuned_selector_is_at_chance():
    tuned = TunedSelector(RankSelector("anova"), NaiveBayes(), n_trials=8)
    assert abs(np.mean([accuracy(noise(s, 300), tuned, "nested") for s in range(6)]) - 0.5) < 0.08


@pytest.mark.parametrize("name", ["labor", "zoo"])
@pytest.mark.parametrize(
    ("selector", "learner"),
    [
        (SubsetSelector(CFS(), BestFirst()), NaiveBayes()),
        (RankSelector("gr", k=5, rank_order=True), C45()),
        (RankSelector("ig", margin=9), KNN()),
        (RankSelector("su"), RandomForest(n_estimators=5)),
        (SubsetSelector(Wrapper(C45()), Forward()), C45()),
        (TunedSelector(RankSelector(), NaiveBayes(), n_trials=4), NaiveBayes()),
        (PCA(), C45()),
    ],
    ids=lambda each: type(each).__name__,
)
def test_what_is_evaluated_is_what_scikit_learn_gets_from_the_model(name, selector, learner):
    X, y = load(name)
    table = Table.encode(X, y)
    splits = Splits.cross_validation(table, 10, 1, seed=1)
    selections = select(table, selector, splits, "nested")
    labels = predict(table, learner, splits, selections).pooled().labels
    model = refit(table, selections.final, learner, splits.rows)
    expected = cross_val_predict(clone(model), X, y, cv=WekaKFold(10, seed=1))
    assert table.classes[labels].tolist() == expected[splits.tested].tolist()
    assert model.predict(X).tolist() == clone(model).fit(X, y).predict(X).tolist()


def test_without_a_true_gain_better_is_as_rare_as_its_level():
    """Two halves of equally useful columns: neither is better, though each sample favours one."""
    verdicts = []
    for seed in range(300):
        rng = np.random.default_rng(seed)
        y = np.arange(100) % 2
        X = rng.normal(size=(100, 6)) + 0.5 * y[:, None]
        first, second = Table.encode(X[:, :3], y), Table.encode(X[:, 3:], y)
        splits = Splits.cross_validation(first, 10, 1, seed)
        both = (predict(each, NaiveBayes(), splits) for each in (first, second))
        found = gain(Metric("accuracy", first.classes), first, splits, *both)
        assert (found.low > 0) == (verdict(found.value, found.p_value) == "better")
        verdicts.append(verdict(found.value, found.p_value))
    assert verdicts.count("better") <= 0.025 * len(verdicts)


def test_a_real_gain_is_found():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 60))
    table = Table.encode(X, X[:, 0] > 0)
    splits = Splits.cross_validation(table, 10, 1, 1)
    ours = predict(table, KNN(), splits, select(table, RankSelector(), splits, "nested"))
    found = gain(
        Metric("accuracy", table.classes), table, splits, ours, predict(table, KNN(), splits)
    )
    assert verdict(found.value, found.p_value) == "better"


def test_a_test_set_gets_the_paired_t_test_on_rows():
    table = Table.encode(*random_frame(0, n_rows=200))
    splits = Splits.holdout(table, 90)
    ours, theirs = (predict(table, each, splits) for each in (NaiveBayes(), KNN()))
    found = gain(Metric("accuracy", table.classes), table, splits, ours, theirs)
    right = [1.0 * (each.pooled().labels == table.y[-90:]) for each in (ours, theirs)]
    expected = stats.ttest_rel(*right)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval())
    assert splits.rows.max() < 110


def test_folds_get_the_corrected_t_test():
    table = Table.encode(np.zeros((40, 1)), np.arange(40) % 2)
    splits = Splits.cross_validation(table, 4, 1, 1)

    def with_errors(counts):
        truth = [table.y[fold.test] for fold in splits.folds]
        labels = [y ^ (np.arange(10) < n) for y, n in zip(truth, counts, strict=True)]
        return Predictions([Prediction(each, np.eye(2)[each]) for each in labels], 0)

    found = gain(
        Metric("accuracy", table.classes),
        table,
        splits,
        with_errors([0] * 4),
        with_errors([1, 2, 3, 2]),
    )
    error = np.sqrt((1 / 4 + 1 / 3) * np.var([0.1, 0.2, 0.3, 0.2], ddof=1))
    assert found.high == pytest.approx(0.2 + stats.t.ppf(0.975, 3) * error)


def test_holm():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])


def test_stability_runs_from_chance_to_one():
    assert stability(np.array([[True, False, True]] * 5)) == 1
    assert abs(stability(np.random.default_rng(0).random((50, 200)) < 0.3)) < 0.02
    assert np.isnan(stability(np.ones((5, 3), bool)))


def test_a_copy_stands_in_for_its_original_once():
    assert recovery(["a2", "a", "n"], ["a", "b"], {"a2": "a"}) == (1 / 3, 1 / 2)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_metrics_are_scikit_learns(n_classes):
    table = Table.encode(*random_frame(1, n_rows=101, n_classes=n_classes))
    labels, proba = found = (
        NaiveBayes().fit_table(table, table.rows, table.columns).predict_table(table, table.rows)
    )
    expected = {
        "balanced_accuracy": balanced_accuracy_score(table.y, labels),
        "f1_macro": f1_score(table.y, labels, average="macro"),
        "roc_auc": roc_auc_score(
            table.y, proba if n_classes > 2 else proba[:, 1], multi_class="ovr"
        ),
    }
    for name, value in expected.items():
        assert score(Metric(name, table.classes), table, table.rows, found) == pytest.approx(value)


def test_an_unclassified_row_is_wrong():
    X = pd.DataFrame({"a": pd.Categorical(list("uuvvw"))})
    table = Table.encode(X, [0, 0, 1, 1, 0])
    found = predict(table, ID3(unclassified=True), Splits.holdout(table, 1)).pooled()
    assert score(Metric("accuracy", table.classes), table, table.rows[4:], found) == 0


def test_least_expected_cost_costs_less():
    X, y = load("credit-g")
    table, cost = Table.encode(X, y), {"bad": {"good": 5}}
    splits, metric = Splits.cross_validation(table, 5, 1, 1), Metric("cost", table.classes, cost)
    plain, careful = (
        predict(table, each, splits).pooled()
        for each in (NaiveBayes(), MinimumCost(NaiveBayes(), cost))
    )
    actual, said = table.classes[table.y[splits.tested]], table.classes[plain.labels]
    by_hand = np.mean((actual != said) * np.where(actual == "bad", 5, 1))
    assert -score(metric, table, splits.tested, plain) == pytest.approx(by_hand)
    assert -score(metric, table, splits.tested, careful) < 0.8 * by_hand
    with pytest.raises(InputError, match="no class 'bda'"):
        Metric("cost", table.classes, {"bda": {"good": 5}})
