import numpy as np
import pytest

from fslab.data import Table
from fslab.data.discretize import discretize, mdl_cuts
from tests.support import NAMES, table_of, weka


@pytest.mark.parametrize("name", NAMES)
def test_cuts_are_wekas(name):
    table = table_of(name)
    edges, points = mdl_cuts(table, table.rows, table.columns)
    for ours, theirs in zip(np.split(points, edges[1:-1]), weka(name)["mdl_cuts"], strict=True):
        assert ours.tolist() == pytest.approx(theirs)


def test_neighbouring_floats_fall_on_both_sides_of_their_cut():
    low = np.nextafter(1.0, 2)
    table = Table.encode([[low]] * 20 + [[np.nextafter(low, 2)]] * 20, [0] * 20 + [1] * 20)
    assert discretize(table, table.rows).codes[0].tolist() == table.y.tolist()
