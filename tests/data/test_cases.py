"""Files as people and other programs write them: each is read rightly, or refused by name."""

from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from pyarrow import parquet

from fslab.data import load, read_dataset, read_table
from fslab.data.io.readers import delimited
from fslab.data.io.screening import screen
from fslab.errors import InputError

CASES = Path(__file__).parent / "cases"


@pytest.fixture(params=["general", "arrow"])
def both_readers(request, monkeypatch):
    if request.param == "arrow":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)


def seconds(*parts):
    return (datetime(*parts) - datetime(1970, 1, 1)).total_seconds()


@pytest.mark.parametrize(
    ("name", "options", "column", "first"),
    [
        ("date_9999.csv", {}, "v", [seconds(9999, 12, 31), seconds(2021, 3, 23)]),
        ("stata_date.csv", {}, "v", [seconds(2021, 10, 5), seconds(2020, 7, 21)]),
        ("excel_midnight.csv", {}, "v", [seconds(2024, 1, 13), seconds(2024, 1, 14, 1, 15)]),
        ("dob.csv", {"first_year": 1930}, "v", [seconds(1948, 3, 31), seconds(1964, 9, 3)]),
        ("parentheses.csv", {}, "v", [-102, 76]),
        ("marks.csv", {"missing": [-999]}, "score", [np.nan, 1]),
        ("zip.xlsx", {}, "v", ["94105", "02134"]),
        ("percent.xlsx", {}, "share", [0.59, 0.31]),
        ("qualtrics.csv", {}, "Q1", [5]),
        ("orange.tab", {}, "a", [0]),
        ("table.svm", {}, "x2", [3, 1]),
    ],
)
def test_columns_have_their_values(both_readers, name, options, column, first):
    X, _ = load(CASES / name, **options)
    np.testing.assert_array_equal(X[column][: len(first)], first)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("censored.csv", {}, "Line 2: '<0.01' in column 'v' is not a number"),
        ("dob.csv", {}, "Line 2: '03/31/48' .* 1948 or 2048.*dataset.first_year"),
        ("case.csv", {}, "only in case: 'No' or 'no', 'YES' or 'Yes' or 'yes'"),
        ("income.csv", {"test": CASES / "income_test.csv"}, "has none of the classes"),
        ("genes_in_rows.csv", {}, "a row for each feature .* classes in the row 'class'"),
    ],
)
def test_refusals_name_the_cause(both_readers, name, options, message):
    with pytest.raises(InputError, match=message):
        read_dataset(CASES / name, **options)


@pytest.mark.parametrize(
    ("name", "classes", "said"),
    [
        ("r_write_csv.csv", ["no", "yes"], "A target of 'NA' counts as missing"),
        ("sql_null_target.csv", ["no", "yes"], "A target of 'NULL' counts as missing"),
        ("icd_target.csv", ["001", "01", "1", "10"], "'01' is a code"),
        ("long_ids.csv", ["no", "yes"], "'tweet_id' (a row id)"),
        ("qualtrics.csv", ["0", "1"], "Skipped row 2 ('How satisfied?', ...)"),
        ("orange.tab", ["no", "yes"], "Skipped row 3 ('class', ...)"),
        ("cp1251.csv", ["a", "b", "c"], "Windows-1252, which gives 'íåò'"),
    ],
)
def test_the_summary_says_what_was_assumed(both_readers, name, classes, said):
    data = read_dataset(CASES / name)
    assert data.y.cat.categories.tolist() == classes
    assert said in data.summary()


def test_a_percentage_is_a_fraction_unless_asked(file):
    assert read_table(CASES / "percent.csv")["share"].tolist() == [0.05, 0.11, 0.92]
    assert read_table(CASES / "percent.csv", percent="number")["share"].tolist() == [5, 11, 92]
    with pytest.raises(InputError, match="'7' in column 'x' has no percent sign"):
        load(file("x,y\n5%,a\n7,b\n"))


def test_a_column_of_mostly_numbers_or_dates_is_never_nominal_silently(both_readers, file):
    def table(*cells):
        return file(
            "v,x,y\n" + "".join(f"{c},{i % 3},{'ab'[i % 2]}\n" for i, c in enumerate(cells))
        )

    days = pd.date_range("2024-01-01", periods=30)
    tickets = [*range(100, 120), *(f"PC {i}" for i in range(10))]
    assert "'PC 0' is not a number" in read_dataset(table(*tickets)).summary()
    assert "'5more' is not a number" in read_dataset(table(*[2, 3, 4, "5more"] * 9)).summary()
    for cells in ([f"{i} kg" for i in range(30)], days.strftime("%y-%m-%d"), days.strftime("%c")):
        assert f"{cells[0]!r} is no plain number" in read_dataset(table(*cells)).summary()
    assert load(table(*days.strftime("%F 01:00:00 UTC")))[0]["v"][0] == seconds(2024, 1, 1, 1)
    assert "'01234' is a code" in read_dataset(table(*[98765] * 600, "01234")).summary()
    with pytest.raises(InputError, match="Line 32: '2024-02-30' in column 'v' is not a date"):
        load(table(*days.strftime("%F"), "2024-02-30"))
    with pytest.raises(InputError, match=r"'Mon 1 Jan 2024' .* unknown format"):
        load(path := table(*(f"{day:%a} {day.day} {day:%b %Y}" for day in days)))
    assert load(path, date_format="%a %d %b %Y")[0]["v"][0] == seconds(2024, 1, 1)


def test_a_date_format_holds_only_for_the_columns_that_it_fits(file):
    X, _ = load(file("a,b,y\n01/02/2024,03.04.2024,p\n01/02/2024,,q\n"), date_format="%m/%d/%Y")
    assert X.iloc[0].tolist() == [seconds(2024, 1, 2), seconds(2024, 4, 3)]


@pytest.mark.parametrize("suffix", ["ods", "feather", "dta"])
def test_other_formats_give_the_same_table(suffix):
    X, y = load(CASES / f"table.{suffix}")
    expected = pd.read_json(CASES / "table.jsonl", lines=True, precise_float=True)
    assert_frame_equal(X.assign(y=y), expected.astype({"colour": "category", "y": "category"}))
    assert_frame_equal(X, load(CASES / "table.jsonl")[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"$FL2@(#) IBM SPSS", "an SPSS file"),
        (b"\x80\x04\x95 ", "a Python pickle"),
        ('{"x": {"0": 1}, "y": {"0": 2}}', "one nested object"),
        ('{"x": 1}\n{"x": ', "should be JSON"),
        ((CASES / "table.dta").read_bytes()[:300], "should be a Stata file"),
        ("1 1:3 2:1\n0 2:x\n", "svmlight"),
    ],
    ids=lambda each: each[:12] if isinstance(each, str) else "bytes",
)
def test_files_that_cannot_be_read_are_named(file, content, message):
    with pytest.raises(InputError, match=message):
        load(file(content))


def test_json_records_may_lack_keys_and_hold_digits_as_text(file):
    data = read_dataset(file('{"zip": "12", "y": "a"}\n \n{"zip": "13", "x": 1, "y": "b"}\n'))
    assert (list(data.X), data.y.name) == (["zip", "x"], "y")
    assert "'zip' (its numbers are stored as text)" in data.summary()


def test_a_line_of_units_is_skipped_but_a_first_row_with_a_slip_is_not(file):
    rows = "".join(f"{i}.5,{'ab'[i % 2]}\n" for i in range(20))
    assert load(file("price,y\n$,\n" + rows))[0]["price"][0] == 0.5
    with pytest.raises(InputError, match="Line 2: 'unknown'"):
        load(file("price,y\nunknown,a\n" + rows))


def test_a_merged_cell_holds_for_all_that_it_covers(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Sales"], ["shop", 2024, None, "y"], [None, "a", "b"], ["north", 1, 2, "p"]]
    for row in [*rows, [None, 3, 4, "q"], ["south", 5, 6, None]]:
        book.active.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D5:D6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").to_dict("list") == {
        "shop": ["north", "north", "south"],
        "a": [1, 3, 5],
        "b": [2, 4, 6],
        "y": ["p", "q", "q"],
    }


def test_a_parquet_folder_is_one_table_and_views_are_text(tmp_path):
    code = pa.array(["7", "8", "7", "9"], pa.string_view())
    parquet.write_table(pa.table({"code": code}), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["code"].tolist() == code.to_pylist()

    frame = pd.DataFrame({"x": [1.5, 2, 3, 4], "y": list("aabb")})
    frame.to_parquet(tmp_path / "parts", partition_cols=["y"])
    (tmp_path / "parts" / "_SUCCESS").touch()
    assert_frame_equal(read_table(tmp_path / "parts"), frame.astype({"y": "category"}))
    assert len(read_dataset(tmp_path / "parts").md5) == 32


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
@pytest.mark.parametrize("name", ["long_ids.csv", "cur.csv", "dmy.csv", "people.csv"])
def test_a_frame_gets_what_its_file_gets(library, name):
    frame = pd.read_csv(CASES / name)
    if library != "pandas":
        frame = pa.table(frame)
        frame = pytest.importorskip("polars").from_arrow(frame) if library == "polars" else frame
    ours, theirs = read_dataset(frame), read_dataset(CASES / name)
    assert_frame_equal(ours.X, theirs.X)
    assert_series_equal(ours.y, theirs.y)
    assert ours.set_aside == theirs.set_aside


def test_a_frames_types_are_kept_and_the_frame_is_left_alone():
    frame = pd.DataFrame(
        {
            0: ["12", "13", "12"],
            "mixed": [1, "2.5", None],
            "month": pd.period_range("1970-01", periods=3, freq="M"),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "y": [True, False, None],
        }
    )
    before, (X, y) = frame.copy(), load(frame)
    assert X.to_dict("list") == {
        "0": ["12", "13"],
        "mixed": [1, 2.5],
        "month": [0, 31 * 86400],
        "band": ["(0, 4]", "(4, 10]"],
    }
    assert y.tolist() == ["True", "False"]
    assert_frame_equal(frame, before)
    assert load(frame, test=frame)[0]["band"].cat.ordered


def test_any_frame_can_be_screened():
    n = np.arange(20)
    columns = {0: n, "user_id": pd.array(n * 7, "Int64"), "key": [f"k{i}" for i in n], "x": n % 5}
    assert list(screen(pd.DataFrame(columns))) == [0, "user_id", "key"]
