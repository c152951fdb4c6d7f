import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fslab.data import read_table, write_table
from fslab.data.io.writing import csv_text
from fslab.errors import InputError

FRAME = pd.DataFrame(
    {
        "=cmd()": [-1.5, 3.0, None, 0.125],
        "a/b [%]": pd.Categorical(["<script>", "=1+1", "@x, 'y'", None]),
        "${oc.env:HOME}": pd.Categorical(["-1", "+", "-", "-2+3"]),
        "when": pd.to_datetime(["2024-01-02 03:04:05", None, "2024-01-03 00:00:00", None]),
    }
)


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv", "csv.gz", "arff", "arff.xz", "arff.zip", "parquet", "xlsx"]
)
def test_every_format_reads_back(tmp_path, suffix):
    write_table(FRAME, path := tmp_path / f"t.{suffix}")
    assert_frame_equal(read_table(path), FRAME, check_categorical=False, check_exact=True)
    assert list(tmp_path.iterdir()) == [path]


def test_arff_spells_times_and_infinity_as_weka_reads_them(tmp_path):
    times = pd.to_datetime(["2024-01-02 03:04:05.123456", None])
    write_table(pd.DataFrame({"t": times, "x": [np.inf, -np.inf]}), path := tmp_path / "t.arff")
    assert path.read_text().splitlines()[1:] == [
        "@attribute t date \"yyyy-MM-dd'T'HH:mm:ss.SSS\"",
        "@attribute x numeric",
        "@data",
        "2024-01-02T03:04:05.123,Infinity",
        "?,-Infinity",
    ]


def test_lines_end_in_one_line_feed_on_any_system(monkeypatch):
    monkeypatch.setattr("os.linesep", "\r\n")  # a text stream on Windows adds its own return
    assert csv_text(pd.DataFrame({"x": [1]})) == "x\n1\n"


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path, capsys):
    write_table(FRAME.iloc[:, :3], None)
    assert capsys.readouterr().out.splitlines() == [
        "'=cmd(),a/b [%],${oc.env:HOME}",
        "-1.5,<script>,-1",
        "3,'=1+1,+",
        ",\"'@x, 'y'\",-",
        "0.125,,'-2+3",
    ]
    write_table(FRAME, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [sheet[at].data_type for at in ("A1", "B3", "A2")] == ["s", "s", "n"]


def test_a_file_is_replaced_only_on_request_and_only_whole(file):
    path = file("mine", "t.xlsx")
    with pytest.raises(InputError, match="exists"):
        write_table(FRAME, path)
    with pytest.raises(InputError, match="control characters"):
        write_table(pd.DataFrame({"a": ["\x01"]}), path, overwrite=True)
    assert (path.read_text(), list(path.parent.iterdir())) == ("mine", [path])
    write_table(FRAME, path, overwrite=True)
    assert len(read_table(path)) == 4


def test_bad_destinations_are_refused(file):
    with pytest.raises(InputError, match="must end in"):
        write_table(FRAME, file("").with_name("t.json"))
    with pytest.raises(InputError, match="Cannot write"):
        write_table(FRAME, file("") / "t.csv")


def test_a_long_table_spells_its_numbers_as_a_short_one_does():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=3000) * 10.0 ** rng.integers(-12, 22, 3000)
    odd = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-4, 1e9, 999_999_999.0, 2.0**53, 0.1]
    frame = pd.DataFrame({"x": [*numbers, *numbers.round(), *numbers.round(6), *odd], "y": "a"})
    parts = [csv_text(frame[at : at + 500]).splitlines()[1:] for at in range(0, len(frame), 500)]
    assert csv_text(frame).splitlines()[1:] == [line for part in parts for line in part]


def test_an_artifact_may_repeat_a_name_since_users_choose_some_of_them():
    frame = pd.DataFrame([["pc1", 0.5]], columns=["component", "component"])
    assert csv_text(frame).split() == ["component,component", "pc1,0.5"]
