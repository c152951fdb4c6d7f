"""How often a run's verdict is wrong, by simulation: ``python -m benchmarks.levels [TABLES]``.

Each generated table has two halves of equally useful columns, so a learner is truly no better on
one half than on the other, although every sample favours one. A verdict claims a difference if
its interval leaves out zero.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fslab import learners
from fslab.data import Table
from fslab.evaluation.protocol import Splits, predict
from fslab.evaluation.significance import Gain, Jackknife
from fslab.metrics import Scorer

#: One metric of each kind: means over rows, pooled counts, rankings by fold, and errors.
METRICS = {
    "classification": (
        *("accuracy", "balanced_accuracy", "f1"),
        *("roc_auc", "average_precision", "log_loss"),
    ),
    "regression": ("r2", "rmse", "mae"),
}
#: The number of rows, the rows of a group, and the rare class's share or the target's skew.
DESIGNS = {
    "classification": {
        "small": (40, 1, 0.5),
        "imbalanced": (400, 1, 0.05),
        "grouped": (200, 8, 0.3),
    },
    "regression": {"small": (30, 1, 0), "skewed": (200, 1, 1.5), "grouped": (200, 8, 0)},
}
LEARNERS = {
    "classification": {"nb": "NaiveBayes", "knn": "KNN"},
    "regression": {"linear": "Ridge", "knn": "KNNRegressor"},
}
HALVES = np.arange(6, dtype=np.int32).reshape(2, 3)


def generate(task: str, design: str, seed: int) -> Table:
    """A table in which each of six columns is the same signal plus its own noise."""
    n_rows, group_size, shape = DESIGNS[task][design]
    rng, groups = np.random.default_rng(seed), np.arange(n_rows) // group_size

    def noise(n_columns: int) -> np.ndarray:
        """Standard normal, with half of its variance shared within a group."""
        shared, own = rng.normal(size=(2, n_rows, n_columns))
        return (shared[groups] + own) / np.sqrt(2)

    latent = noise(1)[:, 0]
    if task == "classification":
        signal = y = latent > np.quantile(latent, 1 - shape)
    else:
        signal, y = latent, np.exp(shape * latent) if shape else latent
    X = 0.7 * signal[:, None] + noise(HALVES.size)
    return Table.encode(X, y, groups=groups if group_size > 1 else None, task=task)


def gains(task: str, design: str, learner: str, n_tables: int) -> Iterator[dict[str, Gain]]:
    """For each generated table, the gain of one half over the other in each metric."""
    model = getattr(learners, LEARNERS[task][learner])()
    for seed in range(n_tables):
        table = generate(task, design, seed)
        splits = Splits.cross_validation(table, 10, 1, seed)
        both = [predict(table.select(half), model, splits) for half in HALVES]
        tests = {name: Jackknife(Scorer.of(name, table), table, splits) for name in METRICS[task]}
        yield {name: test.gain(*map(test.estimate, both)) for name, test in tests.items()}


def level(task: str, design: str, learner: str, n_tables: int) -> pd.Series:
    """For each metric, the share of verdicts that claim a difference."""
    claims = [
        {name: gain.verdict(0) in ("better", "worse") for name, gain in found.items()}
        for found in gains(task, design, learner, n_tables)
    ]
    return pd.DataFrame(claims).mean()


if __name__ == "__main__":
    n_tables = int(sys.argv[1]) if sys.argv[1:] else 2000
    for task in sys.argv[2:] or DESIGNS:
        rows = {
            f"{design}, {learner}": 100 * level(task, design, learner, n_tables)
            for design in DESIGNS[task]
            for learner in LEARNERS[task]
        }
        print(pd.DataFrame(rows).T.to_markdown(floatfmt=".1f"), end="\n\n", flush=True)
