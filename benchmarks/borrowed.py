"""The methods that scikit-learn computes for fslab, beside the same estimators called directly."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import SelectFromModel, SelectKBest, mutual_info_classif
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.scale import fit
from benchmarks.timing import publish, seconds, timed
from fslab.data.synthetic import make_dataset
from fslab.learners import Encoded, logistic_regression
from fslab.learners.encoded import as_learner
from fslab.learners.logistic import l1_logistic_regression
from fslab.selection import LassoSelector, as_selector
from fslab.selection.embedded import LEVEL

#: fslab may take this many times as long.
SLOWDOWN = 1.1
SHAPES = (5_000, 50), (200, 2_000)


def pairs(n_rows: int) -> Iterator[tuple[str, Any, Any]]:
    """Each method's name, as fslab runs it, and with scikit-learn's own imputing and scaling."""
    prepared = partial(make_pipeline, SimpleImputer(), StandardScaler())
    for name, learner in {"logistic": logistic_regression(max_iter=1000), "svm": SVC()}.items():
        yield name, Encoded(learner), prepared(clone(learner))
    penalty = -ndtri(LEVEL / 2) * np.sqrt(n_rows / 4)  # fslab's, for two classes of equal size
    yield (
        "lasso",
        LassoSelector(),
        prepared(SelectFromModel(l1_logistic_regression(1 / penalty, 1))),
    )
    boosting = HistGradientBoostingClassifier(max_iter=20)
    yield "your own learner (histogram boosting)", as_learner(boosting), boosting
    best = SelectKBest(partial(mutual_info_classif, random_state=1))
    yield "your own selector (mutual information)", as_selector(best), clone(best)


def race(n_rows: int, n_columns: int, ours: Any, theirs: Any, name: str) -> bool:
    made = make_dataset("linear", n_rows, 5, 3, n_columns - 8)
    times = [timed(partial(fit, each, made.X, made.y), budget=1).seconds for each in (ours, theirs)]
    ratio = times[0] / times[1]
    target = f"{SLOWDOWN}x" + " **missed**" * (ratio > SLOWDOWN)
    publish("borrowed", [name, *map(seconds, times), f"{ratio:.2f}x", target])
    return True


def jobs() -> Iterator[tuple[str, Callable[[str], bool]]]:
    """Each job's name, and a function that publishes its row."""
    for n_rows, n_columns in SHAPES:
        for method, ours, theirs in pairs(n_rows):
            name = f"{method} beside scikit-learn: {n_rows:,} × {n_columns:,}"
            yield name, partial(race, n_rows, n_columns, ours, theirs)
