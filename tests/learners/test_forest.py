import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict

from fslab.data import Table, WekaKFold, load
from fslab.data.dense import DenseEncoding
from fslab.errors import InputError
from fslab.learners import Forest, RandomForest, RandomForestRegressor
from tests.support import accuracy_lead, random_frame, random_numbers


def test_is_as_accurate_as_weka():
    assert accuracy_lead(RandomForest(), "rf") >= -1


def test_neither_the_order_of_rows_nor_weights_for_repeats_change_probabilities():
    X, y = random_frame(1, n_rows=400)
    copies = np.random.default_rng(0).integers(0, 4, 400)
    rows = np.random.default_rng(1).permutation(np.repeat(range(400), copies))
    weighed, repeated = (
        RandomForest(20).fit(X, y, copies),
        RandomForest(20).fit(X.iloc[rows], y[rows]),
    )
    assert_allclose(weighed.predict_proba(X), repeated.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("forest", [RandomForest(), RandomForestRegressor()])
def test_out_of_bag_is_as_honest_as_cross_validation(forest):
    X, y = load("diabetes" if forest.task == "classification" else "auto-mpg")
    table = Table.encode(X, y)
    left_out = forest.out_of_bag(table, table.rows)(table.columns).values
    held_out = cross_val_predict(forest, X, table.y, cv=WekaKFold())
    errors = [np.mean((each - table.y) ** 2) for each in (left_out, held_out)]
    assert errors[0] == pytest.approx(errors[1], rel=0.1)


def test_a_noisy_target_gets_larger_leaves_and_a_clean_one_does_not():
    rng = np.random.default_rng(0)
    X, new = rng.random((2, 800, 2))
    auto, single = RandomForestRegressor(30), RandomForestRegressor(30, min_samples_leaf=1)
    noisy = X[:, 0] + 0.5 * rng.normal(size=800)
    errors = [np.var(each.fit(X, noisy).predict(new) - new[:, 0]) for each in (auto, single)]
    assert errors[0] < errors[1] / 2
    assert_allclose(*(each.fit(X, X[:, 0]).predict(new) for each in (auto, single)))


def test_limits_hold():
    X, y = random_numbers(0, n_rows=200)
    for settings, most in (
        ({"max_depth": 2}, 4),
        ({"min_samples_leaf": 40}, 5),
        ({"min_samples_leaf": 0.3}, 3),
    ):
        assert 1 < len(set(RandomForestRegressor(1, **settings).fit(X, y).predict(X))) <= most


@pytest.mark.parametrize(
    "setting",
    ["n_estimators", "max_features", "criterion", "max_depth", "min_samples_leaf", "max_bins"],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=setting):
        RandomForest(**{setting: -1}).fit(*random_frame(0))


@pytest.mark.parametrize("seed", range(3))
def test_a_released_forest_predicts_as_its_scikit_learn_trees_did(seed):
    X, y = random_frame(seed, n_rows=600, missing=0.2)
    rng = np.random.default_rng(seed)
    X = X.assign(
        two=pd.Categorical(rng.choice(["a", "b", None], 600)),
        late=1.7e9 + 32 * rng.integers(99, size=600),
    )
    X = X.assign(many=pd.Categorical(rng.integers(130, size=600)))
    table = Table.encode(X, y.astype(pd.CategoricalDtype(list("czab"))))
    train = table.rows[:400]
    encoding = DenseEncoding.fit(table, train, table.columns, impute=False, scale=False)
    matrix = encoding.transform(table, table.rows, np.float32)
    theirs = RandomForestClassifier(20, random_state=0).fit(matrix[:400], table.y[:400])
    for tree in theirs.estimators_:
        tree.classes_ = theirs.classes_

    state = vars(RandomForest(1).fit_table(table, train, table.columns)).copy()
    del state["max_bins"]
    old = RandomForest.__new__(RandomForest)
    old.__setstate__(state | {"model_": Forest(encoding, theirs.estimators_)})
    for model in (old, pickle.loads(pickle.dumps(old))):
        found = model.predict_table(table, table.rows).proba[:, theirs.classes_]
        assert_allclose(found, theirs.predict_proba(matrix), atol=1e-12)
