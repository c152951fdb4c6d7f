import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone

from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.errors import InputError
from fslab.learners import NaiveBayes
from fslab.learners.naive_bayes import estimator
from fslab.learners.naive_bayes.posteriors import LOG_FLOOR, log_normal_masses
from fslab.selection.ranking import RankSelector
from fslab.selection.scores import score_names
from tests.support import (
    agreement,
    assert_fast_path_is_exact,
    assert_predicts_as_refits,
    random_frame,
)


def test_agrees_with_weka():
    assert agreement(NaiveBayes(), "nb") >= 0.995


@pytest.mark.parametrize("deviation", [1 / 6, 1.0, 2.5, 4.0, 12.0, 300.0])
def test_masses_are_normal_in_both_tails(deviation):
    steps = np.linspace(-25, 25, 501) * deviation
    found = np.empty(len(steps))
    log_normal_masses(steps, 0.0, deviation, 1.0, found)
    mass = norm.sf(abs(steps) - 0.5, scale=deviation) - norm.sf(abs(steps) + 0.5, scale=deviation)
    np.testing.assert_allclose(found, np.maximum(np.log(mass), LOG_FLOOR), rtol=0, atol=2e-7)


@pytest.mark.parametrize("weights", [None, [0, 1, 2.5, 0.1, 1, 3], RankSelector("gr")])
@pytest.mark.parametrize("seed", range(10))
def test_fast_path_is_exact(seed, weights):
    assert_fast_path_is_exact(NaiveBayes(weights), seed)


def test_fast_path_is_exact_in_blocks_with_few_columns_kept(monkeypatch):
    monkeypatch.setattr(estimator, "MAX_KEPT", 20_000)
    table = Table.encode(*random_frame(0, n_rows=3000))
    fold = table.rows[:500], table.rows[500:]
    subsets = Subsets.around(table.columns % 2 == 0, table.columns)
    assert_predicts_as_refits(NaiveBayes(), table, fold, subsets)


@pytest.mark.parametrize("score", score_names())
def test_learned_weights_come_from_the_given_columns_alone(score):
    table, learner = Table.encode(*random_frame(1)), NaiveBayes(RankSelector(score))
    columns = table.columns[[0, 2, 4]]
    part = table.select(columns)
    inside = clone(learner).fit_table(table, table.rows, columns).predict_table(table, table.rows)
    alone = clone(learner).fit_table(part, part.rows, part.columns).predict_table(part, part.rows)
    np.testing.assert_array_equal(inside.proba, alone.proba)
    assert_fast_path_is_exact(learner, 1)


def test_a_feature_weight_counts_copies_of_the_column():
    X, y = random_frame(0, n_columns=3)
    copies = X[["f0", "f2"]].assign(again=X.f0)
    np.testing.assert_allclose(
        NaiveBayes([2, 0, 1]).fit(X, y).predict_proba(X),
        NaiveBayes().fit(copies, y).predict_proba(copies),
        atol=1e-7,
    )


@pytest.mark.parametrize("weights", [[1, 2], [1, -1, 1], [1, np.nan, 1], "gr"])
def test_bad_feature_weights_are_refused(weights):
    with pytest.raises(InputError, match="feature_weights"):
        NaiveBayes(weights).fit(*random_frame(0, n_columns=3))


def test_a_class_without_rows_never_wins():
    y = pd.Categorical(list("aabb"), categories=["none", "a", "b"])
    model = NaiveBayes().fit([[100.0], [101.0], [102.0], [103.0]], y)
    assert model.predict([[0.0]]) != "none"
