from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fslab.data import load, read_dataset, read_table
from fslab.errors import InputError


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


def test_the_largest_sheet_is_read_without_its_title_and_margins(workbook):
    path = workbook(
        about=[["note", "by"], ["hello", "me"]],
        data=[
            ["Customers"],
            [],
            [None, "x", "typed", "day", "left"],
            [None, 1.234, "1,5", date(2024, 2, 1), True],
            [],
            [None, "#N/A", "2,25", datetime(2024, 2, 2, 12), False],
        ],
    )
    assert read_table(path).fillna({"x": -1}).to_dict("list") == {
        "x": [1.234, -1],
        "typed": [1.5, 2.25],
        "day": [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-02 12:00")],
        "left": ["True", "False"],
    }
    assert "Read the largest sheet, 'data'" in read_dataset(path).summary()
    assert read_table(path, sheet="about").columns.tolist() == ["note", "by"]
    with pytest.raises(InputError, match="Did you mean 'data'"):
        read_table(path, sheet="Daten")


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CV1000000"] = "x", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="reaches the cell CV1000000"):
        read_table(tmp_path / "t.xlsx")


def test_parquet_keeps_its_types(tmp_path):
    pd.DataFrame(
        {
            "count": pd.array([1, None, 3], "Int64"),
            "price": [Decimal("0.1"), Decimal("2.3"), None],
            "code": ["007", "1", None],
            "level": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"]),
            "grade": pd.Categorical([3, 1, 3]),
            "seen": pd.to_datetime([0, 60, None], unit="s", utc=True).tz_convert("Asia/Tokyo"),
            "left": [True, False, True],
        },
        index=[7, 3, 5],
    ).to_parquet(tmp_path / "t.parquet")
    X, y = load(tmp_path / "t.parquet")
    np.testing.assert_array_equal(
        X[["count", "price", "seen"]].T, [[1, np.nan, 3], [0.1, 2.3, np.nan], [0, 60, np.nan]]
    )
    values = {name: each.cat.categories.tolist() for name, each in X.iloc[:, 2:5].items()}
    assert values == {"code": ["1", "007"], "level": ["low", "mid", "high"], "grade": ["1", "3"]}
    assert y.tolist() == ["True", "False", "True"]


def test_a_named_parquet_index_comes_first_and_long_ids_are_exact(tmp_path):
    index = pd.Index([2**60 + 1, 5, 9], name="id")
    pd.DataFrame({"y": [1, 0, 1]}, index).to_parquet(tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet", types={"id": "nominal"})
    assert frame.iloc[0].tolist() == [str(2**60 + 1), 1]


def test_cut_files_are_refused(file, workbook):
    for data in (workbook(a=[[1]]).read_bytes(), pd.DataFrame({"a": [1]}).to_parquet()):
        with pytest.raises(InputError, match="It is damaged"):
            read_table(file(data[:-40]))
