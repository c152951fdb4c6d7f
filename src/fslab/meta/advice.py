"""Ranked plans for a table, with what to expect of each and why."""

from typing import NamedTuple

import pandas as pd

from fslab.kernels.threads import serial_blas
from fslab.meta.aims import Aim
from fslab.meta.forecast import Forecast
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import HABITS, Plan
from fslab.meta.reasons import Evidence

#: A plan's places are given on this many of the nearest tables that have tried it.
_CITED = 3


class Advice(NamedTuple):
    """What to expect of a plan. Differences are in the aim's metric."""

    plan: Plan
    gain: float  #: over the same learner on all features
    low: float  #: the ends of the gain's interval
    high: float
    behind: float  #: the plan that is expected to score best, however many columns it keeps
    n_kept: int
    seconds: float  #: of one fold
    reason: str
    similar: list[tuple[str, int, int]]  #: tables, the plan's place there, and among how many


@serial_blas()
def advise(base: KnowledgeBase, features: pd.Series, aim: Aim, count: int) -> list[Advice]:
    """The first plan is the likeliest to be best; each later one covers for those before."""
    plans, forecast = base.plans, Forecast(base, features, aim.metric)
    among = [base.number(each) for each in aim.candidates(base)]
    scores = forecast.by_similarity
    places = aim.utility(scores, base.matrix("kept").loc[scores.index])[among]
    places = places.rank(axis=1, ascending=False, method="min")
    evidence = Evidence({plan: scores[at] for at, plan in enumerate(plans)}, features, aim)
    by_score = sorted(among, key=lambda at: -forecast.scores[at])
    habits = [plans[at] for at in by_score if plans[at] in HABITS]
    ranked, (gains, lows, highs) = forecast.rank(aim, among, count), forecast.gains
    (best,) = forecast.rank(aim._replace(few=False), among, 1)
    return [
        Advice(
            plans[at],
            gains[at],
            lows[at],
            highs[at],
            max(0, forecast.scores[best] - forecast.scores[at], -gains[at]),
            round(forecast.shares[at] * features["attributes"]),
            forecast.seconds[at],
            evidence.reason(plans[at], habits, plans[ranked[0]]),
            [
                (base.tables.at[table, "name"], int(rank), int(places.loc[table].count()))
                for table, rank in places[at].dropna().head(_CITED).items()
            ],
        )
        for at in ranked
    ]
