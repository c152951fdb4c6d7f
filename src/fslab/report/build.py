"""From a store to a report's files."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

import pandas as pd

from fslab.errors import require, unknown
from fslab.experiment.store.runs import as_frame, finished_runs
from fslab.experiment.store.store import Store
from fslab.progress import progress
from fslab.report.content import Block, HtmlTable, Section
from fslab.report.drawing import MARK
from fslab.report.experiment import Chapter, chapter
from fslab.report.nesting import overview
from fslab.report.page import render

PAGE, PICTURE, ANSWERS = "index.html", "nesting.png", "tables/answers.csv"
MARKS = dict.fromkeys([PAGE, PICTURE], re.escape(MARK))


def read_chapters(store: Store, names: Sequence[str], n_detailed: int) -> list[Chapter]:
    """The named experiments, or else all that have finished runs."""
    known, chapters = store.experiment_names(), []
    for name in set(names) - set(known):
        raise unknown("experiment", name, known)
    wanted = list(dict.fromkeys(names or known))
    with progress("Reporting", len(wanted), "experiments") as advance:
        for name in wanted:
            runs = as_frame(finished_runs(store, name))
            require(len(runs) or not names, f"The experiment {name!r} has no finished fslab runs.")
            if len(runs):
                chapters.append(chapter(name, runs, store, n_detailed))
            advance(1)
    require(chapters, "There are no finished runs to report. Make some with `fslab run`.")
    return chapters


def report_files(chapters: Sequence[Chapter]) -> dict[str, bytes | pd.DataFrame]:
    """The content of each file, by its path in the report's folder."""
    answers = pd.DataFrame([each.answer for each in chapters]).sort_values("experiment")
    files: dict[str, bytes | pd.DataFrame] = {ANSWERS: answers}
    links: dict[str, list[str]] = {}
    for each in chapters:
        title = each.section.title
        for kind, frame in (*each.files.items(), *_filed(each.section)):
            name = _free_name(f"{title[:80]}-{kind}", {path.lower() for path in files})
            files[f"tables/{name}"] = frame.round(6)
            links.setdefault(title, []).append(name)
    sections = [each.section for each in chapters]
    if found := overview([each.files["paper"] for each in chapters if "paper" in each.files]):
        sections, files[PICTURE] = [found[0], *sections], found[1]
    return files | {PAGE: render(sections, links).encode()}


def _filed(block: Block) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(block, HtmlTable) and block.file:
        yield block.file, block.frame
    for inner in block.blocks if isinstance(block, Section) else ():
        yield from _filed(inner)


def _free_name(wish: str, taken: set[str]) -> str:
    """A name that is safe on every file system, numbered if it is taken."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", wish)
    names = (f"{stem}{f'-{number}' * (number > 1)}.csv" for number in count(1))
    return next(name for name in names if f"tables/{name}".lower() not in taken)
