"""Knowledge bases whose truth is known."""

import numpy as np
import pandas as pd

from fslab.meta.features import NAMES
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.landmarks import NAMES as LANDMARKS
from fslab.meta.plan import Plan

PLANS = [
    Plan(*method, learner)
    for method in [("none", "none"), ("ig", "ranker"), ("gr", "ranker"), ("cfs", "ranker")]
    for learner in ("c45", "nb", "rf", "gbm")
]


def described(irrelevance, **changes):
    sizes = {"rows": 300, "attributes": 20, "classes": 2, "irrelevance": irrelevance}
    # Selection helps the landmarks where most features are irrelevant.
    marks = {name: 0.7 + (irrelevance - 0.5) / 8 * name.startswith("cfs") for name in LANDMARKS}
    values = dict.fromkeys(NAMES, 0.5) | marks | sizes | changes
    return pd.Series(values, dtype=float)


def planted(n_tables=24, effect=0.1, noise=0.002, seed=0):
    """ig helps where most features are irrelevant, and hurts elsewhere. Each table has a level
    of accuracy of its own, and a number of rows that identifies it."""
    rng = np.random.default_rng(seed)
    tables, results = {}, []
    for number in range(n_tables):
        key, sparse, level = f"t{number:02}", number % 2, rng.uniform(0.5, 0.85)
        features = described(0.1 + 0.8 * sparse, rows=300 + number)
        tables[key] = {"name": f"table {number}", "family": f"f{number // 2:02}", **features}
        for plan in PLANS:
            lead = {"none": 0, "ig": effect if sparse else -effect}.get(plan.selector, -effect / 2)
            kept = 1.0 if plan.selector == "none" else 0.25
            for cv_seed in (1, 2):
                accuracy = round(level + lead + noise * rng.normal(), 4)
                cost = round(2 * (1 - accuracy), 4)
                results.append((key, plan, cv_seed, accuracy, cost, accuracy, kept, 0.01))
    columns = ["table", "plan", "seed", "accuracy", "cost", "roc_auc", "kept", "seconds"]
    return KnowledgeBase.of(
        pd.DataFrame.from_dict(tables, orient="index"), pd.DataFrame(results, columns=columns)
    )
