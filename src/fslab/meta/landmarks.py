"""Landmarks: how well quick learners do on a sample, with all columns and after selection."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from fslab.data.table import Table
from fslab.evaluation import protocol
from fslab.learners import (
    C45,
    KNN,
    Encoded,
    GradientBoosting,
    NaiveBayes,
    RandomForest,
    RidgeClassifier,
    logistic_regression,
)
from fslab.metrics import Scorer
from fslab.selection import CFS, Forward, RecursiveElimination, SubsetSelector
from fslab.selection.auto.learners import quick_form

#: By the names of their configs.
LEARNERS = {
    "nb": NaiveBayes(),
    "knn": KNN(),
    "c45": C45(),
    "logistic": Encoded(logistic_regression(max_iter=50)),
    "ridge": RidgeClassifier(),
    "svm": Encoded(SVC()),
    "rf": RandomForest(n_estimators=50),
    "gbm": GradientBoosting(),
}
METRICS = ("accuracy", "balanced_accuracy", "roc_auc")
#: CFS picks its own number of columns. "top" keeps the three tenths that a forest uses most.
SELECTORS = {
    "cfs": SubsetSelector(CFS(), Forward(), max_features=50),
    "top": RecursiveElimination(RandomForest(n_estimators=20), k=0.3, step=1.0),
}
#: The learners that are tried after each selector.
TRIED = {"": tuple(LEARNERS), "cfs": tuple(LEARNERS), "top": ("logistic", "ridge", "rf", "gbm")}
#: The seed is far from those of the shipped results.
_FOLDS, _SEED = 5, 100
#: A small table is cross-validated again on other folds, until about this many rows are tested.
_TESTED_ROWS, _MAX_REPEATS = 1000, 3


def landmark(metric: str, learner: str, selector: str = "") -> str:
    """A landmark's name, such as ``nb`` for an accuracy, or ``cfs_nb_roc_auc``."""
    return "_".join(filter(None, (selector, learner, metric * (metric != "accuracy"))))


#: ``cfs_kept`` is the share of the columns that CFS keeps.
NAMES = (
    "cfs_kept",
    *(
        landmark(metric, learner, selector)
        for metric in METRICS
        for selector, learners in TRIED.items()
        for learner in learners
    ),
)


def landmarks(table: Table) -> dict[str, float]:
    """The values of ``NAMES``. AUC is NaN if no fold can rank its rows."""
    n_repeats = min(-(-_TESTED_ROWS // len(table.rows)), _MAX_REPEATS)
    splits = protocol.Splits.cross_validation(table, _FOLDS, n_repeats, _SEED)
    selections = {
        name: protocol.select(table, each, splits, "nested") for name, each in SELECTORS.items()
    }
    n_kept = np.mean([len(each.reduce(table)[1]) for each in selections["cfs"].per_fold])
    scorers = {metric: Scorer.of(metric, table) for metric in METRICS}
    found = {"cfs_kept": float(n_kept / len(table.columns))}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a rough fit will do
        warnings.simplefilter("ignore", UserWarning)  # a sample may have few rows a class
        for name, learner in LEARNERS.items():
            quick = quick_form(learner, table)
            whole = protocol.predict(table, quick, splits)
            for selector in (each for each, learners in TRIED.items() if name in learners):
                chosen = selections.get(selector)
                predicted = protocol.predict(table, quick, splits, chosen, whole)
                for metric, scorer in scorers.items():
                    score = protocol.score(scorer, table, splits, predicted)
                    found[landmark(metric, name, selector)] = score
    return found
