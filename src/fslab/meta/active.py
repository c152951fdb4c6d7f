"""Active learning: which results would teach the recommender most for their time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax

from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan
from fslab.meta.power_laws import expected_seconds
from fslab.meta.recommender import Recommender, precision

#: A plan that is expected to trail the best by this much is about a third as likely to matter.
_CONTENTION = 0.02
#: So that a plan which began badly can recover, all plans share this part of the attention.
_EXPLORATION = 0.2


def priorities(
    base: KnowledgeBase, tables: pd.DataFrame, plans: Sequence[Plan]
) -> tuple[np.ndarray, np.ndarray]:
    """What each plan would teach for each second on each table, and its seconds for one fold.

    A result teaches by how much it narrows the model's doubt about the leads of the plans that may
    be best, summed over all tables: Cohn's integrated variance reduction. Both arrays have shape
    (tables, plans), and neither the tables nor the plans need be in the base.
    """
    every = sorted({*base.plans, *plans})
    own = [every.index(each) for each in plans]

    def widened(matrix: pd.DataFrame) -> np.ndarray:
        return (
            matrix.set_axis(map(every.index, base.plans), axis=1)
            .reindex(columns=range(len(every)))
            .to_numpy()
        )

    model = Recommender(base.tables, every, widened(base.scores("accuracy")))
    matters = pd.concat([base.tables, tables[~tables.index.isin(base.tables.index)]])
    chances = softmax(model.expect(matters) / _CONTENTION, axis=1)
    chances = (1 - _EXPLORATION) * chances + _EXPLORATION / len(every)
    leads = model.terms(matters)
    leads -= chances[:, None] @ leads
    weighted = (leads * np.sqrt(chances)[..., None]).reshape(-1, leads.shape[2])

    candidates = leads[matters.index.get_indexer(tables.index)][:, own]
    shifts = candidates @ model.covariance  # of the coefficients, for each unit of surprise
    narrowing = (shifts @ (weighted.T @ weighted) * shifts).sum(axis=2)
    narrowing /= 1 / precision(tables)[:, None] + (shifts * candidates).sum(axis=2)
    known = widened(base.matrix("seconds", how="min"))
    seconds = np.nan_to_num(expected_seconds(base.tables, every, known, tables)[:, own], nan=1)
    return narrowing / seconds, seconds
