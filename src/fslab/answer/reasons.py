"""Why each column was dropped."""

from dataclasses import replace
from typing import Any

import numpy as np

from fslab.answer.overlap import ALIKE, Overlap
from fslab.data.sampling import stratified_rows
from fslab.data.table import Table
from fslab.data.target import Target
from fslab.evaluation.assessment import Evaluation
from fslab.learners.ensemble.gradient_boosting import boosting_for
from fslab.selection import PermutationSelector
from fslab.selection.auto.learners import quick_form
from fslab.selection.auto.selector import row_limits
from fslab.selection.scores.information import ig
from fslab.selection.scores.variance import f_test
from fslab.selection.statistics.discoveries import discoveries

KEPT, CONSTANT, COPY = "kept", "constant", "a copy of "
COVERED = "covered by the kept columns, chiefly "
NO_ROOM, TOO_SMALL = "useful, but k leaves no room for it", "real but too small to matter"
NO_SIGNAL = "no sign of any signal"

#: A column whose signal is gone once the kept ones are known is covered if they explain this share.
_SOME_OVERLAP = 0.2
#: The residuals of at most this many classes, the largest, are tested.
_TESTED_CLASSES = 5


def reasons(
    found: Evaluation,
    kept: np.ndarray,
    original: np.ndarray,
    constant: np.ndarray,
    overlap: Overlap,
) -> np.ndarray:
    """A reason for each column. ``original`` has the column that each one copies, or itself."""
    table, names = found.table, found.table.schema.names
    selector: Any = found.selections.final
    adds = discoveries(_residual_p_values(found))
    relates = discoveries(_p_values(table, found.splits.rows, selector.seed_))
    covered = (overlap.by_all >= ALIKE) | (relates & ~adds & (overlap.by_all >= _SOME_OVERLAP))

    # Each line overrules those before it.
    why = np.where(relates | adds, TOO_SMALL, NO_SIGNAL).astype(object)
    for j in np.flatnonzero(covered):
        why[j] = f"{COVERED}{names[kept[overlap.by_each[:, j].argmax()]]}"
    why[selector.choice(selector.n_needed_)[1]] = NO_ROOM
    for j in np.flatnonzero(original != table.columns):
        why[j] = f"{COPY}{names[original[j]]}"
    why[constant], why[kept] = CONSTANT, KEPT
    return why


def _p_values(table: Table, rows: np.ndarray, seed: int) -> np.ndarray:
    """Whether each column has to do with the target: by a trend, in any shape, or with others."""
    sample = stratified_rows(table.target.strata(rows)[rows], row_limits(table, rows)[0], seed)
    table = table.take(rows[sample])
    shuffling = PermutationSelector(
        quick_form(boosting_for(table, random_state=seed), table),
        scoring="accuracy" if table.n_classes else "r2",
        n_repeats=1,
        random_state=seed,
    )
    return _any_of([shuffling.measure(table, table.rows).p_values, ig(table, table.rows).p_values])


def _residual_p_values(found: Evaluation) -> np.ndarray:
    """Whether each column has to do with what the model gets wrong on its test rows."""
    rows, first = np.unique(found.splits.tested, return_index=True)
    table, (values, proba) = found.table.take(rows), found.predictions.pooled()
    if table.n_classes:
        n_present = np.count_nonzero(sizes := table.class_weights(table.rows))
        classes = np.argsort(-sizes, kind="stable")[: np.clip(n_present - 1, 1, _TESTED_CLASSES)]
        pairs = [(table.y == each, proba[first, each]) for each in classes]
    else:
        pairs = [(table.y, values[first])]
    residuals = (Target(_unexplained(*pair)) for pair in pairs)
    return _any_of([f_test(replace(table, target=each), table.rows) for each in residuals])


def _unexplained(actual: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The residuals of a line through the predictions, so that mere caution leaves none."""
    actual, predicted = actual - actual.mean(), predicted - predicted.mean()
    slope = actual @ predicted / (predicted @ predicted or 1)
    return ((actual - max(slope, 0) * predicted) / (actual.std() or 1)).round(2)


def _any_of(p_values: list[Any]) -> np.ndarray:
    """Bonferroni's correction for several tests of each column."""
    return np.fmin(len(p_values) * np.fmin.reduce(p_values), 1)
