"""What tree learners share: predicting with a flat tree, and showing it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fslab.data.table import Table
from fslab.learners.base import WeightedLearner
from fslab.learners.readable import ReadableLearner, Rule, rule_for
from fslab.learners.trees.tree import LEAF, NONE, Tree, tree_votes

#: Values without training rows are named if there are no more than this, and else counted.
_MOST_NAMED = 10


class TreeLearner(ReadableLearner, WeightedLearner):
    """A learner whose model is a ``Tree``. A subclass writes ``_learn``."""

    model_: Any
    nearest = "rf"

    @property
    def _tree(self) -> Tree:
        return self.model_

    def _votes(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return tree_votes(self._tree, table.values, rows, False)

    def _rules(self) -> Iterator[Rule]:
        path: list[str] = []
        if self._tree.column[0] == LEAF:
            yield rule_for((), self._tree.counts[0])
        for depth, condition, leaf in self._branches():
            path[depth:] = [condition]
            if leaf:
                yield leaf._replace(conditions=tuple(path))

    def to_text(self) -> str:
        """The tree, a branch a line, with each leaf's coverage and errors in brackets."""
        check_is_fitted(self)
        if self.model_ is None or self._tree.column[0] == LEAF:
            return super().to_text()
        return "\n".join(
            "|   " * depth + condition + (f": {self._outcome(leaf)}" if leaf else "")
            for depth, condition, leaf in self._branches()
        )

    def _branches(self) -> Iterator[tuple[int, str, Rule | None]]:
        """Each branch's depth, its condition and, if it ends in a leaf, what that predicts."""
        tree = self._tree
        waiting = [] if tree.column[0] == LEAF else [(0, enumerate(self._conditions(0)))]
        while waiting:
            node, branches = waiting[-1]
            depth = len(waiting) - 1
            for branch, condition in branches:
                child = tree.first_child[node] + branch
                if branch == tree.n_children[node]:
                    yield depth, condition, Rule((), int(tree.counts[node].argmax()), 0.0, 0.0)
                elif tree.column[child] == LEAF:
                    yield depth, condition, rule_for((), tree.counts[child])
                else:
                    yield depth, condition, None
                    waiting.append((child, enumerate(self._conditions(child))))
                    break
            else:
                waiting.pop()

    def _conditions(self, node: int) -> Sequence[str]:
        """The condition of each child, and then one for the values that have no child, if any."""
        tree, column = self._tree, int(self._tree.column[node])
        name = self.schema_.names[column]
        if not np.isnan(tree.threshold[node]):
            return self._numeric_conditions(name, float(tree.threshold[node]))
        levels = self._levels(column)
        if (start := tree.sides_start[node]) != NONE:
            sides = tree.sides[start : start + len(levels)]
            return [among(name, levels[sides == side]) for side in (0, 1)]
        codes = tree.code[tree.first_child[node] :][: tree.n_children[node]]
        conditions = [among(name, [level]) for level in levels[codes]]
        if (n_absent := len(levels) - len(codes)) > _MOST_NAMED:
            conditions.append(f"{name} in {{{n_absent} other values}}")
        elif n_absent:
            conditions.append(among(name, np.delete(levels, codes)))
        return conditions

    def _numeric_conditions(self, name: str, threshold: float) -> Sequence[str]:
        """The conditions of a numeric test's two children."""
        return either_side(name, threshold)

    def _levels(self, column: int) -> np.ndarray:
        """The text of each code of a nominal column."""
        return self.schema_.levels[column]


def either_side(name: str, threshold: float) -> tuple[str, str]:
    """The conditions that a column is at most a threshold, and that it is above."""
    threshold += 0.0  # -0.0 would print its sign
    return f"{name} <= {threshold:.12g}", f"{name} > {threshold:.12g}"


def among(name: str, levels: Sequence[str] | np.ndarray) -> str:
    """The condition that a column has one of some values."""
    return f"{name} = {levels[0]}" if len(levels) == 1 else f"{name} in {{{', '.join(levels)}}}"
