"""What ``fslab recommend`` prints."""

import json
import logging
import shlex
from math import isfinite
from typing import TYPE_CHECKING, Any

from fslab.cli.console import print_table
from fslab.errors import printable, redact
from fslab.experiment.config.job import Job
from fslab.experiment.config.overrides import last_of_each
from fslab.meta.advice import Advice

if TYPE_CHECKING:
    from fslab.meta.verify import Verification

log = logging.getLogger("fslab")

#: What is printed of a plan.
Entry = dict[str, Any]


def print_advice(
    job: Job,
    aim: str,
    advice: list[Advice],
    novelties: list[str],
    verification: Verification | None,
    n_held_out: int,
    *,
    as_json: bool,
) -> None:
    """Print the plans, best first. Those that were tried come first, in the order found."""
    trials = verification.trials if verification else {}
    places = {plan: place for place, plan in enumerate(trials)}
    advice = sorted(advice, key=lambda each: places.get(each.plan, len(places)))
    entries = [_entry(job, each) | {"outside_knowledge": novelties} for each in advice]
    for entry, trial in zip(entries, trials.values(), strict=False):
        entry["trial"] = {"run_id": trial.run_id, **trial.metrics}
    if verification and (winner := verification.winner):
        entries[0]["held_out"] = {"run_id": winner.run_id, "rows": n_held_out, **winner.metrics}
    elif verification:
        log.warning("Nothing was verified. Try a larger --budget, or dataset.max_rows=10000.")

    say = log.warning if as_json else print
    if novelties:
        say(
            f"This table lies outside what the knowledge base has seen: {'; '.join(novelties)}. "
            "Take the estimates as guesses" + ("." if verification else ", and use --verify.")
        )
    if as_json:
        print(json.dumps(entries, indent=1))
    else:
        _print_text(advice, entries, "cost" if aim == "cost" else "accuracy")


def _entry(job: Job, advice: Advice) -> Entry:
    plan, cv = advice.plan, job.settings["cv"]
    words = last_of_each([*job.overrides, *plan.overrides, *job.overrides])
    expected = {
        "expected_gain": advice.gain,
        "expected_behind": advice.behind,
        "expected_seconds": advice.seconds * cv["folds"] * cv["repeats"],
    }
    return {
        **plan._asdict(),
        **{name: round(value, 4) if isfinite(value) else None for name, value in expected.items()},
        "expected_features": advice.n_kept,
        "similar": [
            dict(zip(("table", "place", "of"), each, strict=True)) for each in advice.similar
        ],
        "command": shlex.join(["fslab", "run", *map(redact, words)]),
    }


def _print_text(advice: list[Advice], entries: list[Entry], metric: str) -> None:
    rows = [
        _row(number, *pair, metric)
        for number, pair in enumerate(zip(advice, entries, strict=True), 1)
    ]
    print()
    print_table([[row.get(name, "not tried") for name in rows[0]] for row in rows], list(rows[0]))
    unit = "balanced accuracy" if metric == "cost" else "accuracy"
    print(
        f"\nEstimates, in points of {unit}: gain is over the same learner on all features, and"
        "\nbehind is against the most accurate plan. Later plans cover for the earlier ones."
    )
    if held_out := entries[0].get("held_out"):
        cost = f", at a cost of {held_out['cost']:.3f}" if "cost" in held_out else ""
        print(
            f"\nPlan 1 won the trials, which flatter it. On {held_out['rows']:,} rows that had no "
            f"say in the choice its\naccuracy is {held_out['accuracy']:.1%}{cost} (all features: "
            f"{held_out['baseline_accuracy']:.1%}). Run: {held_out['run_id']}"
        )
    print()
    for number, entry in enumerate(entries, 1):
        print(printable(f"{number}. {entry['command']}"))


def _row(number: int, advice: Advice, entry: Entry, metric: str) -> dict[str, object]:
    seconds = entry["expected_seconds"]
    row = {
        "": number,
        "selector": advice.plan.method,
        "learner": advice.plan.model,
        "gain": f"{100 * advice.gain:+.1f}" if isfinite(advice.gain) else "?",
        "behind": f"{100 * advice.behind:.1f}",
        "kept": advice.n_kept,
        "time": "?" if seconds is None else "<1 s" if seconds < 1 else f"~{seconds:,.0f} s",
        "its place on similar tables": ", ".join("{} {}/{}".format(*e) for e in advice.similar),
    }
    if trial := entry.get("trial"):
        row[f"trial {metric}"] = format(trial[metric], ".3f" if metric == "cost" else ".1%")
    return row
