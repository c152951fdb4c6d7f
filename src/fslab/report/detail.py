"""One dataset's part of the report. Only this reads artifacts."""

from collections import Counter
from math import ceil

import pandas as pd
from mlflow.exceptions import MlflowException

from fslab.experiment.store.store import Store
from fslab.report.charts import kept_chart, margin_charts
from fslab.report.content import Block, HtmlTable, Paragraph, Section
from fslab.report.results import ALL_FEATURES, Scale, best_first
from fslab.report.tables import grid_table, runs_table

_COUNTED_METHODS, _COUNTED_FEATURES, _NOTES = 6, 25, 8
#: The page's style has this many shades for a share of folds.
_SHADES = 4


def dataset_blocks(rows: pd.DataFrame, scale: Scale, store: Store) -> list[Block]:
    def read_curve(run_id: str) -> pd.DataFrame | None:
        try:
            return store.read_csv(run_id, "margin_curve.csv")
        except (MlflowException, OSError):
            return None

    blocks: list[Block] = [grid_table(rows, scale, rows)]
    if (rows["method"] != ALL_FEATURES).any():
        blocks.append(Section("Each run", [runs_table(rows, scale)], collapsed=True))
    return [
        *blocks,
        *kept_chart(rows, scale),
        *margin_charts(rows, scale, read_curve),
        *_notes(rows),
        *_frequencies(rows, store),
    ]


def _frequencies(rows: pd.DataFrame, store: Store) -> list[Block]:
    """How often the best nested methods chose each feature. PCA chooses none: it makes them."""
    chooses = ~rows["optimistic"] & (rows["method"] != ALL_FEATURES) & (rows["selector"] != "pca")
    runs = best_first(rows[chooses]).drop_duplicates("method")
    shares, blocks = {}, list[Block]()
    for run in runs[:_COUNTED_METHODS].itertuples():
        try:
            folds = store.read_json(run.run_id, "selection.json")["folds"]
        except (MlflowException, OSError):
            blocks.append(Paragraph(f"The selections of {run.method} cannot be read.", "note"))
            continue
        chosen = Counter(name for names in folds for name in names)
        shares[f"{run.method} / {run.learner}"] = pd.Series(chosen, dtype=float) / len(folds)
    table = pd.DataFrame(shares).fillna(0).sort_index()
    if table.empty:
        return blocks
    order = table.mean(axis=1).sort_values(ascending=False, kind="stable").index
    shown = table.loc[order[:_COUNTED_FEATURES]]
    caption = "The share of folds in which each feature was chosen"
    caption += f", for the best {len(shares)} methods." if len(runs) > len(shares) else "."
    if len(shown) < len(table):
        caption += f" These are the most chosen {len(shown)} of the {len(table)} ever chosen."
    styles = shown.map(lambda share: f"shade{ceil(_SHADES * share)}").reset_index(drop=True)
    frame = shown.rename_axis("feature").reset_index()
    counted = HtmlTable(frame, caption, dict.fromkeys(shares, ".0%"), styles)
    return [Section("Features chosen", [counted, *blocks])]


def _notes(rows: pd.DataFrame) -> list[Block]:
    noted = rows[rows["notes"] != ""].groupby("notes")["method"].unique()
    notes = [f"{', '.join(methods)}: {note}" for note, methods in noted.items()]
    if len(notes) > _NOTES:
        notes[_NOTES:] = ["The table of all results has more notes."]
    return [Paragraph(note, "note") for note in notes]
