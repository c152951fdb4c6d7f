"""The table that ends a run or a sweep."""

from collections import Counter
from typing import Any

import numpy as np

from fslab.cli.console import print_table, printable
from fslab.errors import redact
from fslab.evaluation.significance import holm, verdict
from fslab.experiment.config.job import GROUPS, Job
from fslab.experiment.store.location import Location

#: Metrics that are shares, and so read best in percent.
_SHARES = ("accuracy", "balanced_accuracy")
_LISTED_FEATURES = 30


def print_summary(reports: list[dict[str, Any]]) -> None:
    runs = [each for each in reports if each["state"] == "finished"]
    tested = [
        each["protocol"] == "nested" and each["labels"]["selector"] != "none" for each in runs
    ]
    p_values = np.array([each["metrics"].get("gain_p_value", np.nan) for each in runs])
    adjusted = holm(np.where(tested, p_values, np.nan))
    rows = [_row(*pair) for pair in zip(runs, _swept(runs), adjusted, strict=True)]
    headers = list(dict.fromkeys(name for row in rows for name in row))
    print()
    print_table([[row.get(name, "") for name in headers] for row in rows], headers)
    print()
    if len(runs) == 1:
        names = runs[0]["selected"]
        more = ", ..." if len(names) > _LISTED_FEATURES else ""
        print(printable(f"Kept: {', '.join(names[:_LISTED_FEATURES]) or 'nothing'}{more}"))
        print(f"Run:  {runs[0]['run_id']}")
    corrected = f"\nVerdicts allow for all {sum(tested)} comparisons (Holm); intervals do not."
    print(f"The baseline is the same learner on all features.{corrected * (sum(tested) > 1)}")
    if any(each["protocol"] == "paper" for each in runs):
        print("Optimistic runs selected on all rows, test rows included, so they get no verdict.")
    if others := Counter(each["state"] for each in reports if each["state"] != "finished"):
        print(", ".join(f"{count} {state}" for state, count in others.items()) + " (see above).")
    where = Location.current()
    print("Compare the runs: " + (redact(where.uri) if where.is_server else "fslab ui"))


def _swept(runs: list[dict[str, Any]]) -> list[str]:
    """For each run, the settings outside the groups in which the runs differ."""
    general = [
        [each for each in run["overrides"] if Job.section(each) not in (*GROUPS, "protocol")]
        for run in runs
    ]
    common = set.intersection(*map(set, general))
    return [" ".join(each for each in own if each not in common) for own in general]


def _row(run: dict[str, Any], swept: str, p_value: float) -> dict[str, str]:
    metrics, metric = run["metrics"], run["metric"]
    scale, digits = (100, 1) if metric in _SHARES else (1, 3)

    def number(name: str, sign: str = "") -> str:
        return f"{scale * metrics[name]:{sign}.{digits}f}" if name in metrics else ""

    row = run["labels"] | ({"settings": swept} if swept else {})
    if metric != "accuracy":
        row["accuracy"] = f"{100 * metrics['accuracy']:.1f}"
    row |= {
        metric: number(metric),
        "baseline": number(f"baseline_{metric}"),
        "gain": number("gain", "+"),
    }
    interval = f"{number('gain_low', '+')} to {number('gain_high', '+')}"
    judged = "" if run["labels"]["selector"] == "none" else verdict(metrics.get("gain", 0), p_value)
    return row | {
        "95% interval": interval if "gain_low" in metrics and judged else "",
        "verdict": "(optimistic)" if run["protocol"] == "paper" else judged,
        "kept": f"{metrics['n_selected']:.0f}/{metrics['n_features']:.0f}",
        "stability": f"{metrics['stability']:.2f}" if "stability" in metrics else "",
    }
