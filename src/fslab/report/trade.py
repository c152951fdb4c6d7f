"""The useful trade: the best plan, and the smallest that is as good, with their features."""

import pandas as pd

from fslab.data.io.summary import count
from fslab.evaluation.confusion import Confusion
from fslab.experiment.running.pictures import prediction_figure
from fslab.experiment.store.artifacts import kept_features, optional, out_of_fold
from fslab.experiment.store.store import Store
from fslab.kernels.ties import TIE
from fslab.pages.content import Block, HtmlTable, Names, Paragraph, Preformatted, Section
from fslab.report.results import Results, share_text

#: A longer tree is folded away, and a matrix of more classes is drawn rather than tabulated.
_OPEN_LINES, _TABULATED_CLASSES = 25, 8


def trade_blocks(results: Results, plans: pd.DataFrame, store: Store) -> list[Block]:
    """``plans`` is best first: the runs on one dataset, or the means over several."""
    if plans.empty:
        return []
    best, scale = plans.iloc[0], results.scale
    allowed = scale.allowed_loss(results.tolerance, best["score"])
    close = plans[plans["merit"] >= best["merit"] - allowed - TIE]
    smallest = close.loc[close["share_kept"].round(9).idxmin()]
    within = f"within {scale.points(allowed)} of its {scale.name}"
    if len(plans) == 1:
        return [_plan("The plan", best, results, store)]
    if smallest.name == best.name:
        return [_plan("The best plan", best, results, store, f" No smaller one is {within}.")]
    return [
        _plan("The best plan", best, results, store),
        _plan(f"The smallest plan {within}", smallest, results, store),
    ]


def _plan(role: str, plan: pd.Series, results: Results, store: Store, more: str = "") -> Block:
    scale, is_run = results.scale, "run_id" in plan
    if is_run:
        kept = f"{plan['kept']:,.0f} of {count(int(plan['n_features']), 'feature')}"
    else:
        kept = f"{share_text(plan['share_kept'])} of the features on average"
    said = (
        f"{role} is {plan['method']} with {plan['learner']}: {scale.name} "
        f"{scale.score(plan['score'])}, keeping {kept}.{more}"
    )
    return Names(said, (is_run and kept_features(store, plan["run_id"])) or [])


def model_blocks(run: pd.Series, store: Store) -> list[Block]:
    """What one run predicted for its test rows, and its tree or rules."""
    blocks: list[Block] = []
    if tested := out_of_fold(store, run["run"]):
        found = tested.truth.y, tested.prediction.values, tested.truth.classes
        if tested.truth.classes is None:
            blocks.append(prediction_figure(*found))
        else:
            confusion = Confusion.of(*found)
            table, caption = (
                confusion.table(),
                f"Test rows by class. Kappa is {confusion.kappa:.3f}.",
            )
            if len(table) > _TABULATED_CLASSES:
                blocks.append(prediction_figure(*found))
                table = table.iloc[:, [0, -3, -2, -1]]
            blocks.append(HtmlTable(table, caption, dict.fromkeys(table.columns[-3:], ".3f")))
    title = f"The predictions of {run['method']} with {run['learner']}"
    return [Section(title, blocks)] if blocks else []


def readable_blocks(runs: pd.DataFrame, store: Store) -> list[Block]:
    """The trees or rules of whichever of these runs have them."""
    blocks: list[Block] = []
    for run in runs.itertuples():
        if text := optional(store.read_text, run.run_id, "model.txt"):
            note = "Fitted on all rows. In brackets are a rule's training rows and its errors."
            parts: list[Block] = [Preformatted(text), Paragraph(note, "note")]
            folded = bool(blocks) or text.count("\n") > _OPEN_LINES
            blocks.append(Section(f"The model of {run.method} with {run.learner}", parts, folded))
    return blocks
