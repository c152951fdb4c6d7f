"""From a store to a report's files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import pandas as pd

from fslab.errors import require, unknown
from fslab.experiment.store.runs import as_frame, failed_runs, finished_runs
from fslab.experiment.store.store import Store
from fslab.pages.content import Block, HtmlTable, Links, Paragraph, Section
from fslab.pages.drawing import MARK, Figure
from fslab.pages.latex import latex
from fslab.pages.page import render
from fslab.progress import progress
from fslab.report.experiment import Chapter, chapter
from fslab.report.nesting import overview

PAGE, PICTURE, ANSWERS = "index.html", "nesting.png", "tables/answers.csv"
MARKS = dict.fromkeys([PAGE, PICTURE], re.escape(MARK))


_FOOTER = "Distinguishable means p < 0.05 after Holm's correction."
_PROFILES = {
    "default": (
        "This page comes from the default profile, which leaves out the slowest runs and most of "
        "the meta-learner's tables. The manual's figures come from the full profile, and so differ "
        "somewhat. For those, set profile: full in params.yaml."
    ),
    "full": "This page comes from the full profile.",
}

Files = dict[str, bytes | pd.DataFrame]


def read_chapters(
    store: Store, names: Sequence[str], n_detailed: int, control: str | None = None
) -> list[Chapter]:
    """The named experiments, or else all that have finished runs."""
    known, chapters = store.experiment_names(), []
    for name in set(names) - set(known):
        raise unknown("experiment", name, known)
    wanted = list(dict.fromkeys(names or known))
    with progress("Reporting", len(wanted), "experiments") as advance:
        for name in wanted:
            runs = finished_runs(store, name)
            require(runs or not names, f"The experiment {name!r} has no finished fslab runs.")
            if runs:
                frame, failed = as_frame(runs), failed_runs(store, name, runs)
                made = chapter(name, frame, store, n_detailed, control=control, failed=failed)
                chapters.append(made)
            advance(1)
    require(chapters, "There are no finished runs to report. Make some with `fslab run`.")
    methods = sorted({name for each in chapters for name in each.files["results"]["method"]})
    if control not in (None, *methods):
        raise unknown("method", control, methods)
    return chapters


def report_files(chapters: Sequence[Chapter], figure_format: str = "svg") -> Files:
    """The content of each file, by its path in the report's folder."""
    answers = pd.DataFrame([each.answer for each in chapters]).sort_values("experiment")
    files: Files = {ANSWERS: answers}
    parts = [(each.section, each.files) for each in chapters]
    if found := overview([each.files["paper"] for each in chapters if "paper" in each.files]):
        parts, files[PICTURE] = [(found[0], {}), *parts], found[1]
    profiles = {each.profile for each in chapters}
    profile = next((text for name, text in _PROFILES.items() if name in profiles), None)
    blocks: list[Block] = [Paragraph(profile, "note")] if profile else []
    for section, frames in parts:
        paths = [_add(files, *each) for each in _files_of(section, frames, figure_format)]
        links = Section("Tables and figures as files", [Links("", paths)], collapsed=True)
        blocks.append(replace(section, blocks=[*section.blocks, links]))
    page = render("Feature selection report", blocks, _FOOTER, navigation=len(parts) > 1)
    return files | {PAGE: page.encode()}


def _files_of(
    section: Section, frames: dict[str, pd.DataFrame], figure_format: str
) -> Iterator[tuple[str, str, str, bytes | pd.DataFrame]]:
    """The folder, name, extension and content of each of a chapter's files."""
    title = section.title[:80]
    for kind, frame in frames.items():
        yield "tables", f"{title}-{kind}", "csv", frame.round(6)
    for block in _within(section):
        if isinstance(block, HtmlTable) and block.file:
            yield "tables", f"{title}-{block.file}", "csv", block.frame.round(6)
            yield "tables", f"{title}-{block.file}", "tex", latex(block).encode()
        elif isinstance(block, Figure):
            subject = "-".join(re.findall(r"\w+", re.split("[.,]", block.caption)[0].lower())[:4])
            content = block.svg if figure_format == "svg" else block.saved(figure_format)
            yield "figures", f"{title}-{subject}", figure_format, content


def _within(section: Section) -> Iterator[Block]:
    for block in section.blocks:
        yield from _within(block) if isinstance(block, Section) else [block]


def _add(
    files: Files, folder: str, preferred: str, extension: str, content: bytes | pd.DataFrame
) -> str:
    """Add a file under a name that is safe on every file system, numbered if it is taken."""
    stem, taken = re.sub(r"[^A-Za-z0-9_-]+", "_", preferred)[:150], {path.lower() for path in files}
    paths = (f"{folder}/{stem}{f'-{number}' * (number > 1)}.{extension}" for number in count(1))
    files[path := next(path for path in paths if path.lower() not in taken)] = content
    return path
