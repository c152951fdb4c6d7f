"""The learners that are tried when the user names none, and the quick form of boosting."""

from typing import Any

from fslab.data.table import Table
from fslab.data.target import REGRESSION
from fslab.learners.base import BaseLearner
from fslab.learners.encoded import as_learner
from fslab.learners.ensemble.gradient_boosting import GradientBoosting, GradientBoostingRegressor
from fslab.learners.ridge.classifier import RidgeClassifier
from fslab.learners.ridge.estimator import Ridge

#: Comparing subsets takes hundreds of fits, so these take fewer and longer steps than the model.
_ROUNDS, _LEARNING_RATE, _BINS = 50, 0.2, 63
#: Each class has its own tree in every round, so many classes get fewer rounds.
_MAX_TREES, _MIN_ROUNDS = 150, 12


def candidates(learner: Any, task: str, seed: int) -> list[BaseLearner]:
    """The user's learner, or else boosting and a penalised linear model."""
    if learner is not None:
        return [as_learner(learner)]
    if task == REGRESSION:
        return [GradientBoostingRegressor(random_state=seed), Ridge()]
    return [GradientBoosting(random_state=seed), RidgeClassifier(random_state=seed)]


def quick_form(learner: BaseLearner, table: Table) -> BaseLearner:
    """A copy that stands in for the learner in a search. Only early stopping is replaced."""
    copy = as_learner(learner)
    if (
        isinstance(copy, GradientBoosting | GradientBoostingRegressor)
        and copy.n_estimators == "auto"
    ):
        n_rounds = max(min(_ROUNDS, _MAX_TREES // max(table.n_classes, 1)), _MIN_ROUNDS)
        rate = _LEARNING_RATE * (_ROUNDS / n_rounds) ** 0.5
        copy.set_params(n_estimators=n_rounds, learning_rate=rate, max_bins=_BINS)
    return copy
