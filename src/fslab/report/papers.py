"""A paper's study: published, reproduced and nested side by side."""

import pandas as pd

from fslab.data.io.summary import count
from fslab.experiment.studies.cells import Study
from fslab.experiment.studies.papers import TOLERANCE, findings
from fslab.pages.content import Block, HtmlTable, Paragraph, Section
from fslab.report.results import ALL_FEATURES

#: A reproduced gain of fewer points than this is too small to take a share of.
_LEAST_GAIN = 0.05
#: A note names at most this many datasets, learners or methods.
_NAMED = 3

_HEADINGS = {
    "reproduced": "reproduced (optimistic)",
    "reproduced_gain": "reproduced gain (optimistic)",
    "kept": "features",
    "gaining": "results that gain",
    "nested_gain": "nested gain",
    "survives": "gain that survives",
}
_SCORES, _GAINS = ["published", "reproduced", "nested"], ["reproduced_gain", "nested_gain"]
_SPECS = dict.fromkeys(_SCORES, ".1f") | dict.fromkeys(_GAINS, "+z.2f") | {"survives": ".0%"}
#: The columns that are shown together in one cell, with their formats.
_JOINED = {
    "kept": {"published_features": ".3g", "reproduced_features": ".3g", "nested_features": ".3g"},
    "seconds": {"reproduced_seconds": ".2f", "nested_seconds": ".2f"},
}
_KEY = (
    "Accuracy is in percent, and gains are in points over the same learner on all features. "
    "Features are published / reproduced / the mean of the nested folds, and seconds are "
    "reproduced / nested."
)


def as_published(study: Study, runs: pd.DataFrame) -> pd.DataFrame:
    """The runs under the paper's labels, so that a ranker is one method whatever its k."""
    rows = {cell.key: row for row, cells in study.published() for cell in cells.values()}
    runs = runs.copy()
    cells = runs.loc[runs["tag.cell"].isin(rows), "tag.cell"]
    runs.loc[cells.index, "tag.method"] = [_method(rows[key]) for key in cells]
    runs.loc[cells.index, "tag.learner"] = [rows[key]["learner"] for key in cells]
    return runs.assign(published=runs.index.isin(cells.index))


def with_gains(comparison: pd.DataFrame) -> pd.DataFrame:
    """`fslab.experiment.studies.papers.comparison`, with each figure's method and gains."""
    selects = comparison["selector"] != "none"
    return comparison.assign(
        published_features=pd.to_numeric(comparison["published_features"], "coerce"),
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
            f"{found['cells']:.0f} of the paper's {len(table)} results with known data have run "
            "under both protocols."
        )
    if found["exact_cells"]:
        sentences.append(
            f"Of the {count(int(found['exact_cells']), 'published result')} that Weka reproduces "
            f"with a deterministic learner, fslab reproduces {found['exact_cells_reproduced']:.0f} "
            f"within {TOLERANCE} points."
        )
    if "randomised_mean_miss" in found:
        sentences.append(
            f"With randomised learners it is {found['randomised_mean_miss']:.2f} points off on "
            f"average, over {count(int(found['randomised_cells']), 'result')}."
        )
    if pd.notna(miss := (table["reproduced"] - table["published"]).abs().mean()):
        sentences.append(
            f"Over all results, reproduced is {miss:.2f} points from published on average."
        )
    if "mean_nested_gain" in found:
        sentences.append(
            f"Selecting on all rows as the paper did, which is optimistic, the mean gain over all "
            f"features is {found['mean_reproduced_gain']:+z.2f} points; selecting inside each "
            f"fold, it is {found['mean_nested_gain']:+z.2f}."
        )
    if len(gaining := _gaining(table)):
        means = gaining[_GAINS].mean().to_frame().T
        share = survival(means)[0]
        left = "all" if share >= 1 else f"{share:.0%}" if share > 0 else "none"
        sentences.append(
            f"In the {count(len(gaining), 'result')} with a reproduced gain, {left} of it survives "
            f"nesting ({means.iloc[0, 1]:+z.2f} of {means.iloc[0, 0]:+z.2f} points)."
        )
    return " ".join(sentences)


def paper_blocks(table: pd.DataFrame) -> list[Block]:
    """A summary by method, the study's caveats, and then every figure."""
    blocks: list[Block] = [_summary(table), *_caveats(table)]
    for method, own in table.groupby("method", sort=False):
        title = f"{method}: {count(len(own), 'result')}"
        blocks.append(Section(title, _figures(own), collapsed=True))
    return blocks


def _gaining(table: pd.DataFrame) -> pd.DataFrame:
    return table[survival(table).notna()]


def _summary(table: pd.DataFrame) -> HtmlTable:
    groups = table.dropna(subset=_SCORES).groupby("method", sort=False)
    gaining = _gaining(table).groupby("method")
    means = groups.mean(numeric_only=True).assign(
        results=groups.size(), gaining=gaining.size(), survives=survival(gaining[_GAINS].mean())
    )
    means = _joined(means).astype({"gaining": "Int64"}).reset_index()
    columns = ["method", "results", *_SCORES, *_GAINS, "gaining", "survives", *_JOINED]
    caption = (
        "Means over the results that have run. What survives is taken over those with a "
        f"reproduced gain. {_KEY}"
    )
    return _table(means[columns], caption, "survival")


def _caveats(table: pd.DataFrame) -> list[Block]:
    """Each sentence of the notes, after the datasets, learners or methods that it concerns."""
    sentences = table.assign(note=table["note"].str.split(r"(?<=\.) ")).explode("note")
    blocks: list[Block] = []
    for note, own in sentences[sentences["note"] != ""].groupby("note", sort=False):
        concerned = [
            ", ".join(own[name].unique())
            for name in ("method", "learner", "dataset")
            if own[name].nunique() < min(table[name].nunique(), _NAMED + 1)
        ]
        blocks.append(Paragraph(f"{' / '.join(concerned) or 'Several'} — {note}", "note"))
    return blocks


def _figures(table: pd.DataFrame) -> list[Block]:
    notes = {note: n for n, note in enumerate(dict.fromkeys(filter(None, table["note"])), 1)}
    numbers = table["note"].map(notes).astype("Int64")
    table = _joined(table).assign(survives=survival(table), note=numbers)
    columns = ["dataset", "learner", *["note"] * bool(notes), *_SCORES]
    columns += [*_GAINS, "survives"] * bool((table["selector"] != "none").any())
    return [
        _table(table[[*columns, *_JOINED]], f"{_KEY} A blank score has not run."),
        *(Paragraph(f"{number}. {note}", "note") for note, number in notes.items()),
    ]


def _joined(table: pd.DataFrame) -> pd.DataFrame:
    def join(specs: dict[str, str]) -> list[str]:
        return [
            " / ".join(
                "–" if pd.isna(row[name]) else f"{row[name]:{specs[name]}}" for name in specs
            )
            for row in table.to_dict("records")
        ]

    return table.assign(**{name: join(specs) for name, specs in _JOINED.items()})


def _method(row: pd.Series | dict[str, str]) -> str:
    search = f"+{row['search']}" if row["search"] not in ("", "ranker", "margin") else ""
    return row["selector"] + search + (f" margin={row['margin']}" if row["margin"] else "")


def _table(frame: pd.DataFrame, caption: str, file: str = "") -> HtmlTable:
    formats = {_HEADINGS.get(name, name): spec for name, spec in _SPECS.items()}
    return HtmlTable(frame.rename(columns=_HEADINGS), caption, formats, file=file)
