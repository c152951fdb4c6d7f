"""What the models know of each table and plan, as arrays of shape (tables, plans, terms).

A plan is its method and its learner, so what is learned of either carries over to other plans.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from fslab.meta.features import SIZES, STATISTICS
from fslab.meta.landmarks import LEARNERS, METRICS, SELECTORS, landmark
from fslab.meta.plan import Plan

#: The landmarks that stand in for learners without their own.
_KIN = {"auto": "gbm", "linear": "logistic", "part": "c45"}
#: The metrics by which the landmarks' selectors are judged.
_FOR_SELECTION = ("accuracy", "roc_auc")


def stabilised(scores: np.ndarray) -> np.ndarray:
    """The arcsine transform, under which a score is as noisy near 1 as it is near a half."""
    return np.arcsin(np.sqrt(np.clip(scores, 0, 1)))


def restored(angles: np.ndarray) -> np.ndarray:
    """The inverse of `stabilised`. No score exceeds 1."""
    return np.sin(np.clip(angles, 0, np.pi / 2)) ** 2


def learner_landmarks(tables: pd.DataFrame, learners: Sequence[str], metric: str) -> np.ndarray:
    """Stabilised, of shape (tables, learners). One that is unknown is the table's median."""
    typical = _read(tables, list(LEARNERS), metric).median(axis=1)
    typical = typical.fillna(_read(tables, list(LEARNERS), "accuracy").median(axis=1))
    return _filled(_read(tables, learners, metric), typical)


def learner_leads(tables: pd.DataFrame, learners: Sequence[str], metric: str) -> np.ndarray:
    """The same, less the table's median: its difficulty says little about plans."""
    every = learner_landmarks(tables, list(LEARNERS), metric)
    return learner_landmarks(tables, learners, metric) - np.median(every, axis=1, keepdims=True)


def landmark_terms(tables: pd.DataFrame, plans: Sequence[Plan]) -> np.ndarray:
    """The lead of each plan's learner, and what the landmarks' selectors gain.

    Their gains, for that learner and for all, have a slope for all methods and one for each.
    """
    learners, selects = [each.learner for each in plans], [[each.selects] for each in plans]
    methods = pd.get_dummies([each.method for each in plans]).to_numpy(float)
    slopes = np.c_[np.ones(len(plans)), methods / 2] * selects
    terms = [learner_leads(tables, learners, metric)[..., None] for metric in METRICS]
    for metric, selector in product(_FOR_SELECTION, SELECTORS):
        every, own = (
            _read(tables, each, metric, selector) - _read(tables, each, metric)
            for each in (list(LEARNERS), learners)
        )
        mean = every.mean(axis=1).fillna(0)
        terms += [_filled(own, mean)[..., None] * slopes, mean.to_numpy()[:, None, None] * slopes]
    return np.dstack(terms)


def _read(
    tables: pd.DataFrame, learners: Sequence[str], metric: str, selector: str = ""
) -> pd.DataFrame:
    columns = [landmark(metric, _KIN.get(each, each), selector) for each in learners]
    return pd.DataFrame(stabilised(tables.reindex(columns=columns).to_numpy(float)))


def _filled(values: pd.DataFrame, by_row: pd.Series) -> np.ndarray:
    return np.where(values.isna(), by_row.to_numpy()[:, None], values)


def traits(tables: pd.DataFrame) -> np.ndarray:
    """What describes a table, of shape (tables, traits). Counts are logarithms."""
    others = tables[[*STATISTICS, "majority", "rf"]].to_numpy(float)
    return np.c_[np.log(tables[list(SIZES)].to_numpy(float)), others, cfs_share(tables)]


def cfs_share(tables: pd.DataFrame) -> np.ndarray:
    """The share of the columns that CFS keeps; in a base of format 1, that of relevant ones."""
    return tables["cfs_kept"].fillna(1 - tables["irrelevance"]).to_numpy(float)


def by_part(values: np.ndarray, plans: Sequence[Plan]) -> np.ndarray:
    """The tables' values, of shape (tables, terms), once for each method and each learner."""
    parts = pd.DataFrame([(each.method, each.model) for each in plans], columns=["by", "with"])
    terms = np.einsum("tv,pg->tpvg", values, pd.get_dummies(parts).to_numpy(float))
    return terms.reshape(len(values), len(plans), -1)


def by_plan(n_tables: int, n_plans: int) -> np.ndarray:
    """An indicator of each plan."""
    return np.broadcast_to(np.eye(n_plans), (n_tables, n_plans, n_plans))
