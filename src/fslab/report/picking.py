"""A winner's score and gain, corrected for its having been picked from many."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fslab.evaluation.winner import optimism
from fslab.experiment.store.artifacts import out_of_fold
from fslab.experiment.store.store import Store
from fslab.report.results import Results, best_first


def with_optimism(results: Results, store: Store, datasets: list[str]) -> Results:
    """The results, with the ``optimism`` of the best run on each of these datasets.

    It stays unknown if one of the dataset's runs has lost its predictions.
    """
    found = pd.Series(np.nan, results.rows.index)
    for name, rivals in best_first(results.contenders).groupby("dataset"):
        if len(rivals) == 1:
            found[rivals.index[0]] = 0.0
        elif name in datasets:
            candidates = [each for run in rivals["run"] if (each := out_of_fold(store, run))]
            if len(candidates) == len(rivals):
                found[rivals.index[0]] = results.scale.factor * optimism(candidates)
    return replace(results, rows=results.rows.assign(optimism=found))
