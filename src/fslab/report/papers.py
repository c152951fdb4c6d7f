"""A paper's study: published, reproduced and nested side by side."""

import pandas as pd

from fslab.experiment import config
from fslab.experiment.cells import Study
from fslab.experiment.papers import TOLERANCE, findings
from fslab.report.answer import count
from fslab.report.content import Block, Paragraph, Section, Table
from fslab.report.results import ALL_FEATURES

#: A reproduced gain of fewer points than this is too small to take a share of.
_LEAST_GAIN = 0.05

_HEADINGS = {
    "baseline": ALL_FEATURES,
    "reproduced": "reproduced (optimistic)",
    "reproduced_gain": "reproduced gain (optimistic)",
    "published_features": "kept: published",
    "reproduced_features": "kept: reproduced",
    "nested_features": "kept: nested",
    "reproduced_seconds": "seconds: reproduced",
    "nested_seconds": "seconds: nested",
    "nested_gain": "nested gain",
    "survives": "gain that survives",
}
_SCORES, _GAINS = ["published", "reproduced", "nested"], ["reproduced_gain", "nested_gain"]
_SECONDS = ["reproduced_seconds", "nested_seconds"]
_SPECS = (
    dict.fromkeys([*_SCORES, "baseline", "nested_features"], ".1f")
    | dict.fromkeys(_GAINS, "+z.2f")
    | dict.fromkeys(_SECONDS, ".2f")
    | {"survives": ".0%", "reproduced_features": ".0f"}
)


def paper_study(experiment: str, runs: pd.DataFrame) -> Study | None:
    """The study of a paper, if that is what made these runs."""
    if "tag.cell" not in runs or experiment not in config.files("study"):
        return None
    study = Study(experiment)
    return study if study.paper else None


def as_published(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    """The runs under the paper's labels, so that a ranker is one method whatever its k."""
    rows = {cell.key: row for row, cells in study.published() for cell in cells.values()}
    runs = runs.copy()
    cells = runs.loc[runs["tag.cell"].isin(rows), "tag.cell"]
    runs.loc[cells.index, "tag.method"] = [_method(rows[key]) for key in cells]
    runs.loc[cells.index, "tag.learner"] = [rows[key]["learner"] for key in cells]
    # What the study sets for one dataset or learner does not make another method.
    details = runs.filter(regex=r"^(selector\.(?!margin$)|search\.|learner\.)").columns
    runs.loc[cells.index, details] = None
    return runs


def with_gains(comparison: pd.DataFrame) -> pd.DataFrame:
    """`fslab.experiment.papers.comparison`, with each figure's method and gains."""
    selects = comparison["selector"] != "none"
    return comparison.assign(
        method=comparison.apply(_method, axis=1).where(selects, ALL_FEATURES),
        reproduced_gain=(comparison["reproduced"] - comparison["baseline"]).where(selects),
        nested_gain=(comparison["nested"] - comparison["baseline"]).where(selects),
    )


def survival(gains: pd.DataFrame) -> pd.Series:
    """The share of each reproduced gain that is left under nesting; NaN where there was none."""
    reproduced = gains["reproduced_gain"].where(gains["reproduced_gain"] >= _LEAST_GAIN)
    return gains["nested_gain"].clip(lower=0) / reproduced


def paper_answer(table: pd.DataFrame) -> str:
    found, sentences = findings(table), []
    if found["cells"] < len(table):
        sentences.append(
            f"{found['cells']:.0f} of the paper's {len(table)} figures with known data have run "
            "under both protocols."
        )
    if found["exact_cells"]:
        sentences.append(
            f"Of the {count(int(found['exact_cells']), 'published figure')} that Weka reproduces "
            f"with a deterministic learner, fslab reproduces {found['exact_cells_reproduced']:.0f} "
            f"within {TOLERANCE} points."
        )
    if "randomised_mean_miss" in found:
        sentences.append(
            f"With randomised learners it is {found['randomised_mean_miss']:.2f} points off on "
            f"average, over {count(int(found['randomised_cells']), 'figure')}."
        )
    if "mean_nested_gain" in found:
        means = {name: [found[f"mean_{name}"]] for name in _GAINS}
        share = survival(pd.DataFrame(means))[0]
        left = "all" if share >= 1 else f"{share:.0%}" if share > 0 else "none"
        outcome = "there is no gain to survive" if pd.isna(share) else f"{left} of it survives"
        sentences.append(
            f"Selecting on all rows as the paper did, which is optimistic, the mean gain over all "
            f"features is {found['mean_reproduced_gain']:+z.2f} points. Selecting inside each "
            f"fold, it is {found['mean_nested_gain']:+z.2f}: {outcome}."
        )
    return " ".join(sentences)


def paper_blocks(table: pd.DataFrame) -> list[Block]:
    notes = {note: n for n, note in enumerate(dict.fromkeys(filter(None, table["note"])), 1)}
    table = table.assign(survives=survival(table), note=table["note"].map(notes).astype("Int64"))
    groups = table.dropna(subset=_SCORES).groupby("method", sort=False)
    means = groups[[*_SCORES, *_GAINS, "nested_features", "nested_seconds"]].mean()
    means.insert(0, "figures", groups.size())
    means.insert(6, "survives", survival(means))
    caption = (
        "Mean accuracy (%) over the figures that have run, and gains in points over the same "
        "learner on all features. Reproduced selects on all rows; nested, inside each fold."
    )
    columns = ["dataset", "learner", *["note"] * bool(notes), *_SCORES, "baseline", *_GAINS]
    columns += ["survives", "published_features", "reproduced_features", "nested_features"]
    figures = [
        Section(
            f"{method}: {count(len(own), 'figure')}",
            [
                _table(
                    own[columns + _SECONDS], "Accuracy (%). A blank has not run or has no value."
                ),
                *(
                    Paragraph(f"{n}. {x}", "note")
                    for x, n in notes.items()
                    if n in set(own["note"])
                ),
            ],
            collapsed=True,
        )
        for method, own in table.groupby("method", sort=False)
    ]
    caveats = dict.fromkeys(each.rstrip(".") for note in notes for each in note.split(". "))
    return [
        _table(means.reset_index(), caption, "survival"),
        *(Paragraph(f"Some figures: {each}.", "note") for each in caveats),
        *figures,
    ]


def _method(row: "pd.Series | dict[str, str]") -> str:
    search = f"+{row['search']}" if row["search"] not in ("", "ranker", "margin") else ""
    return row["selector"] + search + (f" margin={row['margin']}" if row["margin"] else "")


def _table(frame: pd.DataFrame, caption: str, file: str = "") -> Table:
    formats = {_HEADINGS.get(name, name): spec for name, spec in _SPECS.items()}
    return Table(frame.rename(columns=_HEADINGS), caption, formats, file=file)
