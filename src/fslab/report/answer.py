"""The answer in plain sentences."""

from typing import Any

import pandas as pd

from fslab.data.io.summary import count
from fslab.evaluation.significance import ALPHA
from fslab.report.results import ALL_FEATURES, Results
from fslab.report.standings import Standings


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def answer(results: Results, table: Standings) -> str:
    """What won, by how much, and whether that is distinguishable from using all features."""
    if table.plans.empty:
        return _without_contenders(results, table)
    best = table.plans.iloc[0]
    sentences = [
        _winner(results, table, best),
        _certainty(results, table, best),
        _rival(results, table, best),
        _rest(table),
        _scope(results, table),
    ]
    return " ".join(filter(None, sentences))


def answer_row(results: Results, table: Standings) -> dict[str, Any]:
    """The answer as figures that depend only on the results."""
    best = table.plans.iloc[0] if len(table.plans) else pd.Series()
    row = {"setting": results.setting, "datasets": len(table.datasets), "plans": table.n_tried}
    row |= {name: best.get(name) for name in ("method", "learner", "verdict")}
    figures = ("score", "baseline", "gain", "share_kept", "p_holm")
    return row | {name: round(best.get(name, float("nan")), 4) + 0.0 for name in figures}


def _where(table: Standings) -> str:
    several = len(table.datasets) > 1
    return f"Averaged over {len(table.datasets)} datasets" if several else f"On {table.datasets[0]}"


def _winner(results: Results, table: Standings, best: pd.Series) -> str:
    scale, plan = results.scale, f"{best['method']} with {best['learner']}"
    if len(table.datasets) > 1:
        kept = f"{best['share_kept']:.0f}% of the features"
    else:
        kept = f"{round(best['kept'], 1):g} of {count(int(best['n_features']), 'feature')}"
    lead = f"the best selection is {plan}:" if len(table.plans) > 1 else f"{plan} has"
    return (
        f"{_where(table)}, {lead} {scale.name} {scale.score(best['score'])}, keeping {kept}. "
        f"That is {scale.gap(best['gain'])} the same learner on all features "
        f"({scale.score(best['baseline'])})."
    )


def _certainty(results: Results, table: Standings, best: pd.Series) -> str:
    if pd.isna(best["p_holm"]):
        return "There are too few test rows or folds to tell that from chance."
    n_datasets = len(table.datasets)
    allowing = f", allowing for the {table.n_tried} plans tried" * (table.n_tried > 1)
    test = ("Wilcoxon" if n_datasets > 1 else "t-test") + " and Holm" * (table.n_tried > 1)
    evidence = f"{allowing} ({test}, {p_text(best['p_holm'])})."
    if best["verdict"] != "undecided":
        return f"It is distinguishably {best['verdict']} than using all features{evidence}"
    said = f"It cannot be distinguished from using all features{evidence}"
    if n_datasets > 1 and table.n_tried * 2.0 ** (1 - n_datasets) >= ALPHA:
        said += (
            " With so few datasets, no difference could pass that test. Taking each dataset alone, "
            f"{_tally(results.contenders, 'run')}."
        )
    return said


def _best_baseline(table: Standings) -> pd.Series:
    baselines = table.rows[table.rows["method"] == ALL_FEATURES]
    means = baselines.groupby("learner")[["score", "merit"]].mean()
    return means.loc[means["merit"].round(9).idxmax()]


def _rival(results: Results, table: Standings, best: pd.Series) -> str:
    rival = _best_baseline(table)
    if round(rival["merit"] - best["merit"], 8) <= 0:
        return ""
    return (
        f"No selection beats {rival.name} on all features "
        f"({results.scale.score(rival['score'])}), which wins overall."
    )


def _tally(rows: pd.DataFrame, noun: str) -> str:
    counts = rows["verdict"].value_counts().drop("undecided", errors="ignore").sort_index()
    sides = [f"{count(number, noun)} did distinguishably {side}" for side, number in counts.items()]
    return " and ".join(sides) or f"no {noun} did distinguishably better or worse"


def _rest(table: Standings) -> str:
    rest = pd.concat([table.plans[1:], table.others])
    if (rest["verdict"] == "undecided").all():
        return ""
    return f"Against all features, {_tally(rest, 'other plan')}."


def _scope(results: Results, table: Standings) -> str:
    n_outside = len(results.contenders) - results.contenders.index.isin(table.rows.index).sum()
    if not n_outside:
        return ""
    return (
        f"This leaves out {count(n_outside, 'run')}, listed below, since not every plan ran on "
        "every dataset."
    )


def _without_contenders(results: Results, table: Standings) -> str:
    if results.rows.empty:
        return f"No run has a value of {results.scale.name}, so there is nothing to compare."
    if results.rows["optimistic"].any():
        return (
            "Nothing wins: every selection here saw its test rows (protocol=paper), so its score "
            "is optimistic. Run it with protocol=nested for a verdict."
        )
    best, scale = _best_baseline(table), results.scale
    return (
        f"No run selects features. {_where(table)}, the best learner on all features is "
        f"{best.name}: {scale.name} {scale.score(best['score'])}."
    )
