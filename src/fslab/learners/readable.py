"""Trees and rule sets as people read them: as text, and as a frame of rules."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from fslab.learners.base import Learner


class Rule(NamedTuple):
    """A rule, or the path to a leaf."""

    conditions: tuple[str, ...]  #: such as ``"age <= 30"``; none for a default rule
    label: int  #: the code of the predicted class
    coverage: float  #: the weight of the training rows that it covers
    errors: float  #: the part of that weight in other classes


class ReadableLearner(Learner):
    """A learner whose fitted model ``print`` shows in full."""

    @abstractmethod
    def _rules(self) -> Iterable[Rule]:
        """The rules in the order in which they apply, or the leaves from left to right."""

    @property
    def rules_(self) -> pd.DataFrame:
        """One row a rule or leaf: conditions, their number, prediction, coverage and errors."""
        rows = [
            (_premise(rule), len(rule.conditions), self.declared_classes_[rule.label], *rule[2:])
            for rule in self._fitted_rules()
        ]
        return pd.DataFrame(
            rows, columns=["rule", "conditions", "prediction", "coverage", "errors"]
        )

    def to_text(self) -> str:
        """The model, with each rule's coverage and errors in brackets."""
        return "\n".join(
            f"{_premise(rule)}: {self._outcome(rule)}" for rule in self._fitted_rules()
        )

    def __str__(self) -> str:
        return self.to_text() if hasattr(self, "model_") else repr(self)

    def _fitted_rules(self) -> Iterable[Rule]:
        check_is_fitted(self)
        return [rule_for((), self.class_weights_)] if self.model_ is None else self._rules()

    def _outcome(self, rule: Rule) -> str:
        counts = f"{round(rule.coverage, 2):.10g}/{round(rule.errors, 2):.10g}"
        return f"{self.declared_classes_[rule.label]} ({counts})"


def rule_for(conditions: tuple[str, ...], class_weights: np.ndarray) -> Rule:
    """The rule that predicts the majority of the rows that it covers."""
    label, coverage = int(class_weights.argmax()), float(class_weights.sum())
    return Rule(conditions, label, coverage, coverage - float(class_weights[label]))


def _premise(rule: Rule) -> str:
    return " and ".join(rule.conditions) or "otherwise"
