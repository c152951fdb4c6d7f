import gzip
import hashlib

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from fslab.data import Table, builtin_names, load, read_dataset, read_table, write_table
from fslab.data.io.sources import builtin_index
from fslab.errors import InputError
from fslab.paths import builtin_path

N = 60


@pytest.fixture
def task(file):
    """A function that writes a small task, with more columns or other ones."""

    def write(**columns):
        rng = np.random.default_rng(1)
        frame = pd.DataFrame({"x": rng.normal(size=N), **columns})
        frame["y"] = frame.pop("y") if "y" in frame else ["a", "b"] * (N // 2)
        return file(frame.to_csv(index=False))

    return write


def test_builtin_tables_match_their_index_and_lose_nothing():
    index = builtin_index()
    assert sorted(index["name"]) == builtin_names()
    for row in index.itertuples():
        data = read_dataset(row.name, task="auto" if row.classes else "regression")
        shape = (*data.X.shape, len(data.X.select_dtypes("category").columns))
        assert shape == (row.rows, row.features, row.nominal), row.name
        n_classes = data.y.nunique() if data.task == "classification" else 0
        assert (data.y.name, n_classes) == (row.target, row.classes), row.name
        assert data.X.isna().to_numpy().sum() == row.missing_cells, row.name
        assert data.set_aside == {}, row.name
        assert not row.classes or (data.groups, data.notes) == (None, ()), row.name


def test_a_copy_of_a_builtin_table_is_the_same_table(file):
    content = gzip.decompress(builtin_path("labor").read_bytes())
    copy, (X, y) = read_dataset(file(content, "copy.arff")), load("labor")
    assert_frame_equal(copy.X, X)
    assert_series_equal(copy.y, y)
    assert copy.md5 == hashlib.md5(content).hexdigest()


def test_ids_and_free_text_are_set_aside_but_measurements_are_not(task):
    rng = np.random.default_rng(2)
    path = task(
        n=np.arange(N),
        customerID=rng.choice(10**6, N, replace=False),
        email=[f"user{i}@example.org" for i in range(N)],
        remark=[f"the customer called {i} times" for i in range(N)],
        year=np.arange(1960, 1960 + N),
        salary=np.sort(rng.choice(10**6, N, replace=False)),
        paid=rng.choice(10**6, N, replace=False),
        shop_id=rng.integers(5, size=N),
        town=rng.choice(list("abcdefghijklmnopqrst"), N),
    )
    data = read_dataset(path)
    assert data.X.columns.tolist() == ["x", "year", "salary", "paid", "shop_id", "town"]
    assert data.ids == ["n", "customerID", "email"]
    assert "'remark' (free text)" in data.summary()
    assert "n" in read_dataset(path, types={"n": "numeric"}).X


def test_the_summary_accounts_for_every_change(task):
    path = task(n=range(N), z=[np.inf, np.nan, *[1] * (N - 2)], y=["a", "b", None] * (N // 3))
    assert read_dataset(path).summary().splitlines() == [
        "40 rows, 2 features (2 numeric, 0 nominal), 2 missing values (2.5%).",
        "Target 'y' has 2 classes: 'a' 20, 'b' 20.",
        "Set aside: 'n' (a row id).",
        f"Dropped 20 rows of {path} without a target.",
        "Read 1 infinite value as missing.",
    ]


def test_a_column_that_gives_the_target_away_is_named_and_kept(task):
    odd = np.arange(N) % 2
    data = read_dataset(task(refund=odd * 5 + np.linspace(0, 1, N), code=list("pqrs") * 15, flat=1))
    assert "given away by 'refund', 'code'." in data.summary()
    assert data.X.shape[1] == 4


def test_labels_are_text_however_they_are_typed(task):
    for labels in ([10, 2], [10.0, 2.0]):
        _, y = load(task(y=labels * (N // 2)))
        assert y.cat.categories.tolist() == ["2", "10"]
    assert load(task(y=["NA", "None"] * (N // 2)))[1].value_counts().tolist() == [30, 30]
    assert load(task(y=[0.5, 1.5] * (N // 2)), types={"y": "nominal"})[1][0] == "0.5"


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"churned": 1}, {"target": "Churn"}, "Did you mean 'churned'"),
        ({"y": np.arange(N)}, {}, "'y' looks like a row id"),
        ({"y": [f"c{i}" for i in range(N)]}, {}, "60 distinct values in 60 rows"),
        ({"y": pd.date_range("2024-01-01", periods=N)}, {}, "'y' holds dates"),
        ({}, {"task": "regression"}, "Line 2: 'a' in column 'y' is not a number"),
        ({}, {"task": "regression", "types": {"y": "nominal"}}, "does not suit task=regression"),
        ({}, {"task": "regresion"}, "Did you mean 'regression'"),
        ({"y": "a"}, {}, "one class only"),
        ({"y": None}, {}, "missing in every row"),
        ({"z": [*range(N - 20), *["unknown"] * 20]}, {}, "Line 42: 'unknown' in column 'z'"),
        ({}, {"drop": "x"}, "no features"),
        ({}, {"drop": ["z"]}, "no column 'z'"),
        ({}, {"group": "y"}, "cannot also be the group"),
        ({"g": [None, "a"] * 30}, {"group": "g"}, "missing in 30"),
        ({"t": ["May", "June"] * 30}, {"time": "t"}, "must hold numbers or dates"),
        ({}, {"types": {"x": "numerical"}}, "Did you mean 'numeric'"),
        ({}, {"seperator": ";"}, "Did you mean 'separator'"),
        ({}, {"sha256": "0" * 64}, "has the sha256"),
        ({}, {"max_rows": 0}, "max_rows must be"),
    ],
)
def test_unusable_tasks_are_refused(task, columns, options, message):
    with pytest.raises(InputError, match=message):
        read_dataset(task(**columns), **options)


def test_a_mistyped_source_suggests_the_closest(task):
    with pytest.raises(InputError, match="Did you mean 'iris'"):
        load("irsi")
    with pytest.raises(InputError, match=r"Did you mean .*table\.csv"):
        load(task().with_name("tabel.csv"))


def test_groups_and_times_reach_the_table_and_are_not_features(task):
    days = pd.date_range("2024-01-01", periods=N)[::-1].strftime("%d.%m.%Y")
    path = task(patient=np.arange(N) // 3, day=days)
    grouped, ordered = read_dataset(path, group="patient"), read_dataset(path, time="day")
    assert grouped.table.groups.tolist() == (np.arange(N) // 3).tolist()
    assert ordered.table.times.tolist() == list(range(N))[::-1]
    assert (list(grouped.X), list(ordered.X)) == (["x", "day"], ["x", "patient"])
    assert grouped.X["day"].iloc[-1] == pd.Timestamp("2024-01-01").timestamp()


def test_a_test_file_comes_last_and_decides_nothing(task, file):
    path = task(n=range(N), kind=["1", "two"] * 30, y=[0, 1] * 30)
    test = file("y,extra,kind,x\n1.0,e,1,5\n2,e,3,6\n,e,1,7\n", "test.csv")
    data = read_dataset(path, test=test)
    assert_frame_equal(data.X[:N], read_dataset(path).X)
    assert (data.n_test, data.y[N:].tolist(), data.X["x"][N:].tolist()) == (2, ["1", "2"], [5, 6])
    assert data.X["kind"][N:].isna().tolist() == [False, True]
    assert "1 value seen only in the test file" in data.summary()
    with pytest.raises(InputError, match="lacks 'kind'"):
        read_dataset(path, test=file("x,y\n1,0\n", "test.csv"))


def test_max_rows_keeps_every_class_in_proportion(task):
    path = task(y=["a"] * 39 + ["b"] * 20 + ["c"])
    X, y = load(path, max_rows=16)
    assert y.value_counts().to_dict() == {"a": 10, "b": 5, "c": 1}
    assert_frame_equal(X, load(path, max_rows=16)[0])


def test_encoding_shares_a_frames_numbers_and_never_changes_them():
    X, y = load("iris")
    assert np.shares_memory(Table.encode(X, y).values, X.to_numpy())
    assert not X.to_numpy().flags.writeable
    X.iloc[0, 0] = np.inf
    assert np.isnan(Table.encode(X, y).values[0, 0]) and X.iloc[0, 0] == np.inf


@pytest.mark.parametrize(
    ("y", "options", "expected", "why"),
    [
        (np.arange(N) / 8, {}, "regression", "the target has fractions"),
        (np.arange(N) % 11, {}, "regression", "give task=classification"),
        (np.arange(N) % 10, {}, "classification", "give task=regression"),
        (np.arange(N) % 11, {"task": "classification"}, "classification", "as requested"),
        (np.arange(N) % 11, {"types": {"y": "nominal"}}, "classification", "has 11 classes"),
        (np.arange(N) % 3, {"task": "regression"}, "regression", "from 0 to 2 with the median 1"),
        (np.arange(N) % 3, {"types": {"y": "numeric"}}, "regression", "as requested"),
        (["01", "02", "10"] * 20, {"task": "regression"}, "regression", "from 1 to 10"),
    ],
)
def test_the_task_follows_the_target_unless_it_is_given(task, y, options, expected, why):
    data = read_dataset(task(y=y), **options)
    assert data.task == data.table.target.task == expected
    assert data.y.dtype.name == {"regression": "float64", "classification": "category"}[expected]
    assert why in data.summary()


def test_a_numeric_target_is_sampled_tested_and_checked_for_leaks(task, file):
    y = np.random.default_rng(3).lognormal(size=N)
    path = task(tax=y * 0.19, y=[np.inf, *y[1:]])
    data = read_dataset(path, max_rows=32, test=file("x,tax,y\n1,2,3.5\n1,2,NA\n", "test.csv"))
    assert (data.n_test, data.y.iloc[-1]) == (1, 3.5)
    assert np.histogram(data.y[:32], np.quantile(y[1:], np.linspace(0, 1, 5)))[0].min() >= 7
    assert "given away by 'tax'." in data.summary()


def test_a_subjects_rows_stay_together_unless_that_is_turned_off(task, file):
    customer = np.arange(N) // 4
    path = task(customer_id=customer, y=customer % 2)
    data = read_dataset(path)
    assert (data.table.groups.tolist(), list(data.X)) == (customer.tolist(), ["x"])
    assert "same 'customer_id'" in data.summary() and "dataset.group=false" in data.summary()
    plain = read_dataset(path, group=False)
    assert (plain.groups, list(plain.X)) == (None, ["x", "customer_id"])

    part = read_dataset(path, max_rows=30, test=file("x,y\n1,0\n2,1\n", "test.csv"))
    assert part.groups[:30].tolist() == customer[data.X["x"].isin(part.X["x"])].tolist()
    assert not part.groups[30:].isin(part.groups[:30]).any()


def test_copies_stay_together_but_not_in_a_builtin_table(tmp_path):
    X, y = load("glass")
    twice = read_dataset(pd.concat([X.assign(y=y)] * 2))
    assert (twice.table.groups[: len(X)] == twice.table.groups[len(X) :]).all()
    assert "exact copies" in twice.summary()

    segment = read_table("segment")
    write_table(segment, tmp_path / "copy.csv")
    assert read_dataset(tmp_path / "copy.csv").groups is None
    assert read_dataset(segment[1:]).groups is not None
    assert "240 rows are exact copies" in read_dataset("wine-quality-red").summary()
