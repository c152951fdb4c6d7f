"""What ``fslab recommend`` prints."""

import json
import logging
import shlex
from dataclasses import dataclass
from math import isfinite
from typing import TYPE_CHECKING, Any

from fslab.cli.console import print_table
from fslab.errors import printable, redact
from fslab.experiment.config.job import Job
from fslab.experiment.config.overrides import last_of_each
from fslab.meta.advice import Advice
from fslab.meta.aims import Aim
from fslab.meta.gains import COVERAGE
from fslab.metrics import Metric, get_metric

if TYPE_CHECKING:
    from fslab.meta.verify import Verification

log = logging.getLogger("fslab")

#: What is printed of a plan.
Entry = dict[str, Any]


@dataclass(frozen=True)
class Findings:
    """The advice for a table, and what came of trying it."""

    job: Job
    metric: Metric  #: the user's; the estimates are in that of the aim
    aim: Aim
    advice: list[Advice]
    novelties: list[str]
    verification: Verification | None
    n_held_out: int

    def print_json(self) -> None:
        for warning in self._warnings():
            log.warning(warning)
        print(json.dumps([entry for _, entry in self._entries()], indent=1))

    def print_text(self, select: str) -> None:
        """``select`` is the command that would choose the table's columns."""
        entries = self._entries()
        rows = [self._row(number, *pair) for number, pair in enumerate(entries, 1)]
        print(*self._warnings(), sep="\n")
        print_table([[row.get(name, "not tried") for name in rows[0]] for row in rows], [*rows[0]])
        print(
            f"\nEstimates, in points of {get_metric(self.aim.metric).title}: gain is over the same "
            "learner on all features,\nand behind is against the best plan."
        )
        if held_out := entries[0][1].get("held_out"):
            name, text = self.metric.name, self.metric.text
            print(
                f"\nPlan 1 won the trials, which flatter it. On {self.n_held_out:,} rows that had "
                f"no say in the choice its\n{self.metric.title} is {text(held_out[name])} (all "
                f"features: {text(held_out[f'baseline_{name}'])}). Run: {held_out['run_id']}"
            )
        print()
        for number, (_, entry) in enumerate(entries, 1):
            print(printable(f"{number}. {entry['command']}\n   Why: {entry['reason']}."))
        print(printable(f"\nThese methods are worth a study. To choose the columns: {select}"))

    def _warnings(self) -> list[str]:
        found = []
        if self.verification and not self.verification.winner:
            found.append("Nothing was verified, since every plan failed.")
        if self.novelties:
            found.append(
                "This table lies outside what the knowledge base has seen: "
                f"{'; '.join(self.novelties)}. Take the estimates as guesses"
                + ("." if self.verification else ", and use --verify.")
            )
        return found

    def _entries(self) -> list[tuple[Advice, Entry]]:
        """Best first. The plans that were tried come first, in the order that was found."""
        trials = self.verification.trials if self.verification else {}
        places = {plan: place for place, plan in enumerate(trials)}
        advice = sorted(self.advice, key=lambda each: places.get(each.plan, len(places)))
        entries = [self._entry(each) for each in advice]
        for entry, trial in zip(entries, trials.values(), strict=False):
            entry["trial"] = {"run_id": trial.run_id, **trial.metrics}
        if self.verification and (winner := self.verification.winner):
            own = {"run_id": winner.run_id, "rows": self.n_held_out}
            entries[0]["held_out"] = own | winner.metrics
        return list(zip(advice, entries, strict=True))

    def _entry(self, advice: Advice) -> Entry:
        plan, own, cv = advice.plan, self.job.overrides, self.job.settings["cv"]
        words = last_of_each([*own, *plan.overrides, *own])
        expected = {
            "expected_gain": advice.gain,
            "expected_gain_low": advice.low,
            "expected_gain_high": advice.high,
            "expected_behind": advice.behind,
            "expected_seconds": advice.seconds * cv["folds"] * cv["repeats"],
        }
        return {
            **plan._asdict(),
            **{name: round(each, 4) if isfinite(each) else None for name, each in expected.items()},
            "expected_features": advice.n_kept,
            "expected_metric": self.aim.metric,
            "reason": advice.reason,
            "similar": [
                dict(zip(("table", "place", "of"), each, strict=True)) for each in advice.similar
            ],
            "command": shlex.join(["fslab", "run", *map(redact, words)]),
            "outside_knowledge": self.novelties,
        }

    def _row(self, number: int, advice: Advice, entry: Entry) -> dict[str, object]:
        gain, low, high = (
            f"{100 * each:+z.1f}" if isfinite(each) else "?"
            for each in (advice.gain, advice.low, advice.high)
        )
        seconds = entry["expected_seconds"]
        row = {
            "": number,
            "selector": advice.plan.method,
            "learner": advice.plan.model,
            "gain": gain * advice.plan.selects,
            f"{COVERAGE:.0%} interval": f"{low} to {high}" * advice.plan.selects,
            "behind": f"{100 * advice.behind:.1f}",
            "kept": advice.n_kept,
            "time": "?" if seconds is None else "<1 s" if seconds < 1 else f"~{seconds:,.0f} s",
        }
        if trial := entry.get("trial"):
            row[f"trial {self.metric.title}"] = self.metric.text(trial[self.metric.name])
        return row
