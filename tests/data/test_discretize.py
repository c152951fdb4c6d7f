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


@pytest.mark.parametrize("n_classes", [2, 300])
def test_weights_cut_as_repeated_rows_do(n_classes):
    rng = np.random.default_rng(n_classes)
    y, copies = rng.integers(n_classes, size=6000), rng.integers(1, 4, 6000)
    X = (rng.normal(size=(6000, 3)) + 5 * y[:, None] / n_classes).round(2)
    X[rng.random(X.shape) < 0.1] = np.nan
    given = (X, y, copies), (X.repeat(copies, axis=0), y.repeat(copies))
    tables = (Table.encode(*each, task="classification") for each in given)
    weighed, repeated = (mdl_cuts(each, each.rows, each.columns) for each in tables)
    assert len(weighed.points) > 3 and weighed.points.tolist() == repeated.points.tolist()
