"""The table and the metrics that a study leaves for DVC.

They hold no run ids and no times, so the same results always give the same bytes.
"""

import json

import pandas as pd

from fslab.experiment.studies.cells import Study
from fslab.experiment.studies.papers import comparison, findings

_LABELS = {"tag.table": "dataset", "tag.method": "selector", "tag.learner": "learner"}
_SELECTION = ["gain", "n_features", "n_selected", "n_selected_mean"]
#: With more selectors than this, their means would make `dvc metrics show` too wide to read.
_MAX_MEANS = 4


def study_marks(study: Study) -> dict[str, str]:
    """How each of the study's files begins."""
    header = (
        "paper,table,row,dataset,selector,"
        if study.paper
        else "dataset,selector,learner,protocol,seed,"
    )
    return {f"{study.name}.csv": rf"\A\W*{header}", f"{study.name}.json": r'\A\{\s+"cells": \d'}


def study_files(study: Study, runs: pd.DataFrame) -> dict[str, bytes | pd.DataFrame]:
    """The content of NAME.csv and NAME.json."""
    if runs.empty:
        return {}
    if study.paper:
        table = comparison(study, runs).drop(columns=["reproduced_seconds", "nested_seconds"])
        metrics = findings(table)
    else:
        table, metrics = _results(runs)
    text = json.dumps(metrics, indent=1) + "\n"
    return {f"{study.name}.csv": table, f"{study.name}.json": text.encode()}


def _results(runs: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, float]]:
    """A row for each cell; and the mean scores, also by selector if all cells have one metric."""
    used = list(runs["tag.metric"].unique())
    shown = [name for name in dict.fromkeys(["accuracy", *used]) if name in runs]
    scores = [each for name in shown for each in (name, f"baseline_{name}")]
    table = runs.reindex(columns=[*_LABELS, "protocol", "seed", *scores, *_SELECTION, "tag.metric"])
    table = table.rename(columns=_LABELS | {"tag.metric": "metric"}).round(4)
    metrics = {"cells": len(table)} | table[shown].mean().round(4).to_dict()
    if len(used) == 1 and used[0] in shown and table["selector"].nunique() <= _MAX_MEANS:
        metrics |= table.groupby("selector", sort=False)[used[0]].mean().dropna().round(4).to_dict()
    return table, metrics
