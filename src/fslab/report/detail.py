"""One dataset's part of the report."""

from collections import Counter
from math import ceil

import pandas as pd

from fslab.experiment.store.artifacts import optional
from fslab.experiment.store.store import Store
from fslab.pages.content import Block, HtmlTable, Paragraph, Section
from fslab.report.charts import kept_chart, margin_charts
from fslab.report.results import ALL_FEATURES, Scale, best_first
from fslab.report.tables import grid_table, runs_table
from fslab.report.trade import model_blocks, readable_blocks

_COUNTED_METHODS, _NOTES = 6, 8
#: The page's style has this many shades for a share of folds.
_SHADES = 4


def dataset_blocks(rows: pd.DataFrame, scale: Scale, store: Store, file: str = "") -> list[Block]:
    def read_curve(run_id: str) -> pd.DataFrame | None:
        return optional(store.read_csv, run_id, "margin_curve.csv")

    blocks: list[Block] = [grid_table(rows, scale, rows, file)]
    if (rows["method"] != ALL_FEATURES).any():
        blocks.append(Section("Each run", [runs_table(rows, scale)], collapsed=True))
    blocks += [*kept_chart(rows, scale), *margin_charts(rows, scale, read_curve), *_notes(rows)]
    nested = best_first(rows[~rows["optimistic"] & rows["run"].notna()])
    if len(nested):
        nested = nested.sort_values("method", key=lambda m: m == ALL_FEATURES, kind="stable")
        blocks += model_blocks(nested.iloc[0], store)
        blocks += readable_blocks(nested.drop_duplicates("learner"), store)
    return [*blocks, *_frequencies(rows, store)]


def _frequencies(rows: pd.DataFrame, store: Store) -> list[Block]:
    """How often the best nested methods chose each feature. PCA chooses none: it makes them."""
    chooses = ~rows["optimistic"] & (rows["method"] != ALL_FEATURES) & (rows["selector"] != "pca")
    runs = best_first(rows[chooses]).drop_duplicates("method")
    shares, blocks = {}, list[Block]()
    for run in runs[:_COUNTED_METHODS].itertuples():
        if not (selection := optional(store.read_json, run.run_id, "selection.json")):
            blocks.append(Paragraph(f"The selections of {run.method} cannot be read.", "note"))
            continue
        folds, name = selection["folds"], f"{run.method} / {run.learner}"
        chosen = Counter(name for names in folds for name in names)
        shares[name] = pd.Series(chosen, dtype=float) / len(folds)
    table = pd.DataFrame(shares).fillna(0).sort_index()
    if table.empty:
        return blocks
    order = table.mean(axis=1).sort_values(ascending=False, kind="stable").index
    shown = table.loc[order]
    caption = "The share of folds in which each feature was chosen"
    caption += f", for the best {len(shares)} methods." if len(runs) > len(shares) else "."
    caption += " This shows how stable a choice is. It is not the list of features to keep."
    styles = shown.map(lambda share: f"shade{ceil(_SHADES * share)}").reset_index(drop=True)
    frame = shown.rename_axis("feature").reset_index()
    counted = HtmlTable(frame, caption, dict.fromkeys(shares, ".0%"), styles, "folds")
    return [Section("How often the folds chose each feature", [counted, *blocks], collapsed=True)]


def _notes(rows: pd.DataFrame) -> list[Block]:
    noted = rows[rows["notes"] != ""].groupby("notes")["method"].unique()
    notes = [f"{', '.join(methods)}: {note}" for note, methods in noted.items()]
    if len(notes) > _NOTES:
        notes[_NOTES:] = ["The table of all results has more notes."]
    return [Paragraph(note, "note") for note in notes]
