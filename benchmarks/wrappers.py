"""The wrapper's fast paths: for a linear model, and for metrics that need probabilities."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import pandas as pd
from sklearn import linear_model
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.peers import LEARNERS, overlap
from benchmarks.timing import Timed, publish, seconds, timed
from fslab.data import WekaKFold, load
from fslab.learners import Ridge
from fslab.selection import Forward, SubsetSelector, Wrapper

N_COLUMNS, SPEED_UP = 15, 100
#: A wrapper by AUC or log loss may take this many times as long as by accuracy.
SLOWDOWN = 5
BY_METRIC = [
    ("nb", "sonar"),
    ("nb", "adult"),
    ("1-NN", "sonar"),
    ("c45", "sonar"),
    ("ripper", "ionosphere"),
    ("mlp", "diabetes"),
]


def jobs() -> Iterator[tuple[str, Callable[[str], bool]]]:
    """Each job's name, and a function that publishes its row and says if the answers compare."""
    for alpha in (1.0, "auto"):
        name = f"wrapper linear (alpha={alpha}), forward to {N_COLUMNS}: communities-crime"
        yield name, partial(race_linear, alpha)
    for learner, table in BY_METRIC:
        yield f"wrapper {learner} by metric: {table}", partial(race_metrics, learner, table)


@cache
def _crime() -> tuple[pd.DataFrame, pd.Series, dict[str, Any]]:
    """Imputed and standardised, so that scikit-learn's selector can run a bare ``Ridge``."""
    X, y = load("communities-crime")
    prepare = make_pipeline(SimpleImputer(), StandardScaler()).set_output(transform="pandas")
    X = prepare.fit_transform(X)
    return X, y, {"cv": list(WekaKFold(5).split(X, y)), "scoring": "neg_mean_squared_error"}


@cache
def _sequential() -> Timed:
    X, y, settings = _crime()
    selector = SequentialFeatureSelector(
        linear_model.Ridge(1.0), n_features_to_select=N_COLUMNS, n_jobs=-1, **settings
    )
    return timed(partial(selector.fit, X.to_numpy(), y.to_numpy()), warm_up=False)


def race_linear(alpha: float | str, name: str) -> bool:
    X, y, settings = _crime()
    selector = SubsetSelector(Wrapper(Ridge(alpha), **settings), Forward(), k=N_COLUMNS)
    ours, theirs = timed(partial(selector.fit, X, y)), _sequential()
    check = overlap(0.8 if alpha == "auto" else 1)  # "auto" has a penalty for each subset
    answers, comparable = check(*(each.answer.get_support(indices=True) for each in (ours, theirs)))
    ratio = theirs.seconds / ours.seconds
    target = f"{SPEED_UP}x" + " **missed**" * (ratio < SPEED_UP)
    times = [seconds(ours.seconds), seconds(theirs.seconds)]
    publish("linear", [name, *times, f"{ratio:.0f}x", target, answers])
    return comparable


def race_metrics(learner: str, table: str, name: str) -> bool:
    X, y = load(table)
    runs = [
        timed(partial(SubsetSelector(Wrapper(LEARNERS[learner](), scoring=m), Forward()).fit, X, y))
        for m in ("accuracy", "roc_auc", "log_loss")
    ]
    cells = [f"{seconds(run.seconds)}, {run.answer.n_evaluations_:,} subsets" for run in runs]
    ratio = max(run.seconds for run in runs[1:]) / runs[0].seconds
    target = f"{SLOWDOWN}x" + " **missed**" * (ratio > SLOWDOWN)
    publish("metrics", [name, *cells, f"{ratio:.1f}x", target])
    return True
