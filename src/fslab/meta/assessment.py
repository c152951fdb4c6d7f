"""How good the meta-learners are on a knowledge base."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.paper import BANDS, MetaLearner, meta_learner
from fslab.meta.regret import BEST_OF_FIVE, FIRST, SINGLE_BEST, regret_table

#: How each file begins.
MARKS = {"regret.csv": r"\A\W*aim,learner,strategy,", "meta.json": r'\A\{\s+"regret": \{'}

_HEADLINES = {SINGLE_BEST: "single_best", FIRST: "first", BEST_OF_FIVE: "best_of_five"}


@dataclass(frozen=True)
class Assessment:
    """The recommender's regret, and the paper's meta-learner for each measure that has one."""

    regret: pd.DataFrame
    meta_learners: dict[str, MetaLearner]

    @classmethod
    def of(cls, base: KnowledgeBase) -> Assessment:
        learners = {measure: meta_learner(base, measure) for measure in BANDS}
        return cls(regret_table(base), {name: each for name, each in learners.items() if each})

    @property
    def overall(self) -> pd.DataFrame:
        """The regret in accuracy when any learner may be chosen, by strategy."""
        return self.regret.query("aim == 'accuracy' and learner == 'any'").set_index("strategy")

    def files(self) -> dict[str, bytes | pd.DataFrame]:
        """The content of regret.csv and meta.json. The same results give the same bytes."""
        metrics: dict[str, Any] = {}
        for measure, kept in (("regret", _HEADLINES), ("saved", [FIRST, BEST_OF_FIVE])):
            values = self.overall[measure].reindex(list(kept)).dropna()
            metrics[measure] = values.rename(_HEADLINES).to_dict()
        for measure, learner in self.meta_learners.items():
            scores = {name: getattr(learner, name) for name in ("row_wise", "held_out", "majority")}
            metrics[f"{measure}_bands"] = {name: round(each, 4) for name, each in scores.items()}
        text = json.dumps(metrics, indent=1) + "\n"
        return {"regret.csv": self.regret, "meta.json": text.encode()}
