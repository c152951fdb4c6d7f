"""What a reader needs around the results: the study, its profile, the names, and what failed."""

from collections.abc import Sequence

import pandas as pd

from fslab.experiment.config import sources
from fslab.experiment.store.runs import FailedRun
from fslab.experiment.studies.cells import Study
from fslab.pages.content import Block, HtmlTable, Paragraph, Section

_TERMS = {
    "plan": "A selection method with a learner.",
    "kept": "The number of features that a method keeps when it is given all rows.",
    "margin": "The score that a feature must exceed to be kept.",
    "gain": "The lead over the same learner on all features, positive when better.",
    "nested": "Selected inside each fold, so that no test row had a say.",
    "optimistic": "Selected on all rows before cross-validation, which flatters the score.",
}


def study_of(experiment: str, runs: pd.DataFrame) -> Study | None:
    """The study that made these runs, if its file is at hand."""
    made_by_study = "tag.cell" in runs and experiment in sources.files("study")
    return Study(experiment) if made_by_study else None


def profile_of(study: Study, runs: pd.DataFrame) -> str | None:
    """Which profile made the runs; None if the study is the same in both."""
    slow = {cell.key for cell in study.cells("full") if cell.profile == "full"}
    return None if not slow else "full" if runs["tag.cell"].isin(slow).any() else "default"


def study_blocks(study: Study, runs: pd.DataFrame) -> list[Block]:
    said = [study.about, "Paper: " * bool(study.paper) + study.citation]
    if profile := profile_of(study, runs):
        n_full = len({cell.key for cell in study.cells("full")})
        said.append(
            f"Profile: {profile}, with {runs['tag.cell'].nunique():,} of the full profile's "
            f"{n_full:,} runs."
        )
    return [Paragraph("\n".join(filter(None, said)), "note")] * any(said)


def glossary(runs: pd.DataFrame) -> Section:
    """The selectors, searches and learners of these runs, as their config files describe them."""
    meanings = []
    for group in ("selector", "search", "learner"):
        files, used = sources.files(group), set(runs.get(group, [])) - {"none", "ranker"}
        names = sorted(used & files.keys())
        meanings += [(name, f"A {group}. {sources.description(files[name])}") for name in names]
    table = HtmlTable(pd.DataFrame([*meanings, *_TERMS.items()], columns=["name", "meaning"]))
    return Section("What the names mean", [table], collapsed=True)


def failure_blocks(failed: Sequence[FailedRun]) -> list[Block]:
    table = pd.DataFrame(failed, columns=["run id", "run", "error"])
    table["run id"] = table["run id"].str[:8]
    caption = "These are in no comparison. `fslab show RUN_ID` prints an error again."
    return [Section("Failed runs", [HtmlTable(table, caption, file="failed")])] * bool(failed)
