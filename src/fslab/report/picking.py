"""A winner's score and gain, corrected for its having been picked from many."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from fslab.evaluation.winner import optimism
from fslab.experiment.running import predictions
from fslab.experiment.store.store import Store
from fslab.report.results import Results, best_first


def with_optimism(results: Results, store: Store, datasets: list[str]) -> Results:
    """The results, with the ``optimism`` of the best run on each of these datasets.

    It stays unknown if one of the dataset's runs has lost its predictions.
    """
    found = pd.Series(np.nan, results.rows.index)
    for name, rivals in best_first(results.contenders).groupby("dataset"):
        with suppress(MlflowException, OSError):
            if len(rivals) == 1 or name in datasets:
                found[rivals.index[0]] = results.scale.factor * _optimism(rivals["run"], store)
    return replace(results, rows=results.rows.assign(optimism=found))


def _optimism(runs: pd.Series, store: Store) -> float:
    if len(runs) == 1:
        return 0.0
    return optimism(
        [
            predictions.read_candidate(
                store.read_text(run.run_id, predictions.FILE),
                run.tags,
                run.job.settings["cost"],
                run.metrics[run.tags["metric"]],
            )
            for run in runs
        ]
    )
