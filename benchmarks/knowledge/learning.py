"""Replay the shipped base's growth in three orders: ``python -m benchmarks.knowledge.learning``.

A fifth of the families at a time is left out. The rest of the base is revealed result by result,
at each one's recorded time, and the regret of the first plan is taken on the tables left out.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from fslab.kernels.threads import parallel_map, serial_blas
from fslab.meta.active import priorities
from fslab.meta.aims import Aim
from fslab.meta.grow import ROUND
from fslab.meta.knowledge_base import SHIPPED, KnowledgeBase
from fslab.meta.recommender import Recommender

SHARES = (0.003, 0.01, 0.03, 0.1, 0.2, 1 / 3, 0.5, 1)
#: Every order starts with all results on this many of the smallest tables.
_FIRST_TABLES = 2
_RANDOM_ORDERS = 5

#: From a base, what is known of it, and the results left, the labels of those to reveal next.
type Order = Callable[[KnowledgeBase, KnowledgeBase, pd.DataFrame], pd.Index]


def actively(whole: KnowledgeBase, known: KnowledgeBase, left: pd.DataFrame) -> pd.Index:
    worth, _ = priorities(known, whole.tables, whole.plans)
    cells = whole.tables.index.get_indexer(left["table"]), list(map(whole.number, left["plan"]))
    count = max(ROUND, len(known.results) // 5)  # larger rounds than `grow` has, to save time
    return left.index[np.argsort(-worth[cells], kind="stable")[:count]]


def revealed(whole: KnowledgeBase, order: Order) -> list[KnowledgeBase]:
    """What is known after each share of the time."""
    results, seconds = whole.results, whole.results["seconds"]
    smallest = (whole.tables["rows"] * whole.tables["attributes"]).nsmallest(_FIRST_TABLES)
    taken = results.index[results["table"].isin(smallest.index)]

    def known(labels: pd.Index) -> KnowledgeBase:
        own = results.loc[labels]
        return KnowledgeBase.of(whole.tables.loc[own["table"].unique()], own)

    n_first = len(taken)
    while seconds[taken].sum() < SHARES[-2] * seconds.sum():
        taken = taken.append(order(whole, known(taken), results.drop(taken)))
    spent = seconds[taken].cumsum() / seconds.sum()
    return [*(known(taken[: max((spent <= e).sum(), n_first)]) for e in SHARES[:-1]), whole]


def regrets(base: KnowledgeBase, known: KnowledgeBase, tested: pd.Index) -> np.ndarray:
    """Of the plan that the model expects most of, among those that the table has tried."""
    model = Recommender(known.tables, known.plans, known.scores("accuracy").to_numpy())
    scores = base.scores("accuracy").loc[tested]
    best = scores[[base.number(each) for each in Aim().candidates(base)]].max(axis=1)
    plans = Aim().candidates(known)
    own = scores[[base.number(each) for each in plans]].to_numpy()
    expected = model.expect(base.tables.loc[tested])[:, [known.number(each) for each in plans]]
    first = np.where(np.isnan(own), -np.inf, expected).argmax(axis=1)
    return 100 * (best.to_numpy() - own[np.arange(len(own)), first])


def main() -> None:
    base = KnowledgeBase.read(SHIPPED)
    base = KnowledgeBase.of(base.tables, base.results.dropna(subset="seconds"))
    orders: list[tuple[str, Order]] = [
        ("active learning", actively),
        ("quickest first, times known", lambda *each: each[2].sort_values("seconds").index),
        *(
            ("random", lambda *each, seed=seed: each[2].sample(frac=1, random_state=seed).index)
            for seed in range(_RANDOM_ORDERS)
        ),
    ]

    def replay(fold: tuple[np.ndarray, np.ndarray]) -> pd.DataFrame:
        whole, tested = base.on(base.tables.index[fold[0]]), base.tables.index[fold[1]]
        return pd.concat(
            pd.DataFrame(
                np.transpose([regrets(base, each, tested) for each in revealed(whole, order)]),
                [name] * len(tested),
                [f"{share:.1%}" for share in SHARES],
            )
            for name, order in orders
        )

    with serial_blas():
        folds = GroupKFold(5).split(base.tables, groups=base.tables["family"])
        found = pd.concat(parallel_map(replay, folds))
    print(found.groupby(level=0).mean().to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main()
