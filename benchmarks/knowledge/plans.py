"""The plans of the shipped knowledge base. All have their default settings, apart from a size."""

from fslab.meta.plan import Plan

_SEARCHES = {"none": "none", "cfs": "best_first", "wrapper": "forward"}


def _plans(learners_of: dict[str, str], *settings: str) -> list[Plan]:
    return [
        Plan(selector, _SEARCHES.get(selector, "ranker"), learner, settings)
        for selector, learners in learners_of.items()
        for learner in learners.split()
    ]


#: These run on every table on which they are quick.
CORE = [
    *_plans({"none": "rf gbm logistic ridge svm nb knn c45"}),
    *_plans({"cfs": "rf gbm logistic svm nb knn c45", "ig": "rf logistic nb knn c45"}),
    *_plans({"lasso": "logistic rf", "mrmr": "rf logistic nb", "rfe": "ridge"}),
    *_plans({"rfe": "rf gbm ridge", "forest": "rf gbm logistic svm"}, "selector.k=0.3"),
    *_plans({"forest": "rf logistic"}, "selector.k=0.5"),
    *_plans({"none": "logistic rf gbm nb"}, "least_cost=true"),
    *_plans({"auto": "auto", "boruta": "rf gbm logistic", "rfe": "rf gbm"}),
]
#: These run where active learning sends them.
FURTHER = [
    *_plans({"boruta": "rf gbm logistic", "rfe": "rf gbm"}),
    *_plans({"wrapper": "nb knn c45 logistic", "relieff": "knn rf"}),
    *_plans({"none": "mlp oner part zeror", "cfs": "mlp part", "ig": "mlp oner part"}),
]


def is_quick(plan: Plan, n_rows: int, n_columns: int, n_classes: int) -> bool:
    if plan.learner == "svm":
        return n_rows <= 6000 and n_rows**2 * n_columns <= 4e9
    size, sized = n_rows * n_columns * n_classes, bool(plan.settings)
    if plan.selector == "boruta" or (
        plan.selector == "rfe" and plan.learner != "ridge" and not sized
    ):
        return size <= 14_500
    if plan.selector == "rfe" and (plan.learner == "gbm" or not sized):
        return size <= 1.5e6
    return plan.selector != "auto" or size <= 575_000
