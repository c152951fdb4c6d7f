"""Shilbayeh and Vadera's meta-learner: C4.5 predicts a plan's band of accuracy or of cost."""

import json
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from fslab.data.table import Table
from fslab.evaluation import protocol
from fslab.learners import C45, ZeroR
from fslab.meta.features import PAPER
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan

LEARNERS = ("c45", "nb", "oner", "part", "zeror", "mlp")
#: The paper's Table V: each set-up's approach, by its method.
APPROACHES = {
    "all features": "none",
    "wrapper(train)+forward": "wrapper",
    "wrapper(train)+best_first": "wrapper",
    "ig+ranker": "filter",
    "cfs+ranker": "filter",
    "gr+ranker": "filter",
}
#: The widths of the bands in its Table VI, on a scale of 100.
BANDS = {"accuracy": 5, "cost": 10}
#: How the file of `files` begins.
MARKS = {"meta.json": r'\A\{\s*("regret"|"accuracy_bands"|\})'}
_FOLDS, _SEED = 10, 1


class MetaLearner(NamedTuple):
    """A tree on all examples, and the share of bands that are predicted exactly."""

    tree: C45
    n_examples: int
    row_wise: float  #: as in the paper: a table's other rows are among the training rows
    held_out: float  #: leaving out one family of tables at a time
    majority: float  #: the commonest band of the other families


def meta_learner(base: KnowledgeBase, measure: str) -> MetaLearner | None:
    """Learn the bands of "accuracy" or "cost", if two families have the paper's plans."""
    results = base.results[[_is_papers(plan) for plan in base.results["plan"]]]
    # One example a table and plan: a second seed would put a twin of each in the training rows.
    rows = results.dropna(subset=measure).drop_duplicates(["table", "plan"])
    rows = rows.join(base.tables, on="table")
    if rows["family"].nunique() < 2:
        return None
    plans = [(APPROACHES[each.method], *each[:3]) for each in rows["plan"]]
    X = rows[list(PAPER)].reset_index(drop=True)
    X[["approach", "evaluator", "search", "learner"]] = pd.DataFrame(plans).astype("category")
    # Cost is taken as a share of its worst, which is the number of classes.
    percent = 100 * rows[measure] / (rows["classes"] if measure == "cost" else 1)
    width = BANDS[measure]
    low = (percent.round(6) // width).clip(upper=100 // width - 1).astype(int) * width
    table = Table.encode(X, [f"{each}-{each + width}" for each in low])
    families, names = pd.factorize(rows["family"])
    grouped = replace(table, groups=families)
    return MetaLearner(
        C45().fit_table(table, table.rows, table.columns),
        len(rows),
        _accuracy(C45(), table, _FOLDS),
        _accuracy(C45(), grouped, len(names)),
        _accuracy(ZeroR(), grouped, len(names)),
    )


def meta_learners(base: KnowledgeBase) -> dict[str, MetaLearner]:
    """One for each measure that has enough examples."""
    return {measure: found for measure in BANDS if (found := meta_learner(base, measure))}


def files(base: KnowledgeBase) -> dict[str, bytes]:
    """The meta-learners' accuracies, as DVC's metrics. The same results give the same bytes."""
    names = "row_wise", "held_out", "majority"
    metrics = {
        f"{measure}_bands": {name: round(getattr(learner, name), 4) for name in names}
        for measure, learner in meta_learners(base).items()
    }
    return {"meta.json": (json.dumps(metrics, indent=1) + "\n").encode()}


def _is_papers(plan: Plan) -> bool:
    return plan.method in APPROACHES and plan.model in LEARNERS


def _accuracy(learner: C45 | ZeroR, table: Table, n_folds: int) -> float:
    splits = protocol.Splits.cross_validation(table, n_folds, 1, _SEED)
    labels = protocol.predict(table, learner, splits).pooled().values
    return float(np.mean(labels == table.y[splits.tested]))
