import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score

from fslab.data import Table, WekaKFold, load
from fslab.errors import InputError
from fslab.learners import GradientBoosting, GradientBoostingRegressor
from fslab.learners.encoded import as_learner
from tests.support import random_frame


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_on_the_same_bins_it_is_lightgbm(n_classes):
    rng = np.random.default_rng(n_classes)
    X = rng.integers(12, size=(3000, 5)).astype(float)
    y = X[:, 0] * np.sin(X[:, 1]) + X[:, 2] + 3 * rng.normal(size=3000)
    X[rng.random(X.shape) < 0.1] = np.nan
    y = y.argsort().argsort() * n_classes // 3000 if n_classes else y
    kinds = (
        (GradientBoosting, LGBMClassifier)
        if n_classes
        else (GradientBoostingRegressor, LGBMRegressor)
    )
    ours = kinds[0](8, 0.2, 7, min_samples_leaf=1, l2_regularization=2).fit(X, y)
    settings = {"num_leaves": 7, "min_child_samples": 1, "reg_lambda": 2, "verbose": -1}
    theirs = kinds[1](n_estimators=8, learning_rate=0.2, **settings).fit(X, y)
    method = "predict_proba" if n_classes else "predict"
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-5)
    gains = theirs.booster_.feature_importance("gain")
    assert_allclose(ours.feature_importances_, gains / gains.sum(), atol=1e-5)


def test_its_defaults_are_no_worse_than_lightgbms():
    leads = []
    for name in ("labor", "hepatitis", "credit-g", "glass", "auto-mpg", "airfoil"):
        X, y = load(name)
        pair = (
            (GradientBoosting(), LGBMClassifier())
            if y.dtype == "category"
            else (GradientBoostingRegressor(), LGBMRegressor())
        )
        ours, theirs = (cross_val_score(as_learner(m), X, y, cv=WekaKFold(4)).mean() for m in pair)
        leads.append(ours - theirs)
    assert np.mean(leads) >= 0


def test_it_stops_early_on_noise_even_if_related_rows_could_give_it_away():
    rng, subject = np.random.default_rng(0), np.repeat(range(100), 6)
    X, y = rng.normal(size=(100, 5))[subject], rng.normal(size=100)[subject]

    def n_rounds(**relation):
        table = Table.encode(X, y, **relation)
        return GradientBoostingRegressor().fit_table(table, table.rows, table.columns).n_estimators_

    assert n_rounds() > 200 and n_rounds(groups=subject) < 20 and n_rounds(times=subject) < 20


def test_ordered_rows_are_learned_up_to_the_latest():
    x = np.arange(300.0)
    table = Table.encode(x[:, None], x, times=x)
    model = GradientBoostingRegressor().fit_table(table, table.rows, table.columns)
    assert model.predict([[299.0]]) > 285


def test_a_single_group_needs_no_inner_split():
    table = Table.encode(*random_frame(0), groups=np.zeros(80))
    assert GradientBoosting().fit_table(table, table.rows, table.columns).n_estimators_ == 100


@pytest.mark.parametrize(
    "setting",
    ["n_estimators", "learning_rate", "max_leaves", "min_samples_leaf", "l2_regularization"],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=setting):
        GradientBoosting(**{setting: -1}).fit(*random_frame(0))
