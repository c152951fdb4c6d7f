"""One suite that finds every estimator, and holds it to scikit-learn's contract and fslab's."""

import inspect
import pickle
import pkgutil
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import skops.io
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from fslab import learners, selection, tuning
from fslab.data import Table
from fslab.data.estimator import TableEstimator
from fslab.errors import InputError
from fslab.experiment.store.trust import distrusted
from fslab.kernels.threads import using_threads
from fslab.learners import NaiveBayes
from fslab.selection import CFS, Consistency, Forward, FuzzyRough, RankSelector, Wrapper
from fslab.selection.base import Selector
from fslab.selection.scores import score_names
from tests.support import random_frame

QUICK_WRAPPER = Wrapper(NaiveBayes(), cv=3, max_repeats=1)
#: Arguments for the estimators that need some, or whose defaults are slow.
ARGUMENTS = {
    "Encoded": [{"estimator": LogisticRegression()}],
    "EncodedRegressor": [{"estimator": Ridge()}],
    "MinimumCost": [{"learner": NaiveBayes()}],
    "RandomForest": [{"n_estimators": 10}],
    "RandomForestRegressor": [{"n_estimators": 10}],
    "RankSelector": [{"method": name} for name in score_names()],
    "SubsetSelector": [
        {"evaluator": each, "search": Forward()}
        for each in (CFS(), Consistency(), FuzzyRough(), QUICK_WRAPPER)
    ],
    "Hybrid": [
        {"filter": RankSelector(k=3), "wrapper": selection.SubsetSelector(QUICK_WRAPPER, Forward())}
    ],
    "TunedSelector": [
        {"selector": RankSelector(), "learner": NaiveBayes(), "n_trials": 3, "cv": 2}
    ],
}


def find_classes():
    for package in (learners, selection, tuning):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for _, found in inspect.getmembers(import_module(module.name), inspect.isclass):
                concrete = not inspect.isabstract(found) and not found.__name__.startswith("_")
                if issubclass(found, TableEstimator) and found is not TableEstimator and concrete:
                    yield found


CLASSES = sorted(set(find_classes()), key=lambda each: each.__name__)
ESTIMATORS = [each(**kwargs) for each in CLASSES for kwargs in ARGUMENTS.get(each.__name__, [{}])]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: repr(each)[:60])


def model_of(estimator):
    estimator = clone(estimator)
    return estimator if is_classifier(estimator) else make_pipeline(estimator, NaiveBayes())


def test_every_estimator_is_exported():
    exported = {*learners.__all__, *selection.__all__, *tuning.__all__}
    assert len(CLASSES) > 20 and {each.__name__ for each in CLASSES} <= exported


@every_estimator
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator):
    outcomes = check_estimator(clone(estimator), on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"
    }
    assert len(outcomes) > 30 and not failed


def awkward_tables():
    X, y = random_frame(3, n_rows=60)
    nominal_blank = pd.Categorical([None] * len(y), ["u", "v"])
    yield "constant", X.assign(c=1.0, d="same"), y
    yield "all missing", X.assign(c=np.nan, d=nominal_blank, e=None), y
    yield "nothing but a constant", X[[]].assign(c=1.0), y
    yield "duplicate columns", X.assign(c=X["f0"], d=X["f2"]), y
    yield "duplicate names", X.set_axis(list("aabbcc"), axis=1), y
    yield "infinity", X.assign(f0=X["f0"].mask(X.index < 3, np.inf).mask(X.index == 5, -np.inf)), y
    yield "one column", X[["f0"]], y
    yield "a class with one row", X, y.mask(y.index == 0, "z")
    yield "a declared class with no rows", X, y.astype(pd.CategoricalDtype(list("zcab")))
    yield "more columns than rows", *random_frame(4, n_rows=12, n_columns=40)
    yield "boolean labels", X, y == "a"
    yield "integer labels", X, y.map({"a": 30, "b": -1, "c": 7})
    yield "nullable types", X.convert_dtypes(), y.convert_dtypes()


@every_estimator
def test_awkward_tables(estimator):
    for case, X, y in awkward_tables():
        model = model_of(estimator).fit(X, y)
        proba, predicted = model.predict_proba(X), model.predict(X)
        assert proba.shape == (len(y), y.nunique()), case
        np.testing.assert_allclose(proba.sum(axis=1), 1, err_msg=case)
        assert set(predicted) <= set(y) and list(model.classes_) == sorted(set(y)), case


@every_estimator
def test_one_class_and_sparse_data_are_refused(estimator):
    X, y = random_frame(0)
    with pytest.raises(InputError, match="one class"):
        clone(estimator).fit(X, ["a"] * len(y))
    with pytest.raises(TypeError, match="Sparse data"):
        clone(estimator).fit(scipy.sparse.eye(len(y), format="csr"), y)


@every_estimator
def test_whole_numbers_mean_the_same_as_ints_and_floats(estimator):
    X, y = random_frame(5, missing=0)
    whole = (3 * X.select_dtypes("number")).round()
    as_float, as_int = (model_of(estimator).fit(each, y) for each in (whole, whole.astype(int)))
    np.testing.assert_array_equal(
        as_float.predict_proba(whole.astype(int)), as_int.predict_proba(whole)
    )


@every_estimator
def test_new_data_is_matched_by_name(estimator):
    X, y = random_frame(6)
    model = model_of(estimator).fit(X, y)
    expected = model.predict_proba(X)
    shuffled = X[X.columns[::-1]].assign(extra="x").astype({"f2": object})
    np.testing.assert_array_equal(model.predict_proba(shuffled), expected)
    unseen, blank = X.assign(f2="never seen"), X.assign(f2=None)
    np.testing.assert_array_equal(model.predict_proba(unseen), model.predict_proba(blank))

    needed = list(model[0].get_feature_names_out() if isinstance(estimator, Selector) else X)
    np.testing.assert_array_equal(model.predict_proba(X[needed]), expected)
    with pytest.raises(InputError, match=f"lacks: '{needed[0]}'"):
        model.predict(X.drop(columns=needed[0]))


@every_estimator
def test_threads_and_storage_change_nothing(estimator):
    X, y = random_frame(7, n_rows=300)
    with using_threads(1):
        expected = model_of(estimator).fit(X, y).predict_proba(X)
    with using_threads(3):
        model = model_of(estimator).fit(X, y)
    stored = skops.io.dumps(model)
    types = skops.io.get_untrusted_types(data=stored)
    assert not list(distrusted(types))
    for copy in (model, pickle.loads(pickle.dumps(model)), skops.io.loads(stored, trusted=types)):
        np.testing.assert_array_equal(copy.predict_proba(X), expected)


@every_estimator
def test_rows_outside_a_fit_have_no_influence(estimator):
    X, y = random_frame(8, n_rows=90)
    other_X, other_y = random_frame(9, n_rows=90)
    other_X["f0"] *= 1000
    train, probes = np.arange(50, dtype=np.int32), np.arange(50, 60, dtype=np.int32)
    outcomes = []
    for rest_X, rest_y in ((X, y), (other_X, other_y)):
        table = Table.encode(pd.concat([X[:60], rest_X[60:]]), pd.concat([y[:50], rest_y[50:]]))
        if is_classifier(estimator):
            fitted = clone(estimator).fit_table(table, train, table.columns)
            outcomes.append(fitted.predict_table(table, probes).proba)
        else:
            view, columns = clone(estimator).fit_table(table, train).reduce(table)
            outcomes.append(view.values[columns][:, probes])
    np.testing.assert_allclose(*outcomes, rtol=1e-9)


@pytest.mark.parametrize("method", sorted(set(score_names()) - {"relief", "relieff"}))
def test_a_blank_cell_leaves_other_columns_scores_alone(method):
    X, y = random_frame(2, missing=0)
    whole, holed = (
        RankSelector(method).fit(each, y).scores_
        for each in (X, X.assign(f0=X["f0"].mask(X.index == 4)))
    )
    np.testing.assert_array_equal(whole[1:], holed[1:])
