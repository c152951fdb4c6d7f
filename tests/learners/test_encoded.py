"""scikit-learn's estimators behind fslab's encoding."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from fslab.data.dense import DenseEncoding
from fslab.learners import Encoded, RandomForest
from fslab.selection import SVMRFE, TreeSelector


@pytest.fixture(scope="module")
def many_values():
    rng = np.random.default_rng(0)
    codes = rng.integers(60, size=(400, 3))
    X = pd.DataFrame(codes, columns=list("abc")).astype("category").assign(x=rng.normal(size=400))
    return X, (codes[:, 1] % 2 == 0) ^ (rng.random(400) < 0.1)


@pytest.mark.parametrize(
    "estimator",
    [Encoded(SVC()), Encoded(GaussianNB()), RandomForest(10), TreeSelector(), SVMRFE()],
    ids=repr,
)
def test_many_indicators_give_the_same_answers_sparse_as_dense(estimator, many_values, monkeypatch):
    def answers():
        fitted = clone(estimator).fit(X, y)
        return fitted.predict_proba(X) if hasattr(fitted, "predict") else fitted.scores_

    X, y = many_values
    assert Encoded(SVC()).fit(X, y).model_.sparse
    sparse = answers()
    monkeypatch.setattr(DenseEncoding, "mostly_zeros", False)
    np.testing.assert_allclose(sparse, answers(), atol=1e-6)


def test_labels_cost_no_second_pass_through_the_estimator(many_values, monkeypatch):
    X, y = many_values
    fitted = Encoded(SVC()).fit(X, y)
    monkeypatch.setattr(SVC, "decision_function", lambda *_: pytest.fail("it was called"))
    assert np.mean(fitted.predict(X) == y) > 0.8


def test_many_rows_are_predicted_as_few_are(many_values):
    X, y = many_values
    fitted, rows = Encoded(SVC()).fit(X[["x"]], y), np.arange(20_000) % len(X)
    for method in (fitted.predict, fitted.predict_proba):
        np.testing.assert_array_equal(method(X.iloc[rows]), method(X)[rows])
