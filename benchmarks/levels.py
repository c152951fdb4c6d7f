"""How often a run's verdict is wrong, by simulation: ``python -m benchmarks.levels [TABLES]``.

In each scenario two models are truly equal, although every sample favours one. A verdict claims a
difference if its interval leaves out zero.

*Halves*: a learner on one half of a table's columns, against the other half, which is as useful.
*Selection on noise*: the same with forty noise columns, of which each half keeps its best two.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fslab import learners
from fslab.data import Table
from fslab.evaluation.protocol import Splits, predict, select
from fslab.evaluation.significance import BETTER, WORSE, Gain, Jackknife
from fslab.metrics import Scorer
from fslab.selection import RankSelector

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
SCENARIOS = ("halves", "halves, knn", "halves, knn, 5 repeats", "selection on noise")
#: The default learner, and nearest neighbours, whose folds depend most on each other.
LEARNERS = {"classification": ("NaiveBayes", "KNN"), "regression": ("Ridge", "KNNRegressor")}


def generate(task: str, design: str, n_columns: int, strength: float, seed: int) -> Table:
    """A table in which each column is the same signal, of some strength, plus its own noise."""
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
    X = strength * signal[:, None] + noise(n_columns)
    return Table.encode(X, y, groups=groups if group_size > 1 else None, task=task)


def gains(task: str, design: str, scenario: str, n_tables: int) -> Iterator[dict[str, Gain]]:
    """For each generated table, one model's gain over the other in each metric."""
    model = getattr(learners, LEARNERS[task]["knn" in scenario])()
    on_noise, n_repeats = "noise" in scenario, 5 if "repeats" in scenario else 1
    for seed in range(n_tables):
        table = generate(task, design, *((40, 0) if on_noise else (6, 0.7)), seed)
        splits, both = Splits.cross_validation(table, 10, n_repeats, n_repeats * seed), []
        for half in map(table.select, np.split(table.columns, 2)):
            chosen = (
                select(half, RankSelector("anova", k=2), splits, "nested") if on_noise else None
            )
            both.append(predict(half, model, splits, chosen))
        tests = {name: Jackknife(Scorer.of(name, table), table, splits) for name in METRICS[task]}
        yield {name: test.gain(*map(test.estimate, both)) for name, test in tests.items()}


def level(task: str, design: str, scenario: str, n_tables: int) -> pd.Series:
    """For each metric, the share of verdicts that claim a difference that is not there."""
    verdicts = pd.DataFrame(
        {name: gain.verdict(0) for name, gain in found.items()}
        for found in gains(task, design, scenario, n_tables)
    )
    return verdicts.isin([BETTER, WORSE]).mean()


if __name__ == "__main__":
    n_tables = int(sys.argv[1]) if sys.argv[1:] else 1000
    for task, designs in DESIGNS.items():
        rows = {
            f"{design}: {scenario}": 100 * level(task, design, scenario, n_tables)
            for design in designs
            for scenario in SCENARIOS
        }
        print(pd.DataFrame(rows).T.to_markdown(floatfmt=".1f"), end="\n\n", flush=True)
