import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from fslab.data import read_table
from fslab.data.io.readers import delimited, files
from fslab.errors import InputError

CLEAN = """größe,income,city,joined,left
1.5,1200.25,Zürich,2023-01-31,yes
,980,NA,2023-02-01,no
-2.125,15000.5,São Paulo,,no
4,NA,None,2023-12-24,yes
"""
EXPECTED = pd.DataFrame(
    {
        "größe": [1.5, np.nan, -2.125, 4],
        "income": [1200.25, 980, 15000.5, np.nan],
        "city": pd.Categorical(["Zürich", "NA", "São Paulo", "None"]),
        "joined": np.array(["2023-01-31", "2023-02-01", "NaT", "2023-12-24"], "datetime64[us]"),
        "left": pd.Categorical(["yes", "no", "no", "yes"]),
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def zipped(*members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for i, member in enumerate(members):
            archive.writestr(f"{i}.csv", member)
    return data.getvalue()


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands": GERMAN.replace("1200", "1.200").replace("15000", "15 000"),
    "currency": CLEAN.replace("1200.25", '"$1,200.25"'),
    "full-width digits": CLEAN.replace("-2.125", "－２．１２５"),
    "trailing minus": CLEAN.replace("-2.125", "2.125-"),
    "separator line": "sep=;\n" + GERMAN,
    "titles": "Customers, all of them\n\nExported today\n" + CLEAN,
    "padded title": "Customers;;;;\n;;;;\n" + GERMAN,
    "empty rows": CLEAN.replace("no\n", "no\n\n,,,,\n"),
    "footer": CLEAN + "Total,17180.75,,,\n\nSource: the accounts\n",
    "margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "padded quotes": CLEAN.replace(",São Paulo", ',  "São Paulo"'),
    "single quotes": re.sub(r"[^,\n]+", r"'\g<0>'", CLEAN),
    "day first": re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", CLEAN),
    "month first": re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\2/\3/\1", CLEAN),
    "crlf and bom": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
}


@pytest.fixture(params=["general", "arrow"], autouse=True)
def reader(request, monkeypatch):
    """Every test runs on the reader of small files and on that of large ones."""
    if request.param == "arrow":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(file, form):
    assert_frame_equal(read_table(file(FORMS[form])), EXPECTED, check_exact=True)


def test_floats_are_exact(file):
    rng = np.random.default_rng(1)
    numbers = rng.normal(size=2000) * 10.0 ** rng.integers(-300, 300, 2000)
    path = file("x,y\n" + "".join(f"{each!r},a\n" for each in numbers.tolist()))
    assert (read_table(path)["x"] == numbers).all()


def test_a_late_word_changes_only_its_own_column(file):
    frame = read_table(file("a,b,c\n" + "1,2,3\n" * 900 + "1,more,NA\n"))
    assert frame["b"].cat.categories.tolist() == ["2", "more"]
    assert frame[["a", "c"]].sum().tolist() == [901, 2700]


def test_nominal_columns_keep_their_text_in_a_fixed_order(file):
    path = file('id,x\n10,1\nb,2\n007,3\n"a\nb",4\n9.0,5\n')
    column = read_table(path, types={"id": "nominal", "absent": "numeric"})["id"]
    assert column.tolist() == ["10", "b", "007", "a\nb", "9.0"]
    assert column.cat.categories.tolist() == ["007", "9.0", "10", "a\nb", "b"]


def test_missing_marks_replace_the_usual_ones(file):
    frame = read_table(file("a,b\n-999.0,?\n1,none\n,x\n"), missing=[-999, "none"])
    assert frame.isna().to_numpy().tolist() == [[True, False], [False, True], [True, False]]


@pytest.mark.parametrize(
    ("text", "options", "names", "first"),
    [
        ("5.1,3,a\n4.9,2,b\n", {"header": False}, ["column_1", "column_2", "column_3"], 5.1),
        ("0,1,2\n5,7,1\n6,2,0\n", {}, ["0", "1", "2"], 5),
        ("17,5,y\n" + "1,2,a\n3,4,b\n" * 2, {}, ["17", "5", "y"], 1),
        (",x\n0,7\n1,8\n", {}, ["unnamed_1", "x"], 0),
        ('"x","y"\n"1",7,"a"\n"2",8,"b"\n', {}, ["unnamed_1", "x", "y"], 1),
        ("Report, 2024\nx,y,z\n4,5,a\n6,7,b\n", {}, ["x", "y", "z"], 4),
        ("x  y\n 1  a\n 2  b\n", {}, ["x", "y"], 1),
        ("x\n3\n4\n", {}, ["x"], 3),
        ('x,y\n"1,234",a\n', {"decimal": "comma"}, ["x", "y"], 1.234),
        ("x;y\n1.234;a\n", {"decimal": "comma"}, ["x", "y"], 1234),
        ("x,y\n01/02/24,a\n", {"date_format": "%d/%m/%y"}, ["x", "y"], pd.Timestamp("2024-02-01")),
        ("я,y\nда,a\n".encode("cp1251"), {"encoding": "cp1251"}, ["я", "y"], "да"),
    ],
)
def test_headers_and_options(file, text, options, names, first):
    frame = read_table(file(text), **options)
    assert (frame.columns.tolist(), frame.iloc[0, 0]) == (names, first)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        (" \n,,\n", "It is empty"),
        ("x,y,x\n1,2,3\n", "2 columns are named 'x'"),
        ("x,y\n1,a\n\n2,b,c\n3,a\n", "Line 4 has 3 cells, but the header has 2"),
        ("x,y,z\n1,a,b\n2,a,b\n3", "Line 4 has 1 cells"),
        ('x,y\n1,a\n2,"b\n3,a\n', "Line 3: a quote is never closed"),
        ("x,y\n" + '1,6"\n' * 601 + '2,"b\n3,a\n', "Line 603: a quote is never closed"),
        ("x,y\n1,a\n\nmany,b\n", "Line 4: 'many' in column 'x' is not a number"),
        ('x,y\n1,a\n"1,234",b\n', "Line 3: '1,234' .* could be 1234 or 1.234.*dataset.decimal"),
        ("x;y\n1.234;a\n", "Line 2: '1.234' .*dataset.decimal"),
        ("x,y\n01/02/2024,a\n", "Line 2: '01/02/2024' .*dataset.date_format"),
        ("5.1,3,a\n4.9,2,b\n1,1,a\n", "Row 1 looks like data.*dataset.header=false"),
        ("a,u\nb,v\na,u\n", "looks like data"),
        ("<!DOCTYPE html>\n<p>Sign in", "web page"),
        (bytes(range(256)), "It is not"),
        (FORMS["gzip"][:-20], "It is damaged"),
        (zipped(CLEAN, CLEAN), "holds 2 files"),
        ("," * 1_100_000 + "x", "the limits are"),
    ],
    ids=lambda each: ascii(each)[:30] if isinstance(each, str) else "bytes",
)
def test_faults_are_named(file, content, message):
    with pytest.raises(InputError, match=message):
        read_table(file(content), types={"x": "numeric"})


def test_a_doubtful_column_stays_text_unless_it_is_needed(file):
    assert read_table(file("x,y\n01/02/2024,1\n"))["x"].tolist() == ["01/02/2024"]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_decompression_bombs_are_refused(file, monkeypatch, compress):
    monkeypatch.setattr(files, "FREE_BYTES", 2**16)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(file(compress(b"0" * 2**21)))


def test_a_wide_file_keeps_its_missing_values(tmp_path):
    numbers = np.random.default_rng(0).normal(size=(30, 2500)).round(3)
    numbers[::7, ::11] = np.nan
    pd.DataFrame(numbers).add_prefix("x").to_csv(tmp_path / "t.csv", index=False, na_rep="NA")
    np.testing.assert_array_equal(read_table(tmp_path / "t.csv"), numbers)
