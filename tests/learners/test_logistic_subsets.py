import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from fslab.data import load
from fslab.data.subsets import Subsets
from fslab.data.table import Table
from fslab.learners import Encoded, logistic_regression, logistic_subsets
from fslab.learners.logistic_subsets import l2_penalty
from fslab.learners.prediction import Prediction


def predicted(learner, table, subsets):
    train, test = table.rows[::2], table.rows[1::2]
    out = Prediction.blank(table, subsets.size, len(test), with_proba=True)
    learner.subset_predictor(table, train, test)(subsets, out)
    return out


@pytest.mark.parametrize("name", ["sonar", "labor", "glass", "lymphography", "iris"])
@pytest.mark.parametrize("C", [0.1, 100])
def test_subsets_get_scikit_learns_optimum(name, C):
    X, y = load(name)
    rng = np.random.default_rng(0)
    table = Table.encode(X, y, rng.integers(1, 4, len(y)))
    masks = rng.random((8, X.shape[1])) < min(0.7, 5 / X.shape[1])
    subsets = Subsets.of(masks[masks.any(axis=1)])
    ours = predicted(Encoded(logistic_regression(C)), table, subsets)
    exact = Encoded(logistic_regression(C, tol=1e-10, max_iter=10_000))
    assert exact.refits_in_python
    theirs = predicted(exact, table, subsets)
    np.testing.assert_allclose(ours.proba, theirs.proba, atol=0.02)
    assert np.mean(ours.values == theirs.values) > 0.995


def test_a_subset_is_fitted_alike_in_any_batch(monkeypatch):
    table, learner = Table.encode(*load("sonar")), Encoded(logistic_regression())
    subsets = Subsets.around(np.arange(60) < 4, np.arange(12))
    whole = predicted(learner, table, subsets)
    part = predicted(learner, table, subsets.take(np.array([2, 9])))
    np.testing.assert_array_equal(part.proba, whole.proba[[2, 9]])
    monkeypatch.setattr(logistic_subsets, "_MAX_WEIGHTS", 5)  # so that additions are refitted
    np.testing.assert_allclose(predicted(learner, table, subsets).proba, whole.proba, atol=0.01)


@pytest.mark.parametrize(
    "settings",
    [{"class_weight": "balanced"}, {"l1_ratio": 1}, {"alpha": 0}, {"max_iter": 3}, {"tol": 1}],
)
def test_any_other_model_is_left_to_scikit_learn(settings):
    assert l2_penalty(LogisticRegression(alpha=2)) == 2
    assert l2_penalty(LogisticRegression(**settings)) is None
