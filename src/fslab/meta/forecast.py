"""What a knowledge base expects of every plan on one table."""

from functools import cached_property

import numpy as np
import pandas as pd

from fslab.meta import design
from fslab.meta.aims import Aim
from fslab.meta.gains import GainModel
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.power_laws import expected_seconds, expected_shares
from fslab.meta.recommender import Recommender, portfolio
from fslab.meta.similarity import nearest

#: A plan is proven if it has results on eight of the ten most similar tables. Slow plans were tried
#: mostly on small tables, and what they did there says little about a large one.
_PROVEN, _SIMILAR = 0.8, 10
#: Later plans cover for what the earlier ones missed on this many of the most similar tables.
_SCENARIOS = 30


class Forecast:
    """Scores, gains, sizes and times, each with an entry for each of ``base.plans``.

    Parameters
    ----------
    base : KnowledgeBase
    features : Series
        The table's meta-features.
    metric : str
        One that the base records.
    """

    def __init__(self, base: KnowledgeBase, features: pd.Series, metric: str) -> None:
        self._base, self._table = base, features.to_frame().T.infer_objects()
        plans = base.plans
        known = base.scores(metric)
        #: The known scores, from the most similar table on.
        self.by_similarity = known.loc[nearest(base.tables, features)]
        self._known = known.to_numpy()
        self._model = Recommender(base.tables, plans, self._known)
        self._baselines = np.array([base.number(each.baseline, each) for each in plans])
        self._leads = self._model.expect(self._table)[0]
        self._floors = design.learner_landmarks(self._table, [e.learner for e in plans], metric)[0]

    @cached_property
    def scores(self) -> np.ndarray:
        """The expected scores. Only their differences hold beyond the size of a sample."""
        level = np.median(self._floors - self._leads[self._baselines])
        return design.restored(level + self._leads)

    @cached_property
    def shares(self) -> np.ndarray:
        """Of the columns that are kept."""
        known = self._base.matrix("kept").to_numpy()
        return expected_shares(self._base.tables, self._base.plans, known, self._table)[0]

    @cached_property
    def seconds(self) -> np.ndarray:
        """Of one fold."""
        known = self._base.matrix("seconds", how="min").to_numpy()
        return expected_seconds(self._base.tables, self._base.plans, known, self._table)[0]

    @cached_property
    def gains(self) -> np.ndarray:
        """Over the same learner on all features: rows of the estimate, and its interval's ends.

        They start from that learner's landmark, and so never exceed the room above it.
        """
        base, baselines = self._base, self._baselines
        selects, known = np.arange(len(baselines)) != baselines, design.stabilised(self._known)
        terms, own = self._model.known_terms, self._model.terms(self._table)
        gains = np.where(selects, known - known[:, baselines], np.nan)
        model = GainModel(base.tables, base.plans, terms - terms[:, baselines], gains)
        angles = model.predict(self._table, own - own[:, baselines]) * selects
        found = design.restored(self._floors + angles) - design.restored(self._floors)
        return np.where([each.baseline in base.plans for each in base.plans], found, np.nan)

    def rank(self, aim: Aim, among: list[int], count: int) -> list[int]:
        """The first is the likeliest to be best; each later one covers for those before.

        Plans that are not proven come last.
        """
        utility = aim.utility(self.scores, self.shares) if aim.few else self.scores
        utility = utility - (self.by_similarity.head(_SIMILAR).notna().mean().to_numpy() < _PROVEN)
        # Each similar table is a scenario, halfway between its results and what is expected here.
        surprises = self.by_similarity.head(_SCENARIOS)[among] - self.scores[among]
        errors = surprises.sub(surprises.median(axis=1), axis=0).to_numpy() / 2
        return [among[at] for at in portfolio(utility[among], errors, count)]
