"""Frames of pandas, Polars and Arrow are read alike, and whatever has an order keeps it."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fslab.data import Table
from fslab.errors import InputError
from fslab.learners import C45
from fslab.selection import PCA, KeepAll

STEPS = [3, 0, 11, 7, 2, 9, 1, 10, 4, 8, 6, 5]
DATES = [dt.date(1200 + 150 * i, 1, 1) for i in STEPS]  # wider than nanoseconds can hold
MOMENTS = [dt.datetime(2024, 1, 1, i, tzinfo=dt.UTC) for i in STEPS]
TIMES = [dt.time(i, 30) for i in STEPS]
DURATIONS = [dt.timedelta(hours=i) for i in STEPS]
DECIMALS = [Decimal(i) / 4 for i in STEPS]
WORDS = [f"size {i}" for i in STEPS]
SIZES = [f"size {i}" for i in range(12)]
PLAIN = {"date": DATES, "moment": MOMENTS, "time": TIMES, "span": DURATIONS, "decimal": DECIMALS}


def ordered_frames():
    """Frames of one column, in the order of ``STEPS``, and then a blank."""
    arrays = {name: pa.array([*values, None]) for name, values in PLAIN.items()}
    sizes = pd.Categorical([*WORDS, None], SIZES, ordered=True)
    for name, array in (arrays | {"category": pa.array(sizes)}).items():
        yield f"arrow {name}", pa.table({"x": array})
        yield f"ArrowDtype {name}", pa.table({"x": array}).to_pandas(types_mapper=pd.ArrowDtype)
    for name, values in PLAIN.items():
        yield f"object {name}", pd.DataFrame({"x": pd.Series([*values, None], dtype=object)})
        yield f"polars {name}", pl.DataFrame({"x": [*values, None]})
    months = pd.PeriodIndex([*(f"2020-{i + 1}" for i in STEPS), None], freq="M")
    intervals = pd.IntervalIndex.from_breaks([-np.inf, *range(11), np.inf])[STEPS]
    yield "period", pd.DataFrame({"x": months})
    yield "object period", pd.DataFrame({"x": months.astype(object)})
    yield "interval", pd.DataFrame({"x": intervals.insert(12, np.nan)})
    yield "seconds", pd.DataFrame({"x": np.array([*DATES, None], "datetime64[s]")})
    yield "categorical", pd.DataFrame({"x": sizes})
    yield "enum", pl.DataFrame({"x": pl.Series([*WORDS, None], dtype=pl.Enum(SIZES))})


@pytest.mark.parametrize("X", [pytest.param(X, id=name) for name, X in ordered_frames()])
def test_an_ordered_type_is_read_as_ordered(X):
    y = np.array([*STEPS, 0]) > 4
    table = Table.encode(X, y)
    assert table.n_levels[0] == 0 and np.isnan(table.values[0, -1])
    assert table.values[0, :-1].argsort().argsort().tolist() == STEPS
    # A threshold holds for values that training never saw.
    assert C45().fit(X[:8], y[:8]).predict(X[9:11]).all()


def test_ordered_categories_are_matched_by_value_and_decoded_again():
    X = pd.DataFrame({"x": pd.Categorical(WORDS, SIZES, ordered=True)})
    table = Table.encode(X, np.array(STEPS) > 4)
    np.testing.assert_array_equal(table.schema.encode(X.astype(str)), table.values)
    assert table.decode(table.rows, table.columns)["x"].tolist() == WORDS


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_kept_columns_keep_their_types(make):
    X, y = make(PLAIN | {"count": [None, *STEPS[1:]]}), np.array(STEPS) > 4
    assert KeepAll().fit_transform(X, y).equals(X)
    reduced = PCA(keep=["date"]).fit_transform(X)
    assert type(reduced) is type(X) and reduced.select(["date"]).equals(X.select(["date"]))


def test_default_labels_are_positions_only_for_a_model_with_names():
    X, y = pd.DataFrame({"a": STEPS, "b": 0.5}), np.array(STEPS) > 4
    assert C45().fit(X, y).predict(pd.DataFrame(X.to_numpy())).tolist() == y.tolist()
    with pytest.raises(InputError, match="lacks: 'a', 'b'"):
        C45().fit(X, y).predict(X.set_axis([1, 0], axis=1))
    with pytest.raises(InputError, match="lacks: '10', '20'"):
        C45().fit(X.set_axis([10, 20], axis=1), y).predict(X.set_axis([0, 1], axis=1))
