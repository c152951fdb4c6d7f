import numpy as np
import pytest
from scipy import stats

from benchmarks import levels
from fslab.data import Table, load
from fslab.evaluation.protocol import Predictions, Splits, predict, score, select
from fslab.evaluation.significance import ALPHA, Gain, Jackknife
from fslab.evaluation.trivial import predict_constant
from fslab.evaluation.winner import Candidate, optimism
from fslab.learners import KNN, NaiveBayes
from fslab.learners.base import Prediction
from fslab.metrics import Scorer, get_metric
from fslab.selection import CFS, BestFirst, RankSelector, SubsetSelector
from tests.support import random_frame


def gain(metric, table, splits, *both):
    jackknife = Jackknife(Scorer.of(metric, table), table, splits)
    return jackknife.gain(*map(jackknife.estimate, both))


@pytest.mark.parametrize(
    ("task", "design"), [(task, name) for task in levels.DESIGNS for name in levels.DESIGNS[task]]
)
@pytest.mark.parametrize(
    ("scenario", "n_tables"), [("halves, knn", 150), ("selection on noise", 400)]
)
def test_without_a_true_difference_few_verdicts_claim_one(task, design, scenario, n_tables):
    assert levels.level(task, design, scenario, n_tables).max() <= ALPHA


def test_repeats_do_not_make_a_verdict_surer_than_it_is():
    assert levels.level("classification", "small", "halves, knn, 5 repeats", 100).max() <= ALPHA


def test_a_real_gain_is_found():
    X = np.random.default_rng(0).normal(size=(300, 60))
    table = Table.encode(X, X[:, 0] > 0)
    splits = Splits.cross_validation(table, 10, 1, 1)
    ours = predict(table, KNN(), splits, select(table, RankSelector(), splits, "nested"))
    for metric in ("accuracy", "f1", "roc_auc"):
        found = gain(metric, table, splits, ours, predict(table, KNN(), splits))
        assert found.verdict(0.01) == "better" and found.p_value < ALPHA


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.001, 0.1, "better"),
        (-0.006, 0.02, "as good"),
        (-0.006, -0.002, "as good"),
        (-0.086, 0.02, "undecided"),
        (-0.086, -0.002, "worse"),
        (np.nan, np.nan, "undecided"),
    ],
)
def test_the_verdict_is_what_the_interval_shows(low, high, verdict):
    assert Gain((low + high) / 2, low, high, 0.5).verdict(0.01) == verdict


def test_the_tolerance_of_an_error_is_a_share_of_the_baselines():
    assert get_metric("r2").allowed_loss(0.01, 0.5) == 0.01
    assert get_metric("rmse").allowed_loss(0.01, -3000) == 30


def test_folds_that_all_tie_give_no_gain():
    table = Table.encode(*load("wine"))
    splits = Splits.cross_validation(table, 10, 1, seed=2)
    selections = select(table, SubsetSelector(CFS(), BestFirst()), splits, "nested")
    both = predict(table, NaiveBayes(), splits, selections), predict(table, NaiveBayes(), splits)
    found = gain("roc_auc", table, splits, *both)
    assert found.value == 0 and found.low < 0 < found.high


def test_a_constant_has_an_auc_of_one_half_however_folds_differ_in_their_classes():
    site = np.arange(200) // 20
    table = Table.encode(np.zeros((200, 1)), np.arange(200) % 20 <= 2 * site, groups=site)
    splits, scorer = Splits.cross_validation(table, 10, 1, 1), Scorer.of("roc_auc", table)
    assert score(scorer, table, splits, predict_constant(scorer, table, splits)) == 0.5


@pytest.mark.parametrize(
    ("metric", "expected"), [("accuracy", 0.9), ("f1", 2 / 11), ("cost", -0.9), ("recall", 1)]
)
def test_the_trivial_model_is_the_best_constant(metric, expected):
    table = Table.encode(np.zeros((100, 1)), ["bad"] * 10 + ["good"] * 90)
    splits = Splits.cross_validation(table, 10, 1, 1)
    scorer = Scorer.of(metric, table, cost={"bad": {"good": 20}})
    found = score(scorer, table, splits, predict_constant(scorer, table, splits))
    assert found == pytest.approx(expected)


def test_for_absolute_errors_the_trivial_model_is_the_median():
    table = Table.encode(np.zeros((6, 1)), [0.5, 1.5, 2.5, 3.5, 100.0, 7.0])
    splits = Splits.holdout(table, 1)
    for metric, expected in {"mae": 2.5, "rmse": 21.6}.items():
        constant = predict_constant(Scorer.of(metric, table), table, splits).pooled().values
        assert constant == pytest.approx([expected])


def test_a_test_set_gets_the_paired_t_test_on_rows():
    table = Table.encode(*random_frame(0, n_rows=200))
    splits = Splits.holdout(table, 90)
    ours, theirs = (predict(table, each, splits) for each in (NaiveBayes(), KNN()))
    found = gain("accuracy", table, splits, ours, theirs)
    right = [1.0 * (each.pooled().values == table.y[-90:]) for each in (ours, theirs)]
    expected = stats.ttest_rel(*right).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=0.003)
    assert splits.rows.max() < 110


def test_folds_get_the_corrected_t_test():
    table = Table.encode(np.zeros((40, 1)), np.arange(40) % 2)
    splits = Splits.cross_validation(table, 4, 1, 1)

    def with_errors(counts):
        truth = [table.y[fold.test] for fold in splits.folds]
        labels = [y ^ (np.arange(10) < n) for y, n in zip(truth, counts, strict=True)]
        return Predictions([Prediction(each, np.eye(2)[each]) for each in labels], 0)

    found = gain("accuracy", table, splits, with_errors([0] * 4), with_errors([1, 2, 3, 2]))
    error = np.sqrt((1 / 4 + 2 / 3) * np.var([0.1, 0.2, 0.3, 0.2], ddof=1))
    assert found.high == pytest.approx(0.2 + stats.t.ppf(0.975, 3) * error)


@pytest.mark.parametrize(("metric", "n_tables"), [("accuracy", 40), ("roc_auc", 8)])
def test_the_corrected_best_of_random_guesses_is_at_chance(metric, n_tables):
    table = Table.encode(np.zeros((300, 1)), np.arange(300) % 2)
    scorer = Scorer.of(metric, table)
    truth, rng = scorer.truth(table, np.split(table.rows, 2)), np.random.default_rng(0)
    raw, corrected = [], []
    for _ in range(n_tables):
        proba = rng.dirichlet([1, 1], (12, 300))
        scores = scorer(truth, proba.argmax(axis=2), proba)
        candidates = [
            Candidate(
                scorer, truth, Prediction(proba[i].argmax(1), proba[i]), table.rows, scores[i]
            )
            for i in np.argsort(-scores)
        ]
        raw.append(scores.max())
        corrected.append(scores.max() - optimism(candidates))
    assert np.mean(raw) > 0.54 and abs(np.mean(corrected) - 0.5) < 0.02
