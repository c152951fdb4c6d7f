import logging

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from fslab.data import Table
from fslab.learners import KNN, KNNRegressor
from fslab.learners.knn import estimator as knn
from tests.support import agreement, assert_fast_path_is_exact, random_frame, random_numbers


def test_agrees_with_weka():
    assert agreement(KNN(), "1nn") >= 0.995


@pytest.mark.parametrize("learner", [KNN(), KNN(3), KNN("sqrt"), KNN(max_rows=20)], ids=repr)
@pytest.mark.parametrize("seed", range(10))
def test_fast_path_is_exact(learner, seed):
    assert_fast_path_is_exact(learner, seed)


@pytest.mark.parametrize("k", [1, 7])
def test_votes_as_brute_force_does(k):
    rng = np.random.default_rng(0)
    X, y, new = rng.random((700, 5)), rng.integers(3, size=700), rng.random((101, 5))
    X[:2] = [[0], [1]]
    expected = KNeighborsClassifier(k).fit(X, y).predict(new)
    np.testing.assert_array_equal(KNN(k).fit(X, y).predict(new), expected)


def test_all_tied_rows_vote():
    assert KNN().fit([[0], [2], [2], [4]], list("abba")).predict([[1]]) == "b"


def test_many_rows_are_sampled_by_class_and_it_says_so(caplog):
    with caplog.at_level(logging.INFO, "fslab"):
        model = KNN(max_rows=30).fit(*random_frame(0, n_rows=300))
    assert np.diff(model.model_.hood.edges).tolist() == [10, 10, 10]
    assert "Sampling 30 rows for KNN" in caplog.text


@pytest.mark.parametrize("k", [1, 7])
@pytest.mark.parametrize("kind", ["normal", "tied", "outliers", "one column"])
def test_screening_gives_the_votes_of_a_full_scan(kind, k, monkeypatch):
    rng = np.random.default_rng(k)
    X, y = rng.normal(size=(5300, 12)), rng.integers(3, size=5300)
    X = {"normal": X, "tied": X > 1, "outliers": 1e6 + X**9, "one column": X[:, :1]}[kind] * 1.0
    X[-5:, 0] = np.nan
    fitted = KNN(k).fit(X[:5000], y[:5000])
    assert knn.screening_pays(300, 5000, 12)
    screened = fitted.predict_proba(X[5000:])
    monkeypatch.setattr(knn, "screening_pays", lambda *_: False)
    np.testing.assert_array_equal(screened, fitted.predict_proba(X[5000:]))


@pytest.mark.parametrize("n_train", [300, 5000])  # the larger is screened
@pytest.mark.parametrize("k", [1, 10])
def test_the_regressor_is_scikit_learns_on_scaled_columns(k, n_train):
    rng = np.random.default_rng(0)
    X, new = (rng.normal(size=(n, 4)) * [1, 10, 100, 1e-3] for n in (n_train, 100))
    y = rng.normal(size=n_train)
    X[::3, 0] = new[::7, 1] = np.nan
    theirs = make_pipeline(SimpleImputer(), MinMaxScaler(clip=True), KNeighborsRegressor(k))
    theirs.fit(X, y)
    np.testing.assert_allclose(KNNRegressor(k).fit(X, y).predict(new), theirs.predict(new))


@pytest.mark.parametrize("learner", [KNNRegressor(), KNNRegressor(1, max_rows=20)], ids=repr)
def test_the_regressors_fast_path_is_exact(learner):
    for seed in range(10):
        assert_fast_path_is_exact(learner, seed, Table.encode(*random_numbers(seed)))
