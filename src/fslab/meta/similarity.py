"""How alike tables are."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler

from fslab.meta import design
from fslab.meta.features import SIZES
from fslab.meta.landmarks import LEARNERS

#: A count is outside what has been seen if it is this many times beyond the known range.
_REACH = 2


def nearest(known: pd.DataFrame, features: pd.Series) -> pd.Index:
    """The known tables, from the most similar on."""
    return known.index[np.argsort(_distances(known, features)[-1, :-1], kind="stable")]


def novelties(known: pd.DataFrame, features: pd.Series) -> list[str]:
    """The ways in which a table lies outside what has been seen."""
    found = []
    for name in SIZES:
        value, low, high = features[name], known[name].min(), known[name].max()
        if not low / _REACH <= value <= high * _REACH:
            found.append(f"it has {value:,.0f} {name}, against {low:,.0f} to {high:,.0f}")
    apart = _distances(known, features)[:, :-1]
    np.fill_diagonal(apart, np.inf)
    if apart[-1].min() > apart[:-1].min(axis=1).max():
        found.append("it is further from every known table than any is from another")
    return found


def _distances(known: pd.DataFrame, features: pd.Series) -> np.ndarray:
    """Between all tables, of which the new one is the last, by their standardised traits and by
    which learners lead on them."""
    tables = pd.concat([known, features.to_frame().T.infer_objects()])
    points = np.c_[design.traits(tables), design.learner_leads(tables, list(LEARNERS), "accuracy")]
    points = StandardScaler().fit(points[:-1]).transform(points)
    return cdist(points, points)
