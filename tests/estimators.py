"""Every estimator of fslab, with each task that it takes."""

import inspect
import pkgutil
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import linear_model
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.feature_selection import SelectPercentile, f_classif, f_regression
from sklearn.pipeline import make_pipeline

from fslab import learners, selection, tuning
from fslab.data.estimator import TableEstimator
from fslab.data.target import CLASSIFICATION, REGRESSION, TASKS
from fslab.learners import NaiveBayes, Ridge
from fslab.selection import CFS, Consistency, Forward, FuzzyRough, RankSelector, Wrapper
from fslab.selection.base import Reducer
from fslab.selection.scores import score_names
from tests.support import random_frame

LEARNER = {CLASSIFICATION: NaiveBayes(), REGRESSION: Ridge()}


def arguments(task):
    """For the estimators that need some, or whose defaults are slow."""
    learner = LEARNER[task]
    wrapper = Wrapper(learner, cv=3, max_repeats=1)
    score = f_classif if task == CLASSIFICATION else f_regression
    return {
        "Encoded": [{"estimator": linear_model.LogisticRegression()}],
        "EncodedRegressor": [{"estimator": linear_model.Ridge()}],
        "EncodedSelector": [{"estimator": SelectPercentile(score, percentile=50)}],
        "AutoSelector": [{"learner": learner, "k": 2, "cv": 2}],
        "Boruta": [{"n_estimators": 10, "max_iter": 20}],
        "GradientBoosting": [{"n_estimators": 20}, {"learning_rate": 0.5}],
        "GradientBoostingRegressor": [{"n_estimators": 20}, {"learning_rate": 0.5}],
        "PermutationSelector": [{"learner": learner, "cv": 3, "k": 2}],
        "RecursiveElimination": [{"learner": learner, "k": 2}],
        "StabilitySelector": [{"n_rounds": 4, "n_halves": 2, "fdr": 0.3}],
        "MinimumCost": [{"learner": NaiveBayes()}],
        "RandomForest": [{"n_estimators": 10}],
        "RandomForestRegressor": [{"n_estimators": 10}],
        "RankSelector": [{"method": name} for name in score_names()],
        "SubsetSelector": [
            {"evaluator": each, "search": Forward()}
            for each in (CFS(), Consistency(), FuzzyRough(), wrapper)
        ],
        "Hybrid": [
            {"filter": RankSelector(k=3), "wrapper": selection.SubsetSelector(wrapper, Forward())}
        ],
        "TunedSelector": [{"selector": RankSelector(), "learner": learner, "n_trials": 3, "cv": 2}],
    }


class Case(NamedTuple):
    """An estimator, and the kind of target that it is given."""

    estimator: Any
    task: str

    def __str__(self):
        settings = vars(self.estimator)
        variant = settings.get("method") or type(settings.get("evaluator", "")).__name__
        return f"{type(self.estimator).__name__}-{variant}-{self.task}".replace("-str-", "-")

    @property
    def selects(self):
        return isinstance(self.estimator, Reducer)

    def new(self, **settings):
        return clone(self.estimator).set_params(**settings)

    def model(self):
        """Something that predicts: the learner, or the selector before a learner."""
        return make_pipeline(self.new(), clone(LEARNER[self.task])) if self.selects else self.new()

    def output(self, model, X):
        return model.predict_proba(X) if self.task == CLASSIFICATION else model.predict(X)

    def frame(self, seed, **settings):
        """A ``random_frame``. For regression, each class becomes numbers around its own mean."""
        X, y = random_frame(seed, **settings)
        if self.task == CLASSIFICATION:
            return X, y
        noise = np.random.default_rng([seed, 1]).normal(scale=0.3, size=len(y))
        return X, pd.Series(pd.factorize(y, sort=True)[0] + noise)


def find_classes():
    for package in (learners, selection, tuning):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for _, found in inspect.getmembers(import_module(module.name), inspect.isclass):
                concrete = not inspect.isabstract(found) and not found.__name__.startswith("_")
                if issubclass(found, TableEstimator) and found is not TableEstimator and concrete:
                    yield found


def find_cases():
    for task in TASKS:
        for cls in CLASSES:
            for estimator in (cls(**each) for each in arguments(task).get(cls.__name__, [{}])):
                if not (is_regressor if task == CLASSIFICATION else is_classifier)(estimator):
                    yield Case(estimator, task)


CLASSES = sorted(set(find_classes()), key=lambda each: each.__name__)
#: The selectors that have no meaning for a numeric target, each with the nearest that has.
NEAREST = {
    "RankSelector-bns-regression": "ig",
    "RankSelector-oner-regression": "ig",
    "RankSelector-relief-regression": "relieff",
    "SubsetSelector-Consistency-regression": "cfs",
    "SubsetSelector-FuzzyRough-regression": "relieff",
}
REFUSED = [case for case in find_cases() if str(case) in NEAREST]
CASES = [case for case in find_cases() if str(case) not in NEAREST]
