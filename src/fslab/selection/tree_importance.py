"""Selectors that read how much a tree or a forest gains from each column."""

from typing import Any

import numpy as np

from fslab.data.clusters import clusters
from fslab.data.table import Table
from fslab.learners.ensemble.bagging import Bag, rows_by_cluster, rows_by_content
from fslab.learners.ensemble.base import weighty_rows
from fslab.learners.ensemble.binning import MAX_BINS, Bins, bin_columns
from fslab.learners.ensemble.forest import forest_for
from fslab.selection.embedded import EmbeddedSelector
from fslab.selection.scores.base import Scores
from fslab.selection.statistics.discoveries import above_zero

#: A forest's importances are tested by their spread over this many batches of rows.
N_BATCHES = 64
#: Two rows that share a leaf each count the other, which about doubles an importance's variance.
_SHARED_PAIRS = 2


class ForestSelector(EmbeddedSelector):
    """Importance in a random forest of 100 trees; "auto" keeps what is at least the mean.

    Its own test is on the rows that each tree left out.

    Parameters
    ----------
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" keeps those of at least the mean, if
        they are more than chance at a false discovery rate of 5%.
    k : int or float, optional
        Keep this many instead, or this share of them, whatever the margin.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        One score for each column, in column order.
    ranking_ : ndarray
        All columns, best first.
    p_values_ : ndarray
        How often a noise column would seem as strongly related to the target.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import ForestSelector
    >>> ForestSelector().fit(*load("iris")).get_feature_names_out().tolist()
    ['petallength', 'petalwidth']
    """

    def _score(self, table: Table, rows: np.ndarray, seed: int) -> Scores:
        rows = weighty_rows(table, rows)
        bins = bin_columns(table, rows, table.columns, MAX_BINS)
        forest = importance_forest(table, rows, bins, random_state=seed)
        gains = self._ranking_model(table, rows, bins, forest).trees.gains(len(table.columns))
        values = gains / (gains.sum() or 1)
        # Equal importances all stay, or a table of one column would lose it.
        eligible = (values > 0) & (values >= values.mean() * (1 - 1e-6))
        return Scores(values, eligible, None, _out_of_bag_test(table, rows, forest))

    def _ranking_model(self, table: Table, rows: np.ndarray, bins: Bins, forest: Bag) -> Bag:
        return forest


class TreeSelector(ForestSelector):
    """Importance in one fully grown tree; "auto" keeps what is at least the mean.

    A single tree has no rows to test on, so its own test is a forest's.

    Parameters
    ----------
    margin : float or "auto", default="auto"
        Keep the columns that score above this. "auto" keeps those of at least the mean, if
        they are more than chance at a false discovery rate of 5%.
    k : int or float, optional
        Keep this many instead, or this share of them, whatever the margin.
    random_state : int, default=1
    keep : list of names or positions, optional
        Columns to keep in any case.
    task : {"auto", "classification", "regression"}, default="auto"
        With "auto", text and at most ten different whole numbers are classes.
    n_jobs : int, optional
        Threads; all cores by default.

    Attributes
    ----------
    scores_ : ndarray
        One score for each column, in column order.
    ranking_ : ndarray
        All columns, best first.
    p_values_ : ndarray
        How often a noise column would seem as strongly related to the target.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.selection import TreeSelector
    >>> TreeSelector(k=1).fit(*load("vote")).get_feature_names_out().tolist()
    ['physician-fee-freeze']
    """

    def _ranking_model(self, table: Table, rows: np.ndarray, bins: Bins, forest: Bag) -> Bag:
        settings = {"n_estimators": 1, "max_features": None, "min_samples_leaf": 1}
        tree = forest_for(table, random_state=forest.seeds[0], **settings)
        every_row = rows_by_content(table, rows, table.columns, bins)._replace(n_draws=0)
        return tree.bag(table, rows, table.columns, bins, every_row)


def importance_forest(table: Table, rows: np.ndarray, bins: Bins, **settings: Any) -> Bag:
    """A forest whose trees know nothing of the rows that they leave out, however those cluster."""
    if not table.n_classes:  # Breiman's settings for regression
        settings = {"max_features": 1 / 3, "min_samples_leaf": 3} | settings
    codes = clusters(table, rows)
    population = None if codes is None else rows_by_cluster(table, rows, codes)
    return forest_for(table, **settings).bag(table, rows, table.columns, bins, population)


def _out_of_bag_test(table: Table, rows: np.ndarray, forest: Bag) -> np.ndarray:
    codes = clusters(table, rows)
    rises = forest.importances(
        table, rows, (np.arange(len(rows)) if codes is None else codes) % N_BATCHES
    )
    n_batches = rises.shape[1]
    errors = np.sqrt(_SHARED_PAIRS * rises.var(axis=1, ddof=1) / n_batches)
    return above_zero(rises.mean(axis=1), errors, n_batches - 1)
