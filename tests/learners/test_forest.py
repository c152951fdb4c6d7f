import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.ensemble import RandomForestRegressor as TheirRegressor

from fslab.data.table import Table
from fslab.errors import InputError
from fslab.learners import RandomForest, RandomForestRegressor
from tests.support import accuracy_lead, random_frame, random_numbers


def test_is_as_accurate_as_weka():
    assert accuracy_lead(RandomForest(), "rf") >= -1


@pytest.mark.parametrize("missing", [0, 0.1])
def test_is_scikit_learns_forest(missing):
    X, y = random_frame(0, missing=missing)
    X = X.select_dtypes("number").to_numpy(np.float32)
    drawn_order = sorted(range(len(y)), key=lambda i: (y[i], X[i].tobytes()))
    X, y = X[drawn_order], y[drawn_order]
    theirs = RandomForestClassifier(30, random_state=1, oob_score=True).fit(X, y)
    np.testing.assert_allclose(RandomForest(30).fit(X, y).predict_proba(X), theirs.predict_proba(X))
    table = Table.encode(X, y)
    left_out = RandomForest(30).out_of_bag(table, table.rows, table.columns)
    np.testing.assert_allclose(left_out.proba, theirs.oob_decision_function_)


def test_threads_do_not_change_probabilities():
    X, y = random_frame(1, n_rows=900)
    one, three = (RandomForest(20, max_depth=4, n_jobs=n).fit(X, y) for n in (1, 3))
    np.testing.assert_array_equal(one.predict_proba(X), three.predict_proba(X))


@pytest.mark.parametrize("setting", ["n_estimators", "max_features", "criterion", "max_depth"])
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=setting):
        RandomForest(**{setting: -1}).fit(*random_frame(0))


def test_the_regressor_is_scikit_learns_forest():
    X, y = random_numbers(0)
    X, y = X.select_dtypes("number").to_numpy(np.float32)[np.argsort(y)], np.sort(y)
    y = (y - y.min()) / np.ptp(y)
    settings = {"min_weight_fraction_leaf": 3.5 / len(y), "random_state": 1}
    theirs = TheirRegressor(30, oob_score=True, **settings).fit(X, y)
    ours, table = RandomForestRegressor(30), Table.encode(X, y)
    np.testing.assert_allclose(ours.fit(X, y).predict(X), theirs.predict(X))
    left_out = ours.out_of_bag(table, table.rows, table.columns)
    np.testing.assert_allclose(left_out.values, theirs.oob_prediction_)
