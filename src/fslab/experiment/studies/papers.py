"""A paper's figures beside ours."""

import numpy as np
import pandas as pd

from fslab.experiment.studies.cells import Study

IDENTIFYING = ("paper", "table", "row", "dataset", "selector", "search", "k", "margin", "learner")

#: Learners whose results depend on random draws that fslab does not make as Weka does.
RANDOMISED = ("ripper", "bftree", "mlp", "rf")
#: A figure counts as reproduced within this many points, which allows for its rounding.
TOLERANCE = 0.15


def comparison(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each published figure whose data is known. Accuracies are in percent.

    ``reproduced`` selects on all rows as the paper did, ``nested`` inside each fold, and
    ``baseline`` not at all. A cell that has not run is blank.
    """
    latest = {run["tag.cell"]: run for run in runs.to_dict("records") if "tag.cell" in run}
    rows = []
    for row, cells in study.published():
        paper, nested = (latest.get(cells[each].key, {}) for each in ("paper", "nested"))
        rows.append(
            {name: row[name] for name in IDENTIFYING}
            | {
                "published": float(row["published"]),
                "reproduced": 100 * paper.get("accuracy", np.nan),
                "nested": 100 * nested.get("accuracy", np.nan),
                "baseline": 100 * nested.get("baseline_accuracy", np.nan),
                "published_features": row["published_features"],
                "reproduced_features": paper.get("n_selected", np.nan),
                "nested_features": nested.get("n_selected_mean", np.nan),
                "reproduced_seconds": _seconds(paper),
                "nested_seconds": _seconds(nested),
                "weka_agrees": row["weka_agrees"],
                "note": " ".join(cells["paper"].notes),
            }
        )
    return pd.DataFrame(rows).round(2)


def _seconds(run: dict[str, float]) -> float:
    return run.get("select_seconds", np.nan) + run.get("fit_seconds", np.nan)


def findings(table: pd.DataFrame) -> dict[str, float]:
    """How near we come to the figures that Weka reproduces, and what nesting leaves of gains."""
    table = table.dropna(subset=["reproduced", "nested"])
    agreed = table[table["weka_agrees"] == "yes"]
    miss, randomised = (
        (agreed["reproduced"] - agreed["published"]).abs(),
        agreed["learner"].isin(RANDOMISED),
    )
    selected = table[table["selector"] != "none"]
    found = {
        "cells": len(table),
        "exact_cells": (~randomised).sum(),
        "exact_cells_reproduced": (miss[~randomised].round(6) <= TOLERANCE).sum(),
        "randomised_cells": randomised.sum(),
        "randomised_mean_miss": miss[randomised].mean(),
        "mean_reproduced_gain": (selected["reproduced"] - selected["baseline"]).mean(),
        "mean_nested_gain": (selected["nested"] - selected["baseline"]).mean(),
    }
    return {name: np.round(value, 2).item() for name, value in found.items() if np.isfinite(value)}
