import numpy as np
import pandas as pd
import pytest

from fslab.data.table import Table
from fslab.learners.oner import OneR
from fslab.selection.scores.oner import oner
from tests.support import NAMES, agreement, table_of, weka


def test_agrees_with_weka():
    assert agreement(OneR(), "oner") >= 0.999


@pytest.mark.parametrize("name", [name for name in NAMES if "oner" in weka(name)["scores"]])
def test_scores_are_wekas(name):
    table = table_of(name)
    expected = weka(name)["scores"]["oner"]
    np.testing.assert_allclose(oner(table, table.rows).values, expected, rtol=0, atol=1e-6)


def test_only_a_real_predictor_is_above_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 200)), rng.integers(2, size=300)
    X[:, 0] += 2 * y
    table = Table.encode(X, y)
    above = oner(table, table.rows).above_chance
    assert above[0] and above[1:].mean() < 0.05


def test_prints_its_intervals():
    X = pd.DataFrame({"flat": 1.0, "age": [*range(18), np.nan]})
    assert str(OneR().fit(X, list("aaaaaabbbbbbaaaaaab"))).splitlines() == [
        "age < 5.5: a (6/0)",
        "age >= 5.5 and age < 11.5: b (6/0)",
        "age >= 11.5: a (6/0)",
        "age is missing: b (1/0)",
    ]
