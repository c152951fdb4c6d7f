"""The tables that a paper needs: datasets by methods, and one method against each other one."""

import numpy as np
import pandas as pd

from fslab.evaluation.significance import ALPHA, BETTER, WORSE, holm
from fslab.pages.content import Block, HtmlTable, Section
from fslab.report.results import Scale
from fslab.report.standings import Standings, lean, record, signed_rank


def comparison_blocks(table: Standings, scale: Scale, control: str | None) -> list[Block]:
    """``control`` is the method to set against the others; by default that of the best plan."""
    rows = table.rows[~table.rows["optimistic"]]
    if len(table.datasets) < 2 or table.plans.empty:
        return []
    control = control if control in set(rows["method"]) else table.plans["method"].iloc[0]
    return [
        _against(rows, scale, str(control)),
        *(
            Section(
                f"Datasets by methods, with {name}", [_by_dataset(own, scale, name)], collapsed=True
            )
            for name, own in rows.groupby("learner")
        ),
    ]


def _by_dataset(rows: pd.DataFrame, scale: Scale, learner: str) -> HtmlTable:
    scores = rows.pivot_table("score", "dataset", "method")
    scores = pd.concat([scores, scores.mean().to_frame("mean").T])
    merits = (scale.sign * scores).round(9)
    styles = merits.eq(merits.max(axis=1), axis=0).map(lambda best: "best" * best)
    frame = scores.rename_axis("dataset").reset_index()
    caption = f"{scale.title[0].upper()}{scale.title[1:]} with {learner}. Bold is a row's best."
    formats = dict.fromkeys(scores.columns, scale.spec)
    return HtmlTable(frame, caption, formats, styles.reset_index(drop=True), f"scores-{learner}")


def _against(rows: pd.DataFrame, scale: Scale, control: str) -> HtmlTable:
    """Leads are taken with the same dataset and learner, and then averaged for each table."""
    merits = rows.pivot_table("merit", ["family", "dataset", "learner"], "method")
    leads = merits.drop(columns=control).rsub(merits[control], axis=0).groupby("family").mean()
    leads = leads.dropna(axis=1)
    p_values = holm(leads.apply(signed_rank).where(leads.count() > 1).to_numpy())
    verdicts = np.where(p_values < ALPHA, np.where(leads.apply(lean) > 0, BETTER, WORSE), "")
    columns = {
        "mean lead": leads.mean(),
        "won–tied–lost": leads.apply(record),
        "p (Holm)": p_values,
    }
    frame = pd.DataFrame(columns).rename_axis(f"{control} against").reset_index()
    caption = (
        f"{control} against each other method, by Wilcoxon's test across tables. Holm's correction "
        "holds for a method that was named in advance, with --control."
    )
    formats = {"mean lead": scale.gain_spec, "p (Holm)": ".3f"}
    return HtmlTable(frame, caption, formats, pd.DataFrame({"mean lead": verdicts}), "control")
