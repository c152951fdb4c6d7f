import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn import linear_model
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fslab.data import Table
from fslab.errors import InputError
from fslab.learners import Ridge
from fslab.learners.ridge import estimator
from tests.support import assert_fast_path_is_exact, random_numbers


@pytest.mark.parametrize("shape", [(200, 9), (20, 60)], ids=["tall", "wide"])
@pytest.mark.parametrize("alpha", [0.01, 30])
def test_is_scikit_learns_ridge_on_standardised_columns(shape, alpha, monkeypatch):
    monkeypatch.setattr(estimator, "BLOCK_CELLS", 100)
    (X, y), (new, _) = (random_numbers(seed, *shape) for seed in (0, 1))
    X, new = X.select_dtypes("number"), new.select_dtypes("number")
    theirs = make_pipeline(SimpleImputer(), StandardScaler(), linear_model.Ridge(alpha)).fit(X, y)
    np.testing.assert_allclose(Ridge(alpha).fit(X, y).predict(new), theirs.predict(new))


def test_no_penalty_is_least_squares_even_on_collinear_columns():
    X, y = random_numbers(0, missing=0)
    X = X.assign(copy=X.f0, constant=3.0)
    dummies = pd.get_dummies(X)
    expected = linear_model.LinearRegression().fit(dummies, y).predict(dummies)
    np.testing.assert_allclose(Ridge(0).fit(X, y).predict(X), expected, atol=1e-6)


@pytest.mark.parametrize("n_columns", [5, 50])
def test_the_automatic_penalty_has_the_highest_marginal_likelihood(n_columns):
    rng = np.random.default_rng(0)
    X = StandardScaler().fit_transform(rng.normal(size=(30, n_columns)))
    y = X[:, :3].sum(axis=1) + 2 * rng.normal(size=30)
    contrasts = np.linalg.svd(np.ones((1, 30)))[2][1:]  # free of the intercept

    def likelihood(alpha):
        shape = contrasts @ (np.eye(30) + X @ X.T / alpha) @ contrasts.T
        variance = contrasts @ y @ np.linalg.solve(shape, contrasts @ y) / 29
        return multivariate_normal(cov=variance * shape).logpdf(contrasts @ y)

    assert Ridge().fit(X, y).alpha_ == pytest.approx(max(30 * estimator.ALPHAS, key=likelihood))


def test_the_automatic_penalty_does_not_fit_noise_where_a_fixed_one_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 80))
    y = X[:, :5].sum(axis=1) + 2 * rng.normal(size=100)
    automatic, fixed = (cross_val_score(Ridge(alpha), X, y).mean() for alpha in ("auto", 1))
    assert automatic > 0 > fixed + 1


def test_by_default_a_stray_value_is_clipped():
    X, y, new = [[0], [1], [2]], [0.0, 10.0, 20.0], [[-999], [3], [999]]
    np.testing.assert_allclose(Ridge().fit(X, y).predict(new), [-20, 30, 40], rtol=1e-5)
    for plain in (Ridge(clip=False), Ridge(0)):
        np.testing.assert_allclose(plain.fit(X, y).predict(new), [-9990, 30, 9990], rtol=1e-5)


def test_weights_count_as_rows_unless_they_are_shares():
    X, y = random_numbers(0)
    weights = np.arange(len(y)) % 4
    rows = np.repeat(np.arange(len(y)), weights)
    repeated = Ridge().fit(X.iloc[rows], y[rows]).predict(X)
    np.testing.assert_allclose(Ridge().fit(X, y, weights).predict(X), repeated)
    shares = Ridge().fit(X, y, np.full(len(y), 1 / len(y)))
    np.testing.assert_allclose(shares.predict(X), Ridge().fit(X, y).predict(X))


def awkward_table(kind, seed):
    X, y = random_numbers(seed, *{"wide": (15, 40), "very wide": (15, 120)}.get(kind, ()))
    rng = np.random.default_rng(seed)
    if kind == "collinear":
        X = X.assign(a=X.f0, b=X.f2, c=X.f0.fillna(0) + X.f1.fillna(0), d=7.0, e=np.nan)
    if kind == "stray value":
        X.loc[::40, "f0"] = [-1e3, 1e4]
    if kind == "many values":
        X = X.assign(a=pd.Categorical(rng.integers(40, size=len(y))))
    return Table.encode(X, y, rng.exponential(size=len(y)) if kind == "weighted" else None)


@pytest.mark.parametrize("alpha", ["auto", 0.1])
@pytest.mark.parametrize(
    "kind", ["plain", "weighted", "collinear", "many values", "stray value", "wide", "very wide"]
)
def test_updates_predict_as_refits(kind, alpha):
    # Where a subset interpolates, the smallest penalties tie, and differ by about a millionth.
    for seed in range(5):
        assert_fast_path_is_exact(Ridge(alpha), seed, awkward_table(kind, seed), tolerance=1e-5)


def test_updates_predict_as_refits_on_a_table_too_large_to_keep(monkeypatch):
    monkeypatch.setattr(estimator, "BLOCK_CELLS", 10)
    assert_fast_path_is_exact(Ridge(0.1), 0, awkward_table("wide", 0), tolerance=1e-9)


@pytest.mark.parametrize("alpha", [-1, np.inf, "gcv", None])
def test_a_bad_penalty_is_refused(alpha):
    with pytest.raises(InputError, match="alpha"):
        Ridge(alpha).fit(*random_numbers(0))
