"""Warm timing, and the tables in docs/benchmarks.md."""

import re
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"

#: The same allowance as WekaJob.java gives Weka.
MAX_RUNS, MAX_SECONDS = 20, 4


class Timed(NamedTuple):
    seconds: float
    answer: Any


def timed(job: Callable[[], Any], *, warm_up: bool = True, budget: float = MAX_SECONDS) -> Timed:
    """The best time of several runs."""
    if warm_up:
        job()
    times: list[float] = []
    while len(times) < MAX_RUNS and sum(times) < budget:
        began = perf_counter()
        answer = job()
        times.append(perf_counter() - began)
    return Timed(min(times), answer)


def seconds(value: float) -> str:
    return f"{value:.0f} s" if value >= 100 else f"{value:.3g} s" if value >= 0.001 else "<0.001 s"


def publish(name: str, row: list[str]) -> None:
    """Print a row, and put it in the page's table of that name, replacing the job's old row."""
    line = "| " + " | ".join(row) + " |"
    print(line, flush=True)
    page = PAGE.read_text(encoding="utf-8")
    table = re.search(rf"<!-- {name} -->\n((?:\|.*\n)+)", page)
    lines = {each.split(" | ")[0]: each for each in [*table[1].splitlines(), line]}
    text = "".join(f"{each}\n" for each in lines.values())
    PAGE.write_text(page[: table.start(1)] + text + page[table.end(1) :], encoding="utf-8")
