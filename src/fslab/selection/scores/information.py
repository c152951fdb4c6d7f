"""Scores of a discretised column's contingency table with the class."""

import numpy as np

from fslab.data.discretize import discretize
from fslab.data.table import Table
from fslab.selection.scores.base import Scores
from fslab.selection.statistics.association import associate


def ig(table: Table, rows: np.ndarray) -> Scores:
    """Information gain: the mutual information with the class, in bits."""
    found = associate(discretize(table, rows))
    return Scores(found.gain, found.above_chance)


def gr(table: Table, rows: np.ndarray) -> Scores:
    """Gain ratio: information gain over the column's own entropy."""
    found = associate(discretize(table, rows))
    return Scores(found.ratio, found.above_chance)


def su(table: Table, rows: np.ndarray) -> Scores:
    """Symmetrical uncertainty: information gain over the mean entropy of column and class."""
    found = associate(discretize(table, rows))
    return Scores(found.uncertainty, found.above_chance)


def chi2(table: Table, rows: np.ndarray) -> Scores:
    """Pearson's chi-squared statistic, without Yates' correction."""
    found = associate(discretize(table, rows))
    return Scores(found.chi2, found.above_chance)


SCORES = (ig, gr, su, chi2)
