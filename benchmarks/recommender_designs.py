"""Designs for the recommender, each tested on families of tables that it has not seen.

``python -m benchmarks.recommender_designs`` prints the table in docs/recommender.md.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.ensemble import ExtraTreesRegressor
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from fslab.meta.features import LANDMARKS, NAMES, PAPER, STATISTICS
from fslab.meta.knowledge_base import SHIPPED, KnowledgeBase
from fslab.meta.recommender import Profiles, Recommender, completed, traits
from fslab.meta.regret import FIRST, SINGLE_BEST, Contest, Design, PlanRanking

#: A design is chosen by cross-validation over this many parts of the known families.
INNER_FOLDS = 5


def in_order(expected: np.ndarray, count: int, among: np.ndarray) -> list[int]:
    return among[np.argsort(-expected[among], kind="stable")][:count].tolist()


class Nearest:
    def __init__(self, tables: pd.DataFrame, scores: np.ndarray, k: int) -> None:
        self.profiles, self.scores, self.k = Profiles(tables), completed(scores), k

    def rank(self, features: pd.Series, count: int, among: np.ndarray) -> list[int]:
        nearest = np.argsort(self.profiles.distances(features)[0])[: self.k]
        return in_order(self.scores[nearest].mean(axis=0), count, among)


class Trees:
    def __init__(self, tables: pd.DataFrame, scores: np.ndarray) -> None:
        scores = completed(scores)
        self.forest = ExtraTreesRegressor(30, min_samples_leaf=2, max_features=0.5, random_state=1)
        self.forest.fit(traits(tables), scores - scores.max(axis=1, keepdims=True))

    def rank(self, features: pd.Series, count: int, among: np.ndarray) -> list[int]:
        return in_order(self.forest.predict(traits(features))[0], count, among)


class NoPortfolio(Recommender):
    def rank(self, features: pd.Series, count: int, among: np.ndarray) -> list[int]:
        return in_order(self.expect(features), count, among)


class Without:
    """The recommender, with some meta-features the same for every table."""

    def __init__(self, tables: pd.DataFrame, scores: np.ndarray, names: Sequence[str]) -> None:
        self.blanks = dict.fromkeys(names, 1.0)
        self.recommender = Recommender(tables.assign(**self.blanks), scores)

    def rank(self, features: pd.Series, count: int, among: np.ndarray) -> list[int]:
        return self.recommender.rank(pd.Series(dict(features) | self.blanks), count, among)


def on_ranks(tables: pd.DataFrame, scores: np.ndarray) -> PlanRanking:
    return Recommender(tables, rankdata(completed(scores), axis=1) / scores.shape[1])


def best_of(designs: Sequence[Design], tables: pd.DataFrame, scores: np.ndarray) -> PlanRanking:
    """The design whose first plans score best among the known families alone."""
    parts = pd.factorize(tables["family"])[0] % INNER_FOLDS

    def total(design: Design) -> float:
        found = 0.0
        for part in np.unique(parts):
            ranker = design(tables[parts != part], scores[parts != part])
            for at in np.flatnonzero(parts == part):
                tried = np.flatnonzero(~np.isnan(scores[at]))
                found += scores[at, ranker.rank(tables.iloc[at], 1, tried)[0]]
        return found

    return max(designs, key=total)(tables, scores)


NEAREST: list[Design] = [partial(Nearest, k=k) for k in (1, 3, 5, 10)]
OTHERS: dict[str, Design] = {
    "extra trees on regret": Trees,
    "kernel regression on ranks": on_ranks,
    "portfolio, no meta-features": partial(Without, names=NAMES),
    "shipped, without landmarks": partial(Without, names=LANDMARKS),
    "shipped, landmarks only": partial(Without, names=PAPER + STATISTICS),
    "shipped": Recommender,
}
DESIGNS: dict[str, Design] = {
    "nearest tables": partial(best_of, NEAREST),
    **OTHERS,
    "shipped, without the portfolio": NoPortfolio,
    "design chosen on the other families": partial(best_of, [*NEAREST, *OTHERS.values()]),
}


def main() -> None:
    contest = Contest.of(KnowledgeBase.read(SHIPPED), "accuracy")
    plain = contest.regrets_of_baselines()
    read = ~contest.tables["name"].str.startswith("synthetic").to_numpy()[plain.index]
    single = plain[[SINGLE_BEST, plain.columns[-1]]]
    rows = [[SINGLE_BEST, *single.mean(), *single[read].mean(), ""]]
    for name, design in DESIGNS.items():
        regrets = contest.regrets_of(design)
        first = contest.summary(plain.join(regrets)).set_index("strategy").loc[FIRST]
        saved = "{saved:.0%} ({saved_low:.0%} to {saved_high:.0%})".format(**first)
        rows.append([name, *regrets.mean(), *regrets[read].mean(), saved])
    headers = [
        "design",
        "first",
        "best of five",
        "first, built-in",
        "five, built-in",
        "first saves",
    ]
    print(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
