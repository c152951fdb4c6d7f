"""What a plan will keep and how long it will take, as power laws in a table's size."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from fslab.meta import design
from fslab.meta.features import SIZES
from fslab.meta.plan import Plan

#: These learners compare all pairs of rows, which the times on small tables hardly show.
_QUADRATIC = ("knn", "svm")
#: Shorter times are mostly overhead.
_LEAST_SECONDS = 1e-3


def expected_shares(
    known: pd.DataFrame, plans: Sequence[Plan], shares: np.ndarray, tables: pd.DataFrame
) -> np.ndarray:
    """The share of each table's columns that each plan keeps, given those on known tables."""

    def sizes(of: pd.DataFrame) -> np.ndarray:
        counts = np.c_[np.ones(len(of)), 1 - of["irrelevance"], design.cfs_share(of)]
        return np.c_[np.log1p(counts * of[["attributes"]].to_numpy()), np.log(of["rows"])]

    widths = known[["attributes"]].to_numpy()
    logs = np.log(np.maximum(shares, 0.5 / widths))  # a plan may keep nothing
    found = np.exp(_power_law(sizes(known), plans, logs, sizes(tables))).clip(max=1)
    return np.where([each.selects for each in plans], found, 1)


def expected_seconds(
    known: pd.DataFrame, plans: Sequence[Plan], seconds: np.ndarray, tables: pd.DataFrame
) -> np.ndarray:
    """The time of one fold. A plan that has never been timed is taken to be the slowest."""
    seen, sizes = (np.log(each[list(SIZES)].to_numpy(float)) for each in (known, tables))
    logs = np.log(seconds.clip(_LEAST_SECONDS))
    found, timed = _power_law(seen, plans, logs, sizes), ~np.isnan(logs)
    # Beyond the largest table that a plan has seen, its time grows at least linearly.
    powers = np.ones((len(SIZES), len(plans)))
    powers[SIZES.index("rows")] += [each.learner in _QUADRATIC for each in plans]
    work = np.where(timed, seen @ powers, -np.inf)
    largest = work.argmax(axis=0), np.arange(len(plans))
    growth = sizes @ powers - work[largest]
    found = np.fmax(found, np.where(growth > 0, logs[largest] + growth, np.nan))
    return np.exp(np.where(timed.any(axis=0), found, found.max(axis=1, keepdims=True)))


def _power_law(
    known: np.ndarray, plans: Sequence[Plan], logs: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """Regress on the logarithms of sizes, with slopes for each method and each learner."""

    def terms(sizes: np.ndarray) -> np.ndarray:
        centred = np.c_[np.ones(len(sizes)), sizes - known.mean(axis=0)]
        return np.dstack([design.by_part(centred, plans), design.by_plan(len(sizes), len(plans))])

    if not (tried := ~np.isnan(logs)).any():
        return np.full((len(new), len(plans)), np.nan)
    law = Ridge(alpha=0.1).fit(terms(known)[tried], logs[tried])
    return terms(new) @ law.coef_ + law.intercept_
