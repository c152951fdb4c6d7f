"""A run's out-of-fold predictions, as the table predictions.csv and back."""

from collections.abc import Mapping
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd

from fslab.data.io.writing import inert
from fslab.data.table import Table
from fslab.evaluation.protocol import Predictions, Splits
from fslab.evaluation.winner import Candidate
from fslab.learners.base import Prediction
from fslab.metrics import Scorer, Truth, get_metric

FILE = "predictions.csv"
_PROBABILITY = "p_"


def predictions_table(table: Table, splits: Splits, predictions: Predictions) -> pd.DataFrame:
    """``row`` counts the rows used, from 0. A blank prediction is an unclassified row."""
    rows, (values, proba) = splits.tested, predictions.pooled()
    sizes = [len(fold.test) for fold in splits.folds]
    columns = {"row": rows, "fold": np.repeat(range(len(sizes)), sizes)}
    if table.groups is not None:
        columns["group"] = table.groups[rows]
    for name, each in {"actual": table.y[rows], "predicted": values}.items():
        columns[name] = pd.Categorical.from_codes(each, table.classes) if table.n_classes else each
    for label, shares in zip(table.classes, proba.T, strict=True):
        columns[f"{_PROBABILITY}{label}"] = shares.round(6)
    return pd.DataFrame(columns).sort_values("row", kind="stable")


def read_candidate(text: str, tags: Mapping[str, Any], cost: Any, value: float) -> Candidate:
    """A run as a candidate for the best, from its file, its tags and the value of its metric."""
    frame = pd.read_csv(StringIO(text), dtype={"actual": str, "predicted": str}, na_filter=False)
    frame = frame.sort_values("fold", kind="stable")
    shares = frame.loc[:, frame.columns.str.startswith(_PROBABILITY)]
    labels = shares.columns.str.removeprefix(_PROBABILITY)
    y, values = (
        labels.map(inert).get_indexer(frame[name]) if len(labels) else frame[name].to_numpy(float)
        for name in ("actual", "predicted")
    )
    metric, classes = get_metric(tags["metric"]), labels.to_numpy() if len(labels) else None
    positive = labels.get_loc(tags["positive"]) if "positive" in tags else None
    edges = np.append(0, np.bincount(frame["fold"]).cumsum())
    return Candidate(
        Scorer(metric.name, metric, classes, positive, cost),
        Truth(y, np.ones(len(y)), edges, classes, positive, cost),
        Prediction(values, shares.to_numpy(float)),
        frame.get("group", frame["row"]).to_numpy(),
        metric.value(value),
    )
