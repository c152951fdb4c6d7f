import numpy as np
import pytest

from fslab.data.table import Table
from fslab.kernels.threads import using_threads
from fslab.selection.ranking import RankSelector
from fslab.selection.scores.relief import relief
from fslab.selection.scores.relieff import FULL_ROWS, relieff
from tests.support import NAMES, random_frame, table_of, weka


@pytest.mark.parametrize("name", [name for name in NAMES if "relieff" in weka(name)["scores"]])
def test_relieff_gives_wekas_scores(name):
    table = table_of(name)
    scores = relieff(table, table.rows, sample_size=len(table.rows)).values
    np.testing.assert_allclose(scores, weka(name)["scores"]["relieff"], atol=1e-6)


def test_relieff_on_a_wide_table_follows_its_definition():
    X, y = np.random.default_rng(0).random((30, 1501)), np.arange(30) % 2
    X[:, 700:] = X[:, 700:].round(1) * 3
    scaled = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    expected = np.zeros(X.shape[1])
    for row, gaps in enumerate(np.abs(scaled[:, None] - scaled)):
        order = np.argsort(gaps.sum(axis=1))[1:]
        hits, misses = (order[(y[order] == y[row]) == same][:10] for same in (True, False))
        expected += gaps[misses].mean(axis=0) - gaps[hits].mean(axis=0)
    np.testing.assert_allclose(RankSelector("relieff").fit(X, y).scores_, expected / 30, atol=1e-12)


def test_relieff_finds_an_xor_pair_that_ig_misses():
    X = np.random.default_rng(0).normal(size=(400, 8))
    y = (X[:, 2] > 0) ^ (X[:, 5] > 0)
    assert RankSelector("relieff").fit(X, y).selected_.tolist() == [2, 5]
    assert not {2, 5} & set(RankSelector("ig").fit(X, y).selected_)


def test_relieff_samples_tall_tables_and_says_so(caplog):
    table = Table.encode(*random_frame(0, n_rows=FULL_ROWS + 1))
    with caplog.at_level("INFO", "fslab"), using_threads(1):
        alone = relieff(table, table.rows).values
    assert "Sampling 2,000" in caplog.text
    np.testing.assert_array_equal(alone, relieff(table, table.rows).values)


def kept_by_relief(name, margin):
    table = table_of(name)
    return RankSelector("relief", margin=margin).fit_table(table, table.rows).selected_


def test_khans_margins_on_vote():
    counts = [len(kept_by_relief("vote", margin)) for margin in (0.01, 0.02, 0.03, 0.04)]
    assert counts == [14, 14, 13, 13]


def test_relief_gives_oranges_scores():
    table = table_of("adult-sample")
    scores = dict(zip(table.schema.names, relief(table, table.rows).values, strict=True))
    found = [scores[name] for name in ("workclass", "marital-status", "relationship", "sex")]
    assert found == pytest.approx([0.098, 0.056, 0.049, -0.025], abs=5e-4)
    assert len(kept_by_relief("adult-sample", 0.01)) == 6
