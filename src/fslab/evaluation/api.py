"""``fslab.evaluate``, and the reading of arguments that ``fslab.select`` shares with it."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from fslab.data.frames import as_frame, is_frame
from fslab.data.grouping import find_groups
from fslab.data.io.sources import is_weka_reference
from fslab.data.io.summary import listing
from fslab.data.table import INDEX, Table
from fslab.errors import require
from fslab.evaluation.assessment import Evaluation, assess, scorer_for
from fslab.evaluation.protocol import Splits
from fslab.evaluation.significance import TOLERANCE
from fslab.kernels.threads import serial_blas, using_threads
from fslab.metrics import Cost, Scoring
from fslab.selection import as_selector
from fslab.selection.base import Reducer
from fslab.selection.inputs import encode, misleading_columns
from fslab.selection.parts import named_columns, renumbered


def evaluate(
    selector: Any,
    learner: Any,
    X: Any,
    y: Any,
    *,
    metric: Scoring = "auto",
    cv: int | str = 10,
    repeats: int = 1,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    tolerance: float = TOLERANCE,
    positive: Any = None,
    cost: Cost | None = None,
    random_state: int = 1,
    n_jobs: int | None = None,
) -> Evaluation:
    """Measure what a selector gains over all features, by nested cross-validation.

    This is what ``fslab run`` measures, with the same folds. As in a file, row ids are set aside,
    and a subject's rows or copies of a row stay in one fold.

    Parameters
    ----------
    selector : estimator
        Any selector of fslab's or of scikit-learn's.
    learner : classifier, regressor or None
        None takes the learner that an ``AutoSelector`` chooses.
    X : frame or array
    y : array-like
    metric : str or callable, default="auto"
        "auto" is accuracy, AUC if the classes are imbalanced, and R² for numbers.
    cv : int or "auto", default=10
        The number of folds. "auto" takes 5 on a large table, and a sample of a very tall one.
    repeats : int, default=1
    groups : array-like or False, optional
        Rows with one label stay in one fold. False stops the search for groups.
    times : array-like, optional
        Each row's time. Models are then tested only on later rows.
    sample_weight : array-like, optional
    tolerance : float, default=0.01
        The loss that still counts as "as good". Of an error, it is that share of it.
    positive : label, optional
        The class that is scored. By default 1 or True, or else the rarer of two.
    cost : dict, optional
        ``{actual: {predicted: cost}}``, for the metric "cost".
    random_state : int, default=1
        Seeds the folds.
    n_jobs : int, optional
        Threads; all cores by default.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import fslab
    >>> from fslab.data import load
    >>> from fslab.learners import NaiveBayes
    >>> from fslab.selection import RankSelector
    >>> result = fslab.evaluate(RankSelector(k=1), NaiveBayes(), *load("vote"))
    >>> result.features, round(result.score, 3), round(result.baseline, 3)
    (['physician-fee-freeze'], 0.956, 0.901)
    """
    table, selector, _ = read_arguments(selector, learner, X, y, sample_weight, groups, times)
    splits = Splits.cross_validation(table, cv, repeats, random_state)
    scorer = scorer_for(table, splits, metric, positive, cost)
    with using_threads(n_jobs), serial_blas():
        return assess(table, selector, learner, splits, scorer, tolerance)


class Arguments(NamedTuple):
    """The user's data as a file would have been read."""

    table: Table
    selector: Reducer  #: a copy, whose arguments name the same columns in that table
    set_aside: dict[str, str]


def read_arguments(
    selector: Any, learner: Any, X: Any, y: Any, sample_weight: Any, groups: Any, times: Any
) -> Arguments:
    """Encode the data, drop rows of no weight, set ids aside and find groups."""
    selector = clone(as_selector(selector))
    selector._check_params()
    given = None if groups is False else groups
    table, rows = encode(selector, X, y, sample_weight, given, times, learner)
    aside = misleading_columns(selector, table, rows) if is_frame(X) else {}
    frame = as_frame(X).set_axis(table.columns if not is_frame(X) else table.schema.names, axis=1)
    if len(rows) < len(table.rows):
        table, frame = table.take(rows), frame.iloc[rows]
    if groups is None and times is None and frame.columns.is_unique:
        table, subject = _with_groups(table, frame, frame.columns.delete(list(aside)))
        if subject is not None and subject not in named_columns(selector, table.schema, "keep"):
            aside.setdefault(subject, "the group")
    aside = aside if is_frame(X) else {}  # an array's columns are known only by position
    reasons = {str(table.schema.names[j]): why for j, why in aside.items()}
    if reasons:
        listed = listing([f"{name!r} ({why})" for name, why in reasons.items()])
        require(len(aside) < len(table.columns), f"No column is left. Set aside: {listed}.")
        logging.getLogger("fslab").info(f"Set aside: {listed}.")
    columns = np.delete(table.columns, list(aside))
    return Arguments(table.select(columns), renumbered(selector, table.schema, columns), reasons)


def _with_groups(table: Table, frame: pd.DataFrame, features: pd.Index) -> tuple[Table, int | None]:
    """The table with the groups that are found in it, and the column that names them."""
    found = find_groups(frame, features, table.target) if len(features) else None
    if not found or is_weka_reference(frame, table.y):
        return table, None
    subject = None if found.subject is None else frame.columns.get_loc(found.subject)
    return replace(table, groups=found.codes.astype(INDEX)), subject
