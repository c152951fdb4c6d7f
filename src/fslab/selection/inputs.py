"""From the arguments of a selector's ``fit`` to a table, read as a file would be."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import get_tags

from fslab.data.frames import as_frame
from fslab.data.io.screening import screen
from fslab.data.table import Table
from fslab.data.target import CLASSIFICATION, REGRESSION, Target, infer_task, require_labels
from fslab.errors import InputError
from fslab.selection.parts import (
    feature_groups,
    named_columns,
    parts,
    require_weighted,
    standard_parts,
    task_of_learner,
)


def encode(
    selector: Any, X: Any, y: Any, sample_weight: Any, groups: Any, times: Any, learner: Any = None
) -> tuple[Table, np.ndarray]:
    """The table to fit a selector on, and its rows of positive weight."""
    supervised = get_tags(selector).target_tags.required
    if supervised:
        table = Table.encode(X, y, sample_weight, groups, times, task=_task(selector, learner, y))
    else:
        table = Table.encode(X, np.zeros(len(as_frame(X))), sample_weight, groups, times)
    rows = table.rows[table.weights > 0]
    if supervised and np.ptp(table.y[rows]) == 0:
        held = "one sample" if len(rows) == 1 else "one class" if table.n_classes else "one value"
        raise InputError(f"Selection needs a target that varies, but y has {held}.")
    if sample_weight is None:
        return table, rows
    return replace(table, weights=_as_counts(selector, table.weights)), rows


def _task(selector: Any, learner: Any, y: Any) -> str:
    """The task that was asked for. Failing that, whole numbers are what a learner predicts."""
    if stated := [part.task for part in standard_parts(selector) if part.task != "auto"]:
        return stated[0]
    users = learner, *parts(selector)
    implied = (task_of_learner(each) or getattr(each, "implied_task", None) for each in users)
    wanted, inferred = next(filter(None, implied), None), infer_task(y)
    if wanted in (None, inferred):
        return inferred
    labels = np.asarray(Target.encode(y, CLASSIFICATION).classes)
    if wanted == REGRESSION:
        categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        return REGRESSION if labels.dtype.kind in "iuf" and not categorical else inferred
    if (labels != labels.round()).any():
        return inferred
    require_labels(y)
    return CLASSIFICATION


def _as_counts(selector: Any, weights: np.ndarray) -> np.ndarray:
    """Tests against chance need a number of rows. Whole weights count rows; others are relative,
    and are scaled to sum to Kish's effective sample size."""
    if np.ptp(weights[weights > 0]) > 0:
        require_weighted(selector)
    if (weights == weights.round()).all():
        return weights
    weights = weights / weights.max()
    return weights * (weights.sum() / (weights @ weights))


def misleading_columns(selector: Any, table: Table, rows: np.ndarray) -> dict[int, str]:
    """The columns that would be set aside in a file, such as row ids, each with its reason.

    A column that the selector's arguments name is never among them.
    """
    schema = table.schema
    names = pd.Index(schema.names if schema.named else schema.labels, dtype=object)
    free = ~names.duplicated(keep=False)
    free[named_columns(selector, schema, "keep", "start")] = False
    free[[j for group in feature_groups(selector, schema) for j in group]] = False
    # Decoding is slow for a wide table, and a nominal column whose values repeat is never one.
    nominal = np.flatnonzero(free & (table.n_levels > 0))
    n_known = np.isfinite(table.values[nominal]).sum(axis=1)
    nominal = nominal[2 * table.n_levels[nominal] > np.minimum(n_known, len(rows))]
    numeric = np.flatnonzero(free & (table.n_levels == 0))
    values = table.values if len(numeric) == len(names) else table.values[numeric]
    values = values if len(rows) == len(table.rows) else values[:, rows]
    frame = pd.DataFrame(values.T, columns=names[numeric], copy=False)
    if len(nominal):
        frame = frame.join(table.decode(rows, nominal).set_axis(names[nominal], axis=1))
    return dict(sorted((names.get_loc(name), why) for name, why in screen(frame).items()))
