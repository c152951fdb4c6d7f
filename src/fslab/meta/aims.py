"""What a user may aim at: the metric that ranks plans, and whether columns are scarce."""

from typing import Any, NamedTuple

from fslab.errors import unknown
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.plan import Plan
from fslab.metrics import Metric

#: What the cost by inverse frequency measures.
BALANCED = "balanced_accuracy"
#: Under the aim "few", all columns are worth this much of the score: a point for each tenth.
_PRICE = 0.1


class Aim(NamedTuple):
    """Ranks by one of the metrics that a knowledge base records."""

    metric: str = "accuracy"
    few: bool = False
    learner: str | None = None

    def utility(self, score: Any, share_kept: Any) -> Any:
        return score - _PRICE * share_kept if self.few else score

    def candidates(self, base: KnowledgeBase) -> list[Plan]:
        """The plans that suit the aim, and have results by its metric."""
        measured = base.scores(self.metric).notna().any()
        suited = [
            plan
            for plan, known in zip(base.plans, measured, strict=True)
            if known and plan.runnable and (self.metric == BALANCED or not plan.needs_cost)
        ]
        if self.learner not in (None, *(learners := sorted({each.learner for each in suited}))):
            raise unknown("plan in the knowledge base for the learner", self.learner, learners)
        return [plan for plan in suited if self.learner in (None, plan.learner)]


def recorded_metric(metric: Metric, base: KnowledgeBase) -> str:
    """The recorded metric that stands in for a run's. A base of format 1 has no AUC."""
    other = "roc_auc" if base.results["roc_auc"].notna().mean() > 0.5 else "accuracy"
    return {"accuracy": "accuracy", BALANCED: BALANCED, "cost": BALANCED}.get(metric.name, other)
