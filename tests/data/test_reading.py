"""A reading repeats on new data what was done to the training file."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fslab.data import read_dataset
from fslab.data.reading import Reading
from fslab.errors import InputError

CASES = Path(__file__).parent / "cases"


def stored(dataset):
    return Reading.from_dict(json.loads(json.dumps(dataset.reading.to_dict(), allow_nan=False)))


def through_json(frame, **options):
    return pd.DataFrame(json.loads(frame.to_json(orient="records", **options)))


@pytest.mark.parametrize(
    ("name", "options", "for_pandas"),
    [
        ("spaces.csv", {}, {}),
        ("cur.csv", {}, {}),
        ("dmy.csv", {}, {}),
        ("date_9999.csv", {}, {}),
        ("dob.csv", {"first_year": 1930}, {}),
        ("m999.csv", {"missing": [-999]}, {}),
        ("marks.csv", {"missing": [-999]}, {}),
        ("nohead.csv", {"header": False}, {"header": None}),
        ("na_label.csv", {}, {"keep_default_na": False}),
        ("eu.tsv", {}, {"sep": "\t", "dtype": str}),
        ("eu_semi.csv", {}, {"sep": ";", "decimal": ",", "thousands": "."}),
    ],
)
def test_raw_rows_become_what_training_saw(name, options, for_pandas):
    data = read_dataset(CASES / name, **options)
    reading, raw = stored(data), pd.read_csv(CASES / name, **for_pandas)
    assert reading == data.reading
    for frame in (raw, raw[:1], raw[2:3], data.X, through_json(data.X)):
        read = reading.apply(frame)[data.X.columns]
        assert_frame_equal(read, data.X.loc[frame.index], check_column_type=False)


@pytest.mark.parametrize(
    ("name", "for_pandas", "message"),
    [
        ("eu.tsv", {"sep": "\t"}, "'v', 15.485 could stand for 15485"),
        ("na_label.csv", {}, "'v', NaN could stand for 'NA' or 'None'"),
    ],
)
def test_what_pandas_lost_is_refused_by_name(name, for_pandas, message):
    with pytest.raises(InputError, match=message):
        read_dataset(CASES / name).reading.apply(pd.read_csv(CASES / name, **for_pandas))


def test_labels_are_found_again_unless_two_became_one(file):
    text = "a,b,c,y\nNA,007,TRUE,p\nx,1.50,FALSE,q\n"
    data = read_dataset(file(text), types={"b": "nominal"})
    assert_frame_equal(data.reading.apply(pd.read_csv(io.StringIO(text))).iloc[:, :3], data.X)
    with pytest.raises(InputError, match="'b', 1 could stand for '01' or '1'"):
        read_dataset(file("b,y\n01,p\n1,q\n")).reading.apply(pd.DataFrame({"b": [1]}))


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("first", ["1969-12-25", "2023-01-20"])
@pytest.mark.parametrize("date_format", ["epoch", "iso"])
def test_dates_sent_as_json_are_the_same_dates(file, first, date_format):
    frame = pd.DataFrame({"day": pd.date_range(first, periods=40), "y": ["a", "b"] * 20})
    data = read_dataset(file(frame.to_csv(index=False, date_format="%d/%m/%Y")))
    for rows in (slice(None), slice(1), slice(39, 40)):
        sent = through_json(frame[rows], date_format=date_format)
        np.testing.assert_array_equal(data.reading.apply(sent)["day"], data.X["day"][rows])


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("dmy.csv", [45000], "'v' holds dates"),
        ("dmy.csv", ["01/05/2023", "05/22/2023"], "Row 2: '05/22/2023' in column 'v'"),
        ("cur.csv", [5, "many"], "Row 2: 'many' in column 'v'"),
        ("cur.csv", ["1,200", "1,5"], "'1,200' in column 'v' could be 1200 or 1.2"),
    ],
)
def test_cells_of_another_meaning_are_refused(name, cells, message):
    with pytest.raises(InputError, match=message):
        read_dataset(CASES / name).reading.apply(pd.DataFrame({"v": cells}))


def test_a_date_beyond_those_of_training_keeps_its_unit(file):
    reading = read_dataset(file("born,y\n1940-02-03,a\n2005-06-07,b\n")).reading
    seconds = pd.Timestamp("2031-04-05 06:07:08").timestamp()
    for cell in (seconds, int(seconds), int(seconds) * 1000, str(seconds), "2031-04-05T06:07:08Z"):
        assert reading.apply(pd.DataFrame({"born": [cell]}))["born"][0] == seconds


def test_accents_match_however_they_are_composed(file):
    reading = read_dataset(file("town,y\nZ\u00fcrich,a\nOslo,b\n")).reading
    assert reading.apply(pd.DataFrame({"town": ["Zu\u0308rich"]}))["town"][0] == "Z\u00fcrich"


def test_a_selection_holds_nothing_of_the_other_columns():
    reading = read_dataset(CASES / "people.csv", types={"email": "nominal"}).reading
    assert "secret" in str(reading.to_dict())
    assert "secret" not in str(reading.select(["x"]).to_dict())
