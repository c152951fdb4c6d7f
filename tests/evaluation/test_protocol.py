import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_predict

from fslab.data import Table, WekaKFold, load
from fslab.evaluation.protocol import Splits, predict, refit, score, select
from fslab.evaluation.significance import holm
from fslab.evaluation.subsets import recovery, stability
from fslab.learners import C45, KNN, NaiveBayes, RandomForest, Ridge
from fslab.metrics import Scorer
from fslab.selection import CFS, PCA, BestFirst, Forward, RankSelector, SubsetSelector, Wrapper
from fslab.tuning import TunedSelector


def accuracy(table, selector, protocol, seed=1):
    splits = Splits.cross_validation(table, 10, 1, seed)
    found = predict(table, NaiveBayes(), splits, select(table, selector, splits, protocol))
    return score(Scorer.of("accuracy", table), table, splits, found)


def noise(seed, n_columns=2000):
    return Table.encode(np.random.default_rng(seed).normal(size=(60, n_columns)), np.arange(60) % 2)


@pytest.mark.parametrize(
    "selector", [RankSelector("ig", margin=0), SubsetSelector(CFS(), Forward())], ids=repr
)
def test_on_noise_nesting_is_at_chance_and_the_papers_protocol_is_not(selector):
    nested, paper = (
        np.mean([accuracy(noise(seed), selector, protocol) for seed in range(8)])
        for protocol in ("nested", "paper")
    )
    assert abs(nested - 0.5) < 0.07 and paper > 0.75


@pytest.mark.parametrize(
    "selector", [RankSelector("anova", k=5), SubsetSelector(Wrapper(Ridge()), Forward())]
)
def test_on_noise_nested_r2_is_at_most_zero_and_the_papers_is_not(selector):
    def r2(protocol, seed):
        rng = np.random.default_rng(seed)
        table = Table.encode(rng.normal(size=(60, 50)), rng.normal(size=60))
        splits = Splits.cross_validation(table, 5, 1, seed)
        found = predict(table, Ridge(), splits, select(table, selector, splits, protocol))
        return score(Scorer.of("r2", table), table, splits, found)

    assert np.mean([r2("nested", seed) for seed in range(8)]) <= 0
    assert np.mean([r2("paper", seed) for seed in range(8)]) > 0.1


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
    labels = predict(table, learner, splits, selections).pooled().values
    model = refit(table, selections.final, learner, splits.rows)
    expected = cross_val_predict(clone(model), X, y, cv=WekaKFold(10, seed=1))
    assert table.classes[labels].tolist() == expected[splits.tested].tolist()
    assert model.predict(X).tolist() == clone(model).fit(X, y).predict(X).tolist()


def test_holm():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])


def test_stability_runs_from_chance_to_one():
    assert stability(np.array([[True, False, True]] * 5)) == 1
    assert abs(stability(np.random.default_rng(0).random((50, 200)) < 0.3)) < 0.02
    assert np.isnan(stability(np.ones((5, 3), bool)))


def test_a_copy_stands_in_for_its_original_once():
    assert recovery(["a2", "a", "n"], ["a", "b"], {"a2": "a"}) == (1 / 3, 1 / 2)
