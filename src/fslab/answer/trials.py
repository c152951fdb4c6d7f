"""Refits in the outer folds that show what each kept column is worth, and what could replace it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fslab.data.clusters import clusters
from fslab.data.sampling import stratified_rows
from fslab.evaluation.assessment import Evaluation
from fslab.selection.auto.learners import quick_form
from fslab.selection.auto.refits import Refits
from fslab.selection.auto.selector import row_limits
from fslab.selection.evaluators.judge import Judge

#: A column gives the target away if it alone reaches this AUC or R², and all the others together
#: fall this many times as far short of a perfect score, and by this much at least.
_NEARLY_PERFECT, _TIMES_AS_SHORT, _LEAST_SHORTFALL = 0.95, 3, 0.03


class Trials:
    """Uses the quick form of the learner, and as few folds and rows as a search would."""

    def __init__(self, found: Evaluation, kept: np.ndarray) -> None:
        table, splits = found.table, found.splits
        final: Any = found.selections.final
        n_training, n_tested = row_limits(table, splits.rows)
        tested = np.cumsum([len(fold.test) for fold in splits.folds[::-1]])
        used = slice(-1 - np.searchsorted(tested, n_tested), None)
        strata, folds = table.target.strata(splits.rows), []
        for fold in splits.folds[used]:
            sample = stratified_rows(strata[fold.train], n_training, final.seed_)
            folds.append(fold._replace(train=fold.train[sample]))
        self._found, self._kept = found, kept
        self._subsets = [each.reduce(table)[1] for each in found.selections.per_fold[used]]
        self._refits = Refits(quick_form(final.learner_, table), table, folds)
        self._judge = Judge.of(table, found.scorer, [fold.test for fold in folds])

    def removal_costs(self, columns: np.ndarray) -> np.ndarray:
        """For each column, the loss when a fold that chose it does without it; and the error.

        Other folds do not count, since only test rows could have told them of the column.
        """
        without = [[own[own != j] for own in self._subsets] for j in columns]
        scored = self._refits.scored([self._subsets, *without])
        scores, units = self._judge.scores(*scored), clusters(self._found.table, self._judge.rows)
        errors = self._judge.errors(*scored, lambda each: each[0] - each[1:], units)
        shares = np.mean([np.isin(columns, own) for own in self._subsets], axis=0)
        return np.transpose([scores[0] - scores[1:], errors] / np.where(shares, shares, np.nan))

    def stand_ins(self, candidates: Mapping[int, np.ndarray]) -> dict[int, list[int]]:
        """Of each kept column's candidates, those that take its place within the tolerance."""
        swaps = [(j, other) for j, others in candidates.items() for other in others]
        subsets = [self._kept, *(np.where(self._kept == j, new, self._kept) for j, new in swaps)]
        scores = self._scores(self._judge, subsets)
        found: dict[int, list[int]] = {j: [] for j in candidates}
        for (j, other), score in zip(swaps, scores[1:], strict=True):
            found[j] += [other] * bool(scores[0] - score <= self._found.allowed_loss)
        return found

    def gives_target_away(self, column: int) -> bool:
        """Whether the column alone predicts nearly perfectly, and far better than the others."""
        table, judge = self._found.table, self._judge
        judge = judge._replace(scorer=judge.scorer.using("roc_auc" if table.n_classes else "r2"))
        [alone] = self._scores(judge, [np.array([column])])
        if not alone >= _NEARLY_PERFECT or len(table.columns) == 1:
            return False
        [others] = self._scores(judge, [np.delete(table.columns, column)])
        return bool(1 - others >= max(_TIMES_AS_SHORT * (1 - alone), _LEAST_SHORTFALL))

    def _scores(self, judge: Judge, subsets: Sequence[np.ndarray]) -> np.ndarray:
        return judge.scores(*self._refits.scored([[each] * len(self._subsets) for each in subsets]))
