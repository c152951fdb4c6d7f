"""What the gradient boosting libraries need to be told, and how they take nominal columns.

None of them is imported here: a booster is known by the module of its class.
"""

from collections.abc import Mapping
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from fslab.data.table import INDEX, Table
from fslab.kernels.threads import thread_count

LIGHTGBM, XGBOOST, CATBOOST, HISTOGRAM = "lightgbm", "xgboost", "catboost", "HistGradientBoosting"

#: The settings that keep a library quiet, repeatable and off the disk, and that of its threads.
#: A setting is listed with its synonyms, and is left alone if the user has set any of them.
_DEFAULTS: dict[str, dict[str, Any]] = {
    LIGHTGBM: {
        "verbose verbosity": -1,
        "deterministic": True,
        "force_col_wise force_row_wise": True,
    },
    CATBOOST: {"silent verbose logging_level": True, "allow_writing_files train_dir": False},
}
_THREADS = {LIGHTGBM: "n_jobs num_threads", XGBOOST: "n_jobs nthread", CATBOOST: "thread_count"}


def library_of(estimator: Any) -> str | None:
    """Which of the boosting libraries an estimator is from, if any."""
    for cls in type(estimator).__mro__:
        package = cls.__module__.partition(".")[0]
        if package in (LIGHTGBM, XGBOOST, CATBOOST):
            return package
        if package == "sklearn" and cls.__name__.startswith(HISTOGRAM):
            return HISTOGRAM
    return None


def unfitted_copy(estimator: Any) -> Any:
    """``clone``, which itself refuses CatBoost with a setting that is a list or a dict."""
    if library_of(estimator) == CATBOOST:
        return type(estimator)(**estimator.get_params())
    return clone(estimator)


class HoldsBooster(BaseEstimator):
    """Lets ``clone`` copy an estimator that may have such a CatBoost among its parameters."""

    def __sklearn_clone__(self) -> Self:
        held = {name: v for name, v in self.get_params(deep=False).items() if library_of(v)}
        without = copy(self).set_params(**dict.fromkeys(held))
        cloned = super(HoldsBooster, without).__sklearn_clone__()
        return cloned.set_params(**{name: unfitted_copy(each) for name, each in held.items()})


def apply_defaults(booster: Any) -> None:
    """Keep a booster quiet and to the threads that are free, unless the user has chosen."""
    library, given = library_of(booster) or "", booster.get_params()
    threads = {_THREADS[library]: thread_count()} if library in _THREADS else {}
    for synonyms, value in (_DEFAULTS.get(library, {}) | threads).items():
        if all(given.get(name) is None for name in synonyms.split()):
            booster.set_params(**{synonyms.split()[0]: value})


def gains_of(estimator: Any) -> np.ndarray | None:
    """A fitted estimator's importances, if any. LightGBM's would by default only count splits."""
    if library_of(estimator) == LIGHTGBM:
        return estimator.booster_.feature_importance("gain")
    return getattr(estimator, "feature_importances_", None)


def takes_categories(estimator: Any) -> bool:
    """All boosters do, but for two of XGBoost's methods."""
    given = estimator.get_params()
    without = given.get("booster") == "gblinear" or given.get("tree_method") == "exact"
    return library_of(estimator) is not None and not without


class Categories(NamedTuple):
    """A frame for a booster: numbers and gaps as they are, and nominal columns as categories.

    Its columns are named by position, since the libraries refuse many characters in a name.
    """

    #: For each nominal column, by position, the codes seen in training. Others count as missing.
    known: Mapping[int, np.ndarray]
    #: Whether a nominal column is given as whole numbers, with -1 for a missing value.
    as_integers: bool

    @classmethod
    def fit(cls, booster: Any, table: Table, rows: np.ndarray, columns: np.ndarray) -> Categories:
        """Find the categories, and tell the booster about them."""
        library, known = library_of(booster), {}
        most = booster.max_bins if library == HISTOGRAM else None
        # A column without values counts as nominal, since histogram boosting cannot bin it.
        blank = np.isnan(table.values[np.ix_(columns, rows)]).all(axis=1)
        for at in np.flatnonzero(blank | (table.n_levels[columns] > 0)).tolist():
            codes = table.values[columns[at], rows]
            counts = np.bincount(codes[~np.isnan(codes)].astype(INDEX), minlength=1)
            commonest = np.argsort(-counts, kind="stable")[: max(1, np.count_nonzero(counts))]
            known[at] = np.sort(commonest[:most])
        settings: dict[str | None, dict[str, Any]] = {
            XGBOOST: {"enable_categorical": True},
            CATBOOST: {"cat_features": list(known)},
            HISTOGRAM: {"categorical_features": "from_dtype"},
        }
        booster.set_params(**settings.get(library, {}))
        return cls(known, library == CATBOOST)

    def transform(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        values = table.values[np.ix_(columns, rows)]
        frame = pd.DataFrame(values.T, columns=[f"x{at}" for at in range(len(columns))])
        for at, known in self.known.items():
            codes = pd.Index(known, float).get_indexer(values[at])
            category = pd.Categorical.from_codes(codes, np.arange(len(known)))
            frame[f"x{at}"] = codes if self.as_integers else category
        return frame
