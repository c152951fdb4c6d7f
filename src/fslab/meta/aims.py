"""What a user may aim at, as one number that is higher for a better plan."""

from typing import Any

import numpy as np
import pandas as pd

from fslab.errors import unknown
from fslab.meta.knowledge_base import KnowledgeBase

#: Under the aim "few", halving the number of features is worth this much accuracy.
HALVING = 0.02


def size_penalised_accuracy(accuracy: Any, n_kept: Any) -> Any:
    return accuracy - HALVING * np.log2(1 + n_kept)


def utility(base: KnowledgeBase, aim: str, seed: int | None = None) -> pd.DataFrame:
    """Like `KnowledgeBase.matrix`. Cost is divided by its worst, so that tables compare."""
    if aim == "cost":
        return -base.matrix("cost", seed).div(base.tables["classes"], axis=0)
    accuracy = base.matrix("accuracy", seed)
    if aim == "few":
        return size_penalised_accuracy(
            accuracy, base.matrix("kept", seed).mul(base.tables["attributes"], axis=0)
        )
    return accuracy


def candidates(base: KnowledgeBase, aim: str, learner: str | None = None) -> list[int]:
    """The numbers of the plans that suit an aim, and have a learner if one is named."""
    suited = {
        at: plan for at, plan in enumerate(base.plans) if aim == "cost" or not plan.needs_cost
    }
    if learner is not None and learner not in (known := {each.learner for each in suited.values()}):
        raise unknown("plan in the knowledge base for the learner", learner, sorted(known))
    return [at for at, plan in suited.items() if learner in (None, plan.learner)]
