import numpy as np
import pandas as pd

from fslab.data import Table, load
from fslab.learners.prediction import UNCLASSIFIED
from fslab.learners.trees.id3 import ID3
from tests.support import agreement


def test_agrees_with_weka():
    assert agreement(ID3(unclassified=True), "id3") >= 0.999


def test_prints_quinlans_tree():
    assert str(ID3().fit(*load("weather-nominal"))).splitlines() == [
        "outlook = sunny",
        "|   humidity = high: no (3/0)",
        "|   humidity = normal: yes (2/0)",
        "outlook = overcast: yes (4/0)",
        "outlook = rainy",
        "|   windy = TRUE: no (2/0)",
        "|   windy = FALSE: yes (3/0)",
    ]


def test_numbers_are_cut_into_intervals_and_missing_is_a_value():
    X = pd.DataFrame({"x": np.repeat([1, 2, 3, np.nan], 10)})
    y = np.repeat(list("abcd"), 10)
    model = ID3().fit(X, y)
    assert model.rules_.rule.tolist() == ["x <= 1.5", "1.5 < x <= 2.5", "x > 2.5", "x is missing"]
    np.testing.assert_array_equal(model.predict(X), y)


def test_an_empty_branch_takes_its_parents_majority_or_is_unclassified():
    table = Table.encode(pd.DataFrame({"v": list("pqqqr")}), list("abbba"))
    train, test = table.rows[:4], table.rows[4:]
    lenient, strict = (
        ID3(unclassified).fit_table(table, train, table.columns).predict_table(table, test)
        for unclassified in (False, True)
    )
    np.testing.assert_equal(lenient, ([1], [[0.25, 0.75]]))
    np.testing.assert_equal(strict, ([UNCLASSIFIED], [[0, 0]]))
