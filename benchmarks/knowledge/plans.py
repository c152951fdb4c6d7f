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
]
#: These run where active learning sends them.
FURTHER = [
    *_plans({"auto": "auto", "boruta": "rf gbm logistic", "rfe": "rf gbm"}),
    *_plans({"auto": "auto"}, "selector.k=0.3"),
    *_plans({"wrapper": "nb knn c45 logistic", "relieff": "knn rf"}),
    *_plans({"none": "mlp oner part zeror", "cfs": "mlp part", "ig": "mlp oner part"}),
]


def is_quick(plan: Plan, n_rows: int, n_columns: int, n_classes: int) -> bool:
    if plan.learner == "svm":
        return n_rows <= 6000 and n_rows**2 * n_columns <= 4e9
    refits_often = plan.selector == "rfe" and (plan.learner == "gbm" or not plan.settings)
    return not refits_often or n_rows * n_columns * n_classes <= 1.5e6
