"""The table and the metrics that a study leaves for DVC.

They hold no run ids and no times, so the same results always give the same bytes.
"""

import json
from pathlib import Path

import pandas as pd

from fslab.data.io.writing import write_table
from fslab.experiment.studies.cells import Study
from fslab.experiment.studies.papers import comparison, findings

_LABELS = {"tag.table": "dataset", "tag.method": "selector", "tag.learner": "learner"}
_MEASURES = ["accuracy", "baseline_accuracy", "gain", "n_features", "n_selected", "n_selected_mean"]


def write_study_files(study: Study, runs: pd.DataFrame, folder: Path) -> list[Path]:
    """Write NAME.csv and NAME.json, and return their paths."""
    if runs.empty:
        return []
    if study.paper:
        table = comparison(study, runs).drop(columns=["reproduced_seconds", "nested_seconds"])
        metrics: dict[str, object] = dict(findings(table))
    else:
        table = runs[[*_LABELS, "protocol", "seed", *_MEASURES]].rename(columns=_LABELS).round(4)
        means = table.groupby("selector", sort=False)[["accuracy", "n_selected_mean"]].mean()
        metrics = {"cells": len(table), "accuracy": round(table["accuracy"].mean(), 4)}
        if len(means) <= 4:  # more would make `dvc metrics show` too wide to read
            metrics |= means["accuracy"].round(4).to_dict()
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{study.name}.csv", folder / f"{study.name}.json"]
    write_table(table, paths[0], overwrite=True)
    paths[1].write_text(json.dumps(metrics, indent=1) + "\n")
    return paths
