"""Scores of a discretised column's contingency table with the class."""

import numpy as np

from fslab.data.discretize import discretize
from fslab.data.table import Table
from fslab.selection.scores.base import Scores
from fslab.selection.statistics.association import associate, p_values


def ig(table: Table, rows: np.ndarray) -> Scores:
    """Information gain: the mutual information with the class, in bits."""
    return _scores("gain", table, rows)


def gr(table: Table, rows: np.ndarray) -> Scores:
    """Gain ratio: information gain over the column's own entropy."""
    return _scores("ratio", table, rows)


def su(table: Table, rows: np.ndarray) -> Scores:
    """Symmetrical uncertainty: information gain over the mean entropy of column and class."""
    return _scores("uncertainty", table, rows)


def chi2(table: Table, rows: np.ndarray) -> Scores:
    """Pearson's chi-squared statistic, without Yates' correction."""
    return _scores("chi2", table, rows)


def _scores(measure: str, table: Table, rows: np.ndarray) -> Scores:
    binned = discretize(table, rows)
    found = associate(binned)
    return Scores.tested(getattr(found, measure), p_values(table, rows, binned, found))


SCORES = (ig, gr, su, chi2)
