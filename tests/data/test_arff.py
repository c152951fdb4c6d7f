import contextlib
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fslab.data import load, read_table, write_table
from fslab.errors import InputError

HEADER = """% a comment
@RELATION 'a test'
@attribute size real % in cm
@attribute 'the colour' { red, 'dark, blue', "it's", unused}
@ATTRIBUTE class{yes,no}
@data
"""


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize(
    "body",
    [
        "1.5,'dark, blue',no\n?,\"it's\",yes\n0,red,?\n",
        "1.5 , \"dark, blue\" , no % why\n\n% skip, me\n ? ,'it\\'s',yes,\r\n0,'red',?",
        "1.5 'dark, blue' no\n?\t\"it's\"\tyes\n0 red ?\n",
        "'1.5','dark, blue',no,{1}\n,it's,yes, {1.0}\n0,red,<null>\n",
        "{0 1.5, 1 'dark, blue', 2 no}\n{0 ?,1 \"it's\"} % why\n{2 ?}, {1}\n",
    ],
    ids=["quotes", "comments", "spaces", "unit weights", "sparse"],
)
def test_every_spelling_of_the_rows_gives_one_table(file, body):
    frame = read_table(file(HEADER + body))
    assert frame.columns.tolist() == ["size", "the colour", "class"]
    assert frame["the colour"].cat.categories.tolist() == ["red", "dark, blue", "it's", "unused"]
    assert cells(frame) == [[1.5, "dark, blue", "no"], [None, "it's", "yes"], [0, "red", None]]


def test_keel_names_the_target(file):
    X, y = load(
        file(
            "@relation k\n@attribute kind {a,\n b}\n@attribute n integer [0,9]\n"
            "@attribute r real[0.0, 1.0]\n@inputs n, r\n@outputs kind\n@data\nb, 3, .5\na, 4, 1\n"
        )
    )
    assert (cells(X), y.tolist()) == ([[3, 0.5], [4, 1]], ["b", "a"])


def test_dates_and_strings(file):
    frame = read_table(
        file(
            "@relation d\n@attribute a date\n@attribute b DATE \"dd/MM/yyyy 'at' HH:mm\"\n"
            "@attribute s string\n@data\n2001-04-03T12:00:00,'03/04/2001 at 12:00','50%\\n{é}'\n"
            "?,?,'?'\n"
        )
    )
    noon = pd.Timestamp("2001-04-03 12:00")
    assert cells(frame) == [[noon, noon, "50%\n{é}"], [None, None, "?"]]


def test_the_missing_mark_can_be_a_value(file):
    X, _ = load(file(HEADER + "?,?,no\n1,red,yes\n"), missing=[])
    assert cells(X) == [[None, "?"], [1, "red"]]


def test_types_override_the_header(file):
    path = file("@attribute a numeric\n@attribute b {1,10}\n@data\n007,10\n")
    assert cells(read_table(path, types={"a": "nominal", "b": "numeric"})) == [["007", 10.0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,red,no\n% c\n1,green,no", "Line 9: 'green' is not a declared value"),
        (HEADER + "1,red,no\nbig,red,no", "Line 8: 'big' is not a number, in column 'size'"),
        (HEADER + "1,red", "Line 7: it has 2 values, but 3"),
        (HEADER + "1,'red,no", "Line 7: a quote is never closed"),
        (HEADER + "1,red,no,{2}", "Line 7: the row has the weight 2"),
        (HEADER + "{0 1}, {0.5}", "Line 7: the row has the weight 0.5"),
        (HEADER + "{3 1}", "past the last attribute"),
        (HEADER + "{0 1, 0 2}", "comes twice"),
        (HEADER + "{-1 1}", "expected an index"),
        (HEADER + "{0 1", "closing brace"),
        ("@relation r\n@attribute a real\n", "no @data"),
        ("@relation r\n@data\n1", "no @attribute"),
        ("@attribute a {x,y\n@data\nx", "no closing brace"),
        ("@attribute a complex\n@data\n", "unknown type 'complex'"),
        ("@attribute a relational\n@end a\n@data\n", "must be flat"),
        ("@attribute a real\n@attribute a real\n@data\n", "2 columns are named 'a'"),
        ("@attribute a date yyyy\n@data\nnow", "'now' is not a date"),
        ("@attribute a date yyyy-yyyy\n@data\n1", "not a date format"),
    ],
)
def test_faults_are_named(file, text, message):
    with pytest.raises(InputError, match=message):
        read_table(file(text))


def test_a_small_sparse_file_cannot_claim_a_huge_table(file):
    header = "".join(f"@attribute a{j} real\n" for j in range(10_000))
    with pytest.raises(InputError, match="the limits are"):
        read_table(file(header + "@data\n" + "{}\n" * 60_000))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False),
            st.text(
                st.characters(codec="utf-8", min_codepoint=32) | st.sampled_from("\n\t'\"\\%{},? ")
            ),
        ),
        min_size=1,
    )
)
def test_any_number_and_any_label_survive_a_round_trip(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("arff") / "t.arff"
    write_table(pd.DataFrame(rows, columns=["x", "it's {a} label"]), path)
    assert cells(read_table(path)) == [list(row) for row in rows]


def mutated(rng):
    text = list(
        HEADER.replace("@data", "@attribute d date 'yyyy-MM-dd'\n@attribute s string\n@data")
        + "1.5,red,no,2020-01-02,'a b'\n"
        + rng.choice(["{0 2,1 'dark, blue',4 x},{1}\n", "?,red,yes,?,z\n", ""])
    )
    pieces = [
        *"{}'\",%\\?@ \t\n\r-é\x1f\x0b\xa0",
        "@data\n",
        "@attribute ",
        "1e999",
        "{}",
        "9" * 30,
    ]
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text[at : at + rng.choice([0, 0, 1, 5, 30])] = rng.choice([*pieces, "", "", ""])
    return "".join(text)


def test_a_damaged_file_is_read_or_refused(file):
    rng = random.Random(1)
    n_read = 0
    for _ in range(300):
        with contextlib.suppress(InputError):
            frame = read_table(file(mutated(rng), "t.arff"))
            assert all(each.kind in "OM" or each == np.float64 for each in frame.dtypes)
            n_read += 1
    assert 0 < n_read < 300
