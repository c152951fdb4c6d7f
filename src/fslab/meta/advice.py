"""Ranked plans for a table, with what to expect of each."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from fslab.meta.aims import candidates, utility
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan
from fslab.meta.recommender import Profiles, Recommender

#: A plan's reason names this many of the nearest tables that have tried it.
_CITED = 3
#: A count is outside what has been seen if it is this many times beyond the known range.
_REACH = 2
#: These learners compare all pairs of rows, which the times on small tables hardly show.
_QUADRATIC = ("knn", "svm")


class Advice(NamedTuple):
    """What to expect of a plan. Differences are in accuracy, or else in balanced accuracy."""

    plan: Plan
    gain: float  #: over the same learner on all features
    behind: float  #: the most accurate of the candidates
    n_kept: int
    seconds: float  #: of one fold
    similar: list[tuple[str, int, int]]  #: tables, the plan's place there, and among how many


class Adviser:
    """Applies a knowledge base to the meta-features of one table."""

    def __init__(
        self, base: KnowledgeBase, features: pd.Series, aim: str, learner: str | None = None
    ) -> None:
        self._base, self._features, self._aim = base, features, aim
        self._numbers = candidates(base, aim, learner)
        self._scores = utility(base, aim)[self._numbers].dropna(how="all")
        self._recommender = self._learn(self._scores)

    def advise(self, count: int) -> list[Advice]:
        """The first plan is the likeliest to be best; each later one covers for those before."""
        base, features, all_plans = self._base, self._features, self._base.plans
        plans = [all_plans[number] for number in self._numbers]
        quality = self._recommender
        if self._aim == "few":
            quality = self._learn(utility(base, "accuracy")[self._numbers].dropna(how="all"))
        expected = dict(zip(plans, quality.expect(features), strict=True))
        kept, seconds = base.matrix("kept"), base.matrix("seconds", how="min")
        nearest = np.argsort(self._recommender.profiles.distances(features)[0], kind="stable")
        places = self._scores.rank(axis=1, ascending=False, method="min").iloc[nearest]
        closeness = pd.Series(
            (1 + Profiles(base.tables).distances(features)[0]) ** -4, base.tables.index
        )
        tried = np.flatnonzero(self._scores.notna().any())
        return [
            Advice(
                plans[at],
                expected[plans[at]] - expected.get(plans[at].baseline, np.nan),
                max(expected.values()) - expected[plans[at]],
                self._n_kept(kept[self._numbers[at]].dropna(), closeness),
                self._seconds(plans[at], seconds[self._numbers[at]].dropna()),
                [
                    (base.tables.at[table, "name"], int(place), int(places.loc[table].count()))
                    for table, place in places.iloc[:, at].dropna().head(_CITED).items()
                ],
            )
            for at in self._recommender.rank(features, count, tried)
        ]

    def novelties(self) -> list[str]:
        """The ways in which the table lies outside what the knowledge base has seen."""
        found, known = [], self._base.tables
        for name in ("rows", "attributes", "classes"):
            value, low, high = self._features[name], known[name].min(), known[name].max()
            if not low / _REACH <= value <= high * _REACH:
                found.append(f"it has {value:,.0f} {name}, against {low:,.0f} to {high:,.0f}")
        if self._recommender.profiles.is_remote(self._features):
            found.append("it is further from every known table than any is from another")
        return found

    def _learn(self, scores: pd.DataFrame) -> Recommender:
        return Recommender(self._base.tables.loc[scores.index], scores.to_numpy())

    def _n_kept(self, shares: pd.Series, closeness: pd.Series) -> int:
        """The share kept, as a power law in the numbers of features and of relevant ones,
        fitted mostly to close tables."""

        def sizes(table: pd.DataFrame) -> np.ndarray:
            relevant = table["attributes"] * (1 - table["irrelevance"])
            return np.log1p(np.c_[table["attributes"], relevant])

        tables, own = self._base.tables.loc[shares.index], self._features.to_frame().T
        logs = np.log1p(shares * tables["attributes"]) - sizes(tables)[:, 0]
        weights = closeness[shares.index] / closeness[shares.index].mean()
        log_kept = (
            Ridge().fit(sizes(tables), logs, weights).predict(sizes(own))[0] + sizes(own)[0, 0]
        )
        return round(np.clip(np.expm1(log_kept), 0, self._features["attributes"]))

    def _seconds(self, plan: Plan, seconds: pd.Series) -> float:
        """A power law in the table's size, which beyond the known sizes is at least linear."""
        if seconds.empty:
            return np.nan
        names = ["rows", "attributes", "classes"]
        sizes = np.log(self._base.tables.loc[seconds.index, names].to_numpy())
        own = np.log(self._features[names].to_numpy())
        law = Ridge().fit(sizes, np.log(seconds.clip(lower=1e-5)))
        within = np.minimum(own, sizes.max(axis=0))
        powers = law.coef_.clip([2 if plan.learner in _QUADRATIC else 1, 1, 1])
        return float(np.exp(law.predict([within])[0] + (own - within) @ powers))
