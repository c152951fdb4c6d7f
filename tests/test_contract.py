"""One suite that finds every estimator, and holds it to scikit-learn's contract and fslab's."""

import doctest
import inspect
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import check_estimator

import fslab
from fslab import learners, selection, tuning
from fslab.data import Table
from fslab.data.target import CLASSIFICATION, REGRESSION
from fslab.errors import InputError, TaskError
from fslab.experiment.store.trust import untrusted_types
from fslab.kernels.threads import using_threads
from fslab.selection import PCA, EncodedSelector, KeepAll
from fslab.selection.base import Selector
from tests.estimators import CASES, CLASSES, NEAREST, REFUSED

pytestmark = pytest.mark.filterwarnings(
    "error::FutureWarning", "error::DeprecationWarning", "ignore:.*selected no features"
)
every_estimator = pytest.mark.parametrize("case", CASES, ids=str)
every_selector = pytest.mark.parametrize("case", [c for c in CASES if c.selects], ids=str)

#: These split or sample rows at random, so that a weight of 2 is not exactly two rows.
RANDOM_ROWS = ("Wrapper", "Hybrid", "Tuned", "oner", "ForestSelector", "TreeSelector")
RANDOM_ROWS += ("Boosting", "Boruta", "Permutation", "Elimination", "Stability", "Auto")


def draws_rows(case):
    return any(name in str(case) for name in RANDOM_ROWS)


@pytest.mark.parametrize("cls", [*CLASSES, fslab.select, fslab.evaluate])
def test_the_docstring_has_every_parameter_and_an_example_that_holds(cls):
    text = inspect.getdoc(cls)
    for name in inspect.signature(cls).parameters:
        assert re.search(rf"(?m)^(\w+, )*{name}\b", text.partition("Parameters\n")[2]), name
    assert ">>>" in text and ("Attributes\n" in text or "Returns\n" in text)
    examples = doctest.DocTestParser().get_doctest(cls.__doc__, {}, cls.__name__, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_every_estimator_is_exported():
    exported = {*learners.__all__, *selection.__all__, *tuning.__all__}
    assert len(CLASSES) > 20 and {each.__name__ for each in CLASSES} <= exported


@every_estimator
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(case):
    estimator = case.new(task=case.task) if case.selects and case.task == REGRESSION else case.new()
    outcomes = check_estimator(estimator, on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"
    }
    if (case.selects and not estimator.takes_weights) or "FuzzyRough" in str(case):
        failed = {name: e for name, e in failed.items() if "cannot use sample_weight" not in str(e)}
    if draws_rows(case):
        failed.pop("check_sample_weight_equivalence_on_dense_data", None)
    assert len(outcomes) > 30 and not failed


def awkward_tables(case):
    X, y = case.frame(3, n_rows=60)
    nominal_blank = pd.Categorical([None] * len(y), ["u", "v"])
    yield "constant", X.assign(c=1.0, d="same"), y
    yield "all missing", X.assign(c=np.nan, d=nominal_blank, e=None), y
    yield "nothing but a constant", X[[]].assign(c=1.0), y
    yield "duplicate columns", X.assign(c=X["f0"], d=X["f2"]), y
    yield "duplicate names", X.set_axis(list("aabbcc"), axis=1), y
    yield "infinity", X.assign(f0=X["f0"].mask(X.index < 3, np.inf).mask(X.index == 5, -np.inf)), y
    yield "one column", X[["f0"]], y
    yield "more columns than rows", *case.frame(4, n_rows=12, n_columns=40)
    yield "nullable types", X.convert_dtypes(), y.convert_dtypes()
    if case.task == REGRESSION:
        yield "one value apart", X, (y.index == 0) + 0.5
        yield "whole numbers", X, (100 * y).astype(int)
        yield "a perfect fit", X.assign(c=2 * y), y
    else:
        yield "a class with one row", X, y.mask(y.index == 0, "z")
        yield "a declared class with no rows", X, y.astype(pd.CategoricalDtype(list("zcab")))
        yield "boolean labels", X, y == "a"
        yield "integer labels", X, y.map({"a": 30, "b": -1, "c": 7})


@every_estimator
def test_awkward_tables(case):
    for name, X, y in awkward_tables(case):
        model = case.model().fit(X, y)
        output = case.output(model, X)
        if case.task == REGRESSION:
            assert output.shape == (len(y),) and np.isfinite(output).all(), name
        else:
            assert output.shape == (len(y), y.nunique()), name
            assert_allclose(output.sum(axis=1), 1, err_msg=name)
            assert set(model.predict(X)) <= set(y) and list(model.classes_) == sorted(set(y)), name


@every_estimator
def test_a_constant_target_and_sparse_data_are_refused(case):
    X, y = case.frame(0)
    if is_classifier(case.estimator) or (case.selects and not isinstance(case.estimator, PCA)):
        with pytest.raises(InputError, match=r"one class|one value"):
            case.new().fit(X, [y[0]] * len(y))
    with pytest.raises(TypeError, match="Sparse data"):
        case.new().fit(scipy.sparse.eye(len(y), format="csr"), y)


@pytest.mark.parametrize("case", REFUSED, ids=str)
def test_a_numeric_target_is_refused_before_any_work(case, monkeypatch):
    monkeypatch.setattr(selection.MRMR, "measure", None)
    for selector in (case.new(), selection.Hybrid(selection.MRMR(), case.new())):
        with pytest.raises(TaskError, match=rf"nearest selector .* is {NEAREST[str(case)]}\."):
            selector.fit(*case.frame(0))


@every_estimator
def test_whole_numbers_mean_the_same_as_ints_and_floats(case):
    X, y = case.frame(5, missing=0)
    whole = (3 * X.select_dtypes("number")).round()
    as_float, as_int = (case.model().fit(each, y) for each in (whole, whole.astype(int)))
    assert_array_equal(case.output(as_float, whole.astype(int)), case.output(as_int, whole))


@every_estimator
def test_new_data_is_matched_by_name(case):
    X, y = case.frame(6)
    model = case.model().fit(X, y)
    expected = case.output(model, X)
    shuffled = X[X.columns[::-1]].assign(extra="x").astype({"f2": object})
    for frame in (shuffled, pl.from_pandas(shuffled), pa.Table.from_pandas(shuffled)):
        assert_array_equal(case.output(model, frame), expected)
    unseen, blank = X.assign(f2="never seen"), X.assign(f2=None)
    assert_array_equal(case.output(model, unseen), case.output(model, blank))

    needed = list(model[0].get_feature_names_out() if isinstance(case.estimator, Selector) else X)
    assert_array_equal(case.output(model, X[needed]), expected)
    with pytest.raises(InputError, match=f"lacks: '{needed[0]}'"):
        model.predict(X.drop(columns=needed[0]))


@every_estimator
def test_other_frames_and_labels_give_the_same_model(case):
    X, y = case.frame(6)
    X = X.astype({"f2": "str", "f5": "str"})
    expected = case.output(case.model().fit(X, y), X)
    polars, numbered = pl.from_pandas(X), X.set_axis(range(6), axis=1)
    for frame in (polars, numbered):
        model = case.model().fit(frame, y)
        assert_array_equal(case.output(model, frame[list(frame.columns)[::-1]]), expected)
        assert not case.selects or type(model[0].transform(frame)) is type(frame)


@every_estimator
def test_threads_storage_and_an_earlier_fit_change_nothing(case):
    X, y = case.frame(7, n_rows=300)
    with using_threads(1):
        fresh = case.model().fit(X, y)
    with using_threads(3):
        model = case.model().fit(*case.frame(1, n_rows=30, n_columns=4, n_classes=2))
        (estimator := model[0] if case.selects else model).stale_ = True
        model.fit(X, y)
    assert vars(estimator).keys() == vars(fresh[0] if case.selects else fresh).keys()
    stored = skops.io.dumps(model)
    types = skops.io.get_untrusted_types(data=stored)
    assert isinstance(estimator, EncodedSelector) or not list(untrusted_types(types))
    for copy in (model, pickle.loads(pickle.dumps(model)), skops.io.loads(stored, trusted=types)):
        assert_array_equal(case.output(copy, X), case.output(fresh, X))


@every_estimator
def test_rows_outside_a_fit_have_no_influence(case):
    X, y = case.frame(8, n_rows=90)
    other_X, other_y = case.frame(9, n_rows=90)
    other_X["f0"] *= 1000
    other_y = 1000 * other_y if case.task == REGRESSION else other_y
    train, probes = np.arange(50, dtype=np.int32), np.arange(50, 60, dtype=np.int32)
    outcomes = []
    for rest_X, rest_y in ((X, y), (other_X, other_y)):
        table = Table.encode(pd.concat([X[:60], rest_X[60:]]), pd.concat([y[:50], rest_y[50:]]))
        if case.selects:
            view, columns = case.new().fit_table(table, train).reduce(table)
            outcomes.append(view.values[columns][:, probes])
        else:
            fitted = case.new().fit_table(table, train, table.columns)
            outcomes.append(np.column_stack(fitted.predict_table(table, probes)))
    assert_allclose(*outcomes, rtol=1e-9)


@pytest.mark.parametrize(
    "case",
    [c for c in CASES if not c.selects]
    + [
        CASES[0]._replace(estimator=learners.NaiveBayes(each), task=CLASSIFICATION)
        for each in (selection.RankSelector("relieff"), selection.LassoSelector())
    ],
    ids=str,
)
def test_a_learner_sees_only_the_columns_that_it_is_given(case):
    table = Table.encode(*case.frame(10, n_rows=120, n_columns=9))
    train, test, columns = table.rows[:90], table.rows[90:], np.array([5, 0, 4, 7], np.int32)
    alone = table.select(columns)
    among = case.new().fit_table(table, train, columns).predict_table(table, test)
    apart = case.new().fit_table(alone, train, alone.columns).predict_table(alone, test)
    assert_array_equal(np.column_stack(among), np.column_stack(apart))


@every_selector
def test_row_ids_take_no_part_unless_they_are_kept(case):
    X, y = case.frame(11)
    X, y = (each.iloc[y.argsort()].reset_index(drop=True) for each in (X, y))
    ids = pd.DataFrame({"n": X.index + 1, "email": [f"{i}@example.org" for i in X.index]})
    fitted, without = case.new().fit(ids.join(X), y), case.new().fit(X, y)
    if isinstance(fitted, KeepAll):
        assert len(fitted.selected_) == 8
        return
    assert fitted.set_aside_ == {"n": "a row id", "email": "a row id"}
    assert fitted.transform(X).equals(without.transform(X))
    assert all(each.equals(without.describe()[name]) for name, each in fitted.describe().items())
    if hasattr(without, "scores_"):
        assert_array_equal(fitted.scores_[2:], without.scores_)
    if hasattr(without, "ranking_"):
        assert fitted.ranking_.tolist() == [*without.ranking_ + 2, 0, 1]
    assert "n" in case.new(keep=["n"]).fit_transform(ids.join(X), y)


@every_selector
def test_kept_columns_stay_and_count_towards_k(case):
    X, y = case.frame(12)
    X = X.assign(flat=1.0, noise=np.random.default_rng(0).choice([*"uv"], len(y)))
    exact = {"k": 3} if "k" in case.estimator.get_params() else {}
    reduced = case.new(keep=["noise", 6], **exact).fit_transform(X, y)
    assert reduced[["flat", "noise"]].equals(X[["flat", "noise"]])
    assert not exact or reduced.shape[1] == 3
    with pytest.raises(InputError, match="no column 'nois'"):
        case.new(keep=["nois"]).fit(X, y)


@every_selector
def test_weights_are_used_or_refused(case):
    """In the light rows, the target is a copy of another column than in the heavy ones."""
    X, y = case.frame(13, n_rows=240, n_columns=1, missing=0)
    signal, light = pd.factorize(y, sort=True)[0] if case.task != REGRESSION else y, X.index < 150
    noise = np.random.default_rng(0).permutation(signal)
    X = pd.DataFrame({"a": np.where(light, signal, noise), "b": np.where(light, noise, signal)})
    try:
        fitted = case.new().fit(X, y, sample_weight=np.where(light, 1e-3, 1))
    except InputError as error:
        assert "cannot use sample_weight" in str(error)
        assert any(name in str(case) for name in ("relief", "FuzzyRough", "EncodedSelector"))
        return
    if isinstance(fitted, PCA):
        assert_allclose(fitted.encoding_.center, X[~light].mean(), atol=0.01)
    elif hasattr(fitted, "scores_"):
        assert fitted.scores_.argmax() == 1
    else:
        assert "b" in fitted.get_feature_names_out()
    if hasattr(fitted, "scores_") and "bns" not in str(case):
        assert case.new().fit(X, y).scores_.argmax() == 0


@pytest.mark.parametrize("case", [c for c in CASES if c.selects and c.task == REGRESSION], ids=str)
def test_the_targets_units_do_not_matter(case):
    X, y = case.frame(14, n_rows=150, n_columns=12)
    first, *others = (case.new().fit(X, each) for each in (y, 1e-9 * y, 1e7 * y + 1e9))
    for other in others:
        assert other.transform(X).equals(first.transform(X))
        assert_allclose(getattr(other, "scores_", 0), getattr(first, "scores_", 0), 1e-6, 1e-12)


@pytest.mark.parametrize(
    "case",
    [c for c in CASES if str(c).startswith("RankSelector") and "relief" not in str(c)],
    ids=str,
)
def test_a_blank_cell_leaves_other_columns_scores_alone(case):
    X, y = case.frame(2, missing=0)
    holed = X.assign(f0=X["f0"].mask(X.index == 4))
    assert_array_equal(*(case.new().fit(each, y).scores_[1:] for each in (X, holed)))
