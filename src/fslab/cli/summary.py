"""What a run or a sweep prints at its end: a table for each metric, and the best run."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from fslab.cli.console import print_table
from fslab.errors import printable, redact
from fslab.evaluation.winner import optimism
from fslab.experiment.config.job import GROUPS, Job
from fslab.experiment.config.overrides import section_of
from fslab.experiment.running import predictions
from fslab.experiment.running.record import Outcome, Record
from fslab.experiment.store.location import Location
from fslab.metrics import Metric, get_metric

_LISTED_FEATURES = 30
#: By the tag ``beats_trivial``: the mark beside a score, and what it means.
_TRIVIAL_MARKS = {
    "no": ("!", "does not beat the trivial model"),
    "unclear": ("?", "may not beat the trivial model: its lead is within chance"),
}


class _Run(NamedTuple):
    job: Job
    record: Record
    run_id: str | None
    swept: str  #: the settings outside the groups in which the sweep's runs differ

    @property
    def tags(self) -> dict[str, str]:
        return {name.removeprefix("fslab."): text for name, text in self.record.tags.items()}

    @property
    def metric(self) -> Metric:
        return get_metric(self.tags["metric"])

    @property
    def value(self) -> float:
        return self.record.metrics.get(self.metric.name, float("nan"))


def print_summary(computed: list[Outcome], others: Counter[str]) -> None:
    """Print the jobs that have a record, and how many ended in each state but "finished".

    A job that is "not logged" has a record, and no run id.
    """
    pairs = zip(computed, _swept([each.job for each in computed]), strict=True)
    runs = [_Run(e.job, e.record, e.run_id, swept) for e, swept in pairs if e.record]
    for alike in _grouped(runs, lambda run: run.metric.name):
        rows = [_row(run) for run in alike]
        headers = [name for name in rows[0] if any(row[name] for row in rows)]
        print()
        print_table([[row[name] for name in headers] for row in rows], headers)
    print()
    lines = [*_legend(runs), *(_kept(runs[0]) if len(runs) == 1 else _winners(runs))]
    if others:
        lines.append(", ".join(f"{n} {state}" for state, n in others.items()) + " (see above).")
    where = Location.current()
    lines.append("See one run in full: fslab show RUN_ID")
    lines.append("Compare the runs: " + (redact(where.uri) if where.is_server else "fslab ui"))
    print(printable("\n".join(lines)))


def _grouped(runs: Iterable[_Run], key: Callable[[_Run], Hashable]) -> list[list[_Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _swept(jobs: list[Job]) -> list[str]:
    general = [
        [each for each in job.overrides if section_of(each) not in (*GROUPS, "protocol")]
        for job in jobs
    ]
    common = set.intersection(*map(set, general))
    return [" ".join(each for each in own if each not in common) for own in general]


def _row(run: _Run) -> dict[str, str]:
    job, metrics, name = run.job, run.record.metrics, run.metric.name

    def number(key: str, sign: str = "") -> str:
        return run.metric.format(metrics[key], sign) if key in metrics else ""

    mark, _ = _TRIVIAL_MARKS.get(run.tags["beats_trivial"], ("", ""))
    verdict = run.tags.get("verdict", "")
    interval = f"{number('gain_low', '+')} to {number('gain_high', '+')}"
    return {
        "\ndataset": job.table,
        "\nselector": job.method,
        "\nlearner": job.learner,
        "\nsettings": run.swept,
        f"\n{name}": f"{number(name) or 'undefined'} {mark}".strip(),
        f"baseline\n{name}": number(f"baseline_{name}"),
        f"trivial\n{name}": number(f"trivial_{name}"),
        f"gain in\n{name}": number("gain", "+"),
        "95% interval\nof the gain": interval if verdict and "gain_low" in metrics else "",
        "\nverdict": "(optimistic)" if job.settings["protocol"] == "paper" else verdict,
        "\nkept": f"{metrics['n_selected']:.0f}/{metrics['n_features']:.0f}",
        "\nstability": f"{metrics['stability']:.2f}" if "stability" in metrics else "",
    }


def _legend(runs: list[_Run]) -> Iterable[str]:
    lines = ["The baseline is the same learner on all features; the trivial model uses none."]
    for run in runs:
        tags, settings = run.tags, run.job.settings
        if settings["metric"] == "auto" and not run.metric.is_mean:
            lines.append(f"{run.job.source} is imbalanced, so the metric is {run.metric.name}.")
        if "positive" in tags and (settings["positive"] is not None or not run.metric.is_mean):
            lines.append(f"The positive class of {run.job.source} is {tags['positive']!r}.")
        if tags["beats_trivial"] in _TRIVIAL_MARKS:
            lines.append("{} This model {}.".format(*_TRIVIAL_MARKS[tags["beats_trivial"]]))
        if settings["protocol"] == "paper":
            lines.append("Optimistic runs selected on the test rows too, so they get no verdict.")
    return dict.fromkeys(lines)


def _kept(run: _Run) -> list[str]:
    names = json.loads(run.record.files["selection.json"])["selected"]
    more = ", ..." if len(names) > _LISTED_FEATURES else ""
    return [
        f"Kept: {', '.join(names[:_LISTED_FEATURES]) or 'nothing'}{more}",
        f"Run:  {run.run_id or 'not logged yet'}",
    ]


def _winners(runs: list[_Run]) -> Iterator[str]:
    """The best of each set of runs whose scores can be compared."""

    def setting(run: _Run) -> tuple[Any, ...]:
        shared = run.job.digest("dataset", "cv", "seed", "cost", "positive")
        return run.record.lineage.md5, run.metric.name, shared

    def rank(run: _Run) -> tuple[Any, ...]:
        merit, kept = run.metric.value(run.value), run.record.metrics["n_selected"]
        return -round(merit, 9), kept, run.job.method, run.job.learner

    nested = [
        r for r in runs if r.job.settings["protocol"] == "nested" and "gain" in r.record.metrics
    ]
    for alike in _grouped(nested, setting):
        selecting = [run for run in alike if "verdict" in run.tags]
        if len(rivals := sorted(selecting or alike, key=rank)) > 1:
            yield _winner(rivals, "selections" if selecting else "learners")
            yield from (f"  {line}" for line in _kept(rivals[0]))


def _winner(rivals: list[_Run], kind: str) -> str:
    bias = optimism(
        [
            predictions.read_candidate(
                run.record.files[predictions.FILE], run.tags, run.job.settings["cost"], run.value
            )
            for run in rivals
        ]
    )
    job, record, _, swept = best = rivals[0]
    metric = best.metric
    where = f"{job.table} {swept}".strip()
    gain = f", and its gain {metric.format(record.metrics['gain'] - bias, '+')}"
    return (
        f"The best of {len(rivals)} {kind} on {where} is {job.method} with {job.learner}.\n"
        f"  Corrected for having been picked, its {metric.name} is "
        f"{metric.format(best.value - metric.value(bias))}{gain * ('verdict' in best.tags)}."
    )
