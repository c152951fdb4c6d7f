"""Why a plan is recommended: the first of a few kinds of evidence that speaks for it."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from fslab.meta.aims import Aim
from fslab.meta.landmarks import landmark
from fslab.meta.plan import Plan

#: A plan's record is taken on this many of the most similar tables.
_SIMILAR = 20
#: Under the aim "few", a plan that loses no more than this has done well.
_CLOSE = 0.01
#: A smaller lead in the landmarks is not worth a mention.
_LEAST_LEAD = 0.002


class Evidence:
    """The known scores, of each plan, with the most similar table first."""

    def __init__(self, scores: Mapping[Plan, pd.Series], features: pd.Series, aim: Aim) -> None:
        self._scores, self._features, self._aim = scores, features, aim

    def reason(self, plan: Plan, habits: Sequence[Plan], first: Plan) -> str:
        """``habits`` come likeliest first, and ``first`` is the plan that leads the advice."""
        rivals = [
            each for each in (*habits, plan.baseline) if each != plan and each in self._scores
        ]
        facts = [fact for rival in rivals[:1] for fact in self._against(plan, rival)]
        if facts:
            return facts[0]
        if plan == first:
            return "the best expected score" + " for its number of columns" * self._aim.few
        won = self._leads(plan, first).gt(0)
        return f"a fallback, which beat the likeliest plan on {won.sum()} of {len(won)} tables"

    def _against(self, plan: Plan, rival: Plan) -> Iterator[str]:
        leads, name = self._leads(plan, rival).head(_SIMILAR), f"plain {rival.model}"
        if 2 * (n_won := leads.gt(0).sum()) > len(leads):
            yield f"beat {name} on {n_won} of {len(leads)} similar tables"
        if self._aim.few and 2 * (n_close := leads.ge(-_CLOSE).sum()) > len(leads):
            yield f"within a point of {name} on {n_close} of {len(leads)} similar tables"
        metric, selector = self._aim.metric, "cfs" * plan.selects
        own = self._features.get(landmark(metric, plan.learner, selector), float("nan"))
        if (lead := own - self._features.get(landmark(metric, rival.learner), own)) > _LEAST_LEAD:
            tried = plan.learner + " after CFS" * plan.selects
            yield f"{tried} led {name} by {100 * lead:.1f} in a quick trial here"

    def _leads(self, plan: Plan, other: Plan) -> pd.Series:
        """On the tables that have tried both."""
        return (self._scores[plan] - self._scores[other]).dropna()
