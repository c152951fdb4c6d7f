"""The RIPPER classifier."""

from collections.abc import Iterator
from itertools import pairwise
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd

from fslab.data.subsets import Subsets
from fslab.data.table import INDEX, Table
from fslab.errors import require, require_count
from fslab.kernels.interrupts import uninterrupted
from fslab.kernels.java_random import as_seed
from fslab.learners.base import WeightedLearner
from fslab.learners.prediction import Prediction, SubsetPredictor, compacted
from fslab.learners.readable import ReadableLearner, Rule, rule_for
from fslab.learners.ripper.conditions import Scratch
from fslab.learners.ripper.covering import Settings
from fslab.learners.ripper.rule_list import (
    RuleList,
    fit_rule_list,
    predict_subsets,
    rule_votes,
)
from fslab.learners.ripper.sample import AT_LEAST, AT_MOST, CODE, EQUALS, Sample, encode

_SYMBOLS = {EQUALS: "=", AT_MOST: "<=", AT_LEAST: ">="}


class RIPPER(ReadableLearner, WeightedLearner):
    """Cohen's rule learner, with the defaults of Weka's JRip.

    Classes are learned from the rarest up, and the commonest is the default. Each rule is grown on
    some rows and pruned on the others, and rules are added while the description length allows.
    A missing value fails every condition. The probabilities are the class frequencies of the
    first rule that applies.

    Parameters
    ----------
    n_folds : int, default=3
        One row in this many is held out to prune each rule. A group of rows stays on one side.
    min_weight : float, default=2
        The least weight of its own class that a growing rule must cover.
    n_optimizations : int, default=2
        Passes in which each rule competes with a revision and a replacement.
    random_state : int, RandomState or None, default=1
        Decides which rows are held out.
    max_rows : int or None, default=200_000
        Learn from a stratified sample of this size. Time grows with rows times rules, and noise
        gives a taller table ever more rules.

    Attributes
    ----------
    rules_ : DataFrame
        The rules in the order in which they apply. ``print`` shows them as text.

    References
    ----------
    W. W. Cohen, "Fast effective rule induction", ICML 1995.

    Examples
    --------
    >>> from fslab.data import load
    >>> from fslab.learners import RIPPER
    >>> print(RIPPER().fit(*load("iris")))
    petalwidth >= 1.7: Iris-virginica (48/2)
    petallength >= 5: Iris-virginica (5/1)
    petallength >= 3: Iris-versicolor (47/0)
    otherwise: Iris-setosa (50/0)
    """

    nearest = "rf"

    def __init__(
        self,
        n_folds: int = 3,
        min_weight: float = 2,
        n_optimizations: int = 2,
        random_state: Any = 1,
        max_rows: int | None = 200_000,
    ) -> None:
        self.n_folds = n_folds
        self.min_weight = min_weight
        self.n_optimizations = n_optimizations
        self.random_state = random_state
        self.max_rows = max_rows

    def _check_params(self) -> None:
        require_count("n_folds", self.n_folds, 2)
        require_count("n_optimizations", self.n_optimizations, 0)
        require(
            isinstance(self.min_weight, Real) and self.min_weight >= 0,
            f"min_weight must be a number of at least 0, not {self.min_weight!r}.",
        )

    @property
    def _rule_list(self) -> RuleList:
        return cast(RuleList, self.model_)

    def _settings(self) -> Settings:
        seed = as_seed(self.random_state)
        return Settings(int(self.n_folds), float(self.min_weight), int(self.n_optimizations), seed)

    def _learn(self, table: Table, rows: np.ndarray, columns: np.ndarray) -> RuleList:
        rows = self._at_most(self.max_rows, table, rows[table.weights[rows] > 0])
        sample, chosen = sample_of(table, rows, columns), np.arange(len(columns), dtype=INDEX)
        source = (table.values, rows, columns, table.n_classes)
        with uninterrupted():
            return fit_rule_list(*source, sample, chosen, self._settings(), Scratch.of(sample))

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return rule_votes(self._rule_list, self.class_weights_, table.values, rows)

    def subset_predictor(
        self, table: Table, train: np.ndarray, test: np.ndarray
    ) -> SubsetPredictor:
        """Code the columns of a batch once, and fit all its subsets in one kernel."""
        self._check_params()
        priors, settings = table.class_weights(train), self._settings()
        train = self._at_most(self.max_rows, table, train[table.weights[train] > 0])

        def predict(subsets: Subsets, out: Prediction) -> None:
            used, within = compacted(subsets)
            sample = sample_of(table, train, used)
            source, scratch = (table.values, train, used, table.n_classes), Scratch.of(sample)
            predict_subsets(*source, sample, within, settings, scratch, test, priors, out)

        return predict

    def _rules(self) -> Iterator[Rule]:
        majority = int(self.class_weights_.argmax())
        spans = pairwise(self._rule_list.edges.tolist())
        for span, weights in zip(spans, self._rule_list.class_weights, strict=True):
            rule = rule_for(self._conditions(slice(*span)), weights)
            yield rule if weights.any() else rule._replace(label=majority)

    def _conditions(self, span: slice) -> tuple[str, ...]:
        """A rule's conditions as text. A later bound on a column replaces the looser one."""
        model, texts = self._rule_list, {}
        parts = (model.columns[span], model.operators[span], model.operands[span])
        for j, operator, operand in zip(*parts, strict=True):
            shown = (
                self.schema_.levels[j][int(operand)] if operator == EQUALS else f"{operand:.10g}"
            )
            texts[j, operator] = f"{self.schema_.names[j]} {_SYMBOLS[operator]} {shown}"
        return tuple(texts.values())


def sample_of(table: Table, rows: np.ndarray, columns: np.ndarray) -> Sample:
    """Code some rows and columns of a table."""
    sizes = table.class_weights(rows)
    turns = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)][::-1].copy()
    units = np.arange(len(rows))
    if table.groups is not None:
        groups = pd.factorize(table.groups[rows])[0]
        units = groups if groups.any() else units  # a lone group could not be pruned at all
    codes, n_codes = encode(table.arrays, rows, columns)
    nominal, y = table.n_levels[columns] > 0, table.y[rows].astype(CODE)
    return Sample(codes, n_codes, nominal, y, table.weights[rows], units.astype(CODE), turns)
