"""The table that ends a run or a sweep."""

import json
from collections import Counter
from typing import Any

import numpy as np

from fslab.cli.console import print_table, printable
from fslab.errors import redact
from fslab.evaluation.significance import holm, verdict
from fslab.experiment.config.job import GROUPS
from fslab.experiment.config.overrides import section_of
from fslab.experiment.running.record import Outcome
from fslab.experiment.store.location import Location

#: Metrics that are shares, and so read best in percent.
_SHARES = ("accuracy", "balanced_accuracy")
_LISTED_FEATURES = 30


def print_summary(computed: list[Outcome], others: Counter[str]) -> None:
    """Print the jobs that have a record, and how many ended in each state but "finished".

    A job that is "not logged" has a record, and no run id.
    """
    runs = list(map(_report, computed))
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
        print(f"Run:  {runs[0]['run_id'] or 'not logged yet'}")
    corrected = f"\nVerdicts allow for all {sum(tested)} comparisons (Holm); intervals do not."
    print(f"The baseline is the same learner on all features.{corrected * (sum(tested) > 1)}")
    if any(each["protocol"] == "paper" for each in runs):
        print("Optimistic runs selected on all rows, test rows included, so they get no verdict.")
    if others:
        print(", ".join(f"{count} {state}" for state, count in others.items()) + " (see above).")
    where = Location.current()
    print("Compare the runs: " + (redact(where.uri) if where.is_server else "fslab ui"))


def _report(outcome: Outcome) -> dict[str, Any]:
    job, _, record, run_id = outcome
    assert record is not None
    return {
        "run_id": run_id,
        "labels": {"dataset": job.table, "selector": job.method, "learner": job.learner},
        "overrides": job.overrides,
        "protocol": job.settings["protocol"],
        "metric": record.tags["fslab.metric"],
        "metrics": record.metrics,
        "selected": json.loads(record.files["selection.json"])["selected"],
    }


def _swept(runs: list[dict[str, Any]]) -> list[str]:
    """For each run, the settings outside the groups in which the runs differ."""
    general = [
        [each for each in run["overrides"] if section_of(each) not in (*GROUPS, "protocol")]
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
