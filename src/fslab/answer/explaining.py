"""From the evaluation of an ``AutoSelector`` to the whole answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fslab.answer import reasons
from fslab.answer.answer import Answer, Loss
from fslab.answer.curve import size_curve
from fslab.answer.overlap import Overlap
from fslab.answer.trials import Trials
from fslab.data.io.summary import count, giveaways
from fslab.evaluation.assessment import Evaluation
from fslab.learners import GradientBoosting, GradientBoostingRegressor, Ridge, RidgeClassifier
from fslab.selection.statistics.copies import constants, originals

#: Removal costs and stand-ins take refits, and are found for this many kept columns at most.
MAX_REFITTED = 50

_LEARNERS: dict[type, str] = {
    GradientBoosting: "gradient boosting",
    GradientBoostingRegressor: "gradient boosting",
    Ridge: "ridge regression",
    RidgeClassifier: "a ridge classifier",
}


def explain(found: Evaluation, target: str, set_aside: Mapping[str, str], data: str) -> Answer:
    """``data`` is the description of the table, and ``set_aside`` its columns that took no part."""
    selector: Any = found.selections.final
    curve, columns = size_curve(found), _columns(found, set_aside)
    gain, learner = found.gain, selector.learner_
    return Answer(
        target=target,
        metric=found.scorer.metric,
        learner=_LEARNERS.get(type(learner), learner.name),
        score=found.score,
        baseline=found.baseline,
        trivial=found.trivial,
        loss=Loss(0.0 - gain.value, 0.0 - gain.high, 0.0 - gain.low),
        allowed_loss=found.allowed_loss,
        beats_trivial=found.beats_trivial,
        tested_on=_tested_on(found),
        data=data,
        columns=columns,
        curve=curve,
        model=found.model,
    )


def _columns(found: Evaluation, set_aside: Mapping[str, str]) -> pd.DataFrame:
    """A row for each column: the kept ones by importance, and then the dropped ones."""
    table, rows = found.table, found.splits.rows
    selector: Any = found.selections.final
    names, ranking = table.schema.names.astype(object), selector.ranking_
    kept = ranking[: len(selector.selected_)]
    original = np.empty_like(table.columns)
    original[ranking] = originals(table, rows, ranking)
    constant = constants(table, rows)
    overlap = Overlap(table, rows, kept)
    subsets = [each.reduce(table)[1] for each in found.selections.per_fold]
    chosen = np.mean([np.isin(table.columns, each) for each in subsets], axis=0)
    if len(subsets) == 1:  # a test file gives no second choice to compare with
        chosen = chosen * np.nan
    frame = pd.DataFrame(
        {
            "kept": np.isin(table.columns, kept),
            "reason": reasons.reasons(found, kept, original, constant, overlap),
            "likely_leak": np.isin(names, giveaways(table, rows)),
            "removal_cost": np.nan,
            "removal_error": np.nan,
            "frequency": chosen,
            "chance": chosen.mean(),
        }
    )
    stand_ins: list[list[str]] = [[] for _ in names]
    if len(refitted := kept[:MAX_REFITTED]):
        trials = Trials(found, kept)
        frame.loc[refitted, ["removal_cost", "removal_error"]] = trials.removal_costs(refitted)
        frame.loc[kept[0], "likely_leak"] |= trials.gives_target_away(kept[0])
        distinct = ~frame["kept"].to_numpy() & (original == table.columns)
        swaps = trials.stand_ins({j: overlap.closest(j, distinct) for j in refitted})
        for j in kept[~constant[kept]]:
            copies = np.flatnonzero((original == j) & ~frame["kept"].to_numpy())
            stand_ins[j] = names[[*copies, *swaps.get(j, [])]].tolist()
    frame = frame.assign(stand_ins=stand_ins).set_axis(names).iloc[ranking]
    aside = pd.DataFrame({"reason": set_aside}, dtype=str).assign(kept=False, likely_leak=False)
    aside["stand_ins"] = pd.Series([[] for _ in set_aside], aside.index, object)
    return pd.concat([frame, aside]).rename_axis("column")


def _tested_on(found: Evaluation) -> str:
    table, splits = found.table, found.splits
    n_tested, n_folds = len(np.unique(splits.tested)), len(splits.folds)
    if n_folds == 1:
        return count(n_tested, "test row")
    if table.times is not None:
        return f"{n_folds} periods, each later than its training rows"
    of_groups = " of whole groups" * (table.groups is not None)
    sample = "a sample of " * (n_tested < len(table.rows))
    return f"{n_folds} folds{of_groups}, on {sample}{count(n_tested, 'row')}"
