"""One name serves both tasks, and a learner refuses what it cannot use."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

from fslab import learners
from fslab.data import Table
from fslab.errors import InputError, TaskError
from fslab.learners.encoded import as_learner
from fslab.selection import Wrapper
from tests.support import random_frame, random_numbers

REGRESSORS = [
    learners.ZeroRRegressor(),
    learners.Ridge(),
    learners.KNNRegressor(),
    learners.RandomForestRegressor(10),
    learners.EncodedRegressor(SVR()),
]


@pytest.mark.parametrize("regressor", REGRESSORS, ids=repr)
@pytest.mark.parametrize(("factor", "offset"), [(2.0**-40, 0), (2.0**30, 0), (1, 2.0**30)])
def test_the_targets_units_do_not_matter(regressor, factor, offset):
    X, y = random_numbers(0)
    y = np.round(y * 64) / 64  # so that the change of units is exact
    converted = as_learner(regressor).fit(X, factor * y + offset).predict(X)
    expected = as_learner(regressor).fit(X, y).predict(X)
    np.testing.assert_allclose((converted - offset) / factor, expected, atol=0.01)


@pytest.mark.parametrize("regressor", REGRESSORS, ids=repr)
def test_a_constant_target_is_predicted(regressor):
    X, _ = random_numbers(0)
    np.testing.assert_allclose(as_learner(regressor).fit(X, [2.5] * len(X)).predict(X), 2.5)


@pytest.mark.parametrize(
    ("learner", "task", "message"),
    [
        (learners.C45(), "regression", "C45 is for classification.* is rf"),
        (learners.NaiveBayes(), "regression", "NaiveBayes .* is linear"),
        (learners.Encoded(SVC()), "regression", "^SVC is for classification"),
        (make_pipeline(LogisticRegression()), "regression", "^LogisticRegression is for"),
        (learners.MinimumCost(learners.Ridge()), "regression", "chooses among classes"),
        (SVR(), "classification", "^SVR is for regression"),
    ],
)
def test_the_wrong_task_is_refused_by_name(learner, task, message):
    with pytest.raises(TaskError, match=message):
        as_learner(learner).require_task(task)


@pytest.mark.parametrize(
    ("learner", "name"),
    [
        (learners.KNN(), "KNN"),
        (learners.MLP(), "MLP"),
        (KNeighborsClassifier(), "KNeighborsClassifier"),
        (learners.MinimumCost(learners.KNN()), "KNN"),
    ],
)
def test_weights_that_a_learner_cannot_use_are_refused(learner, name):
    table = Table.encode(*random_frame(0), 1 + np.arange(80) % 3)
    with pytest.raises(InputError, match=f"^{name} cannot use sample_weight"):
        Wrapper(learner).bind(table, table.rows).of(table.columns < 2)


@pytest.mark.filterwarnings("error")
def test_logistic_regression_takes_c_on_any_scikit_learn():
    X, y = [[-1.0], [1.0]], [0, 1]
    (slope,) = learners.logistic_regression(C=10, tol=1e-8).fit(X, y).coef_[0]
    assert slope == pytest.approx(10 * 2 / (1 + np.exp(slope)), rel=1e-4)  # a zero gradient
