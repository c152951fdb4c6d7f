"""The answer in plain sentences."""

from math import nan
from typing import Any

import pandas as pd

from fslab.data.io.summary import count
from fslab.evaluation.significance import ALPHA, AS_GOOD, BETTER, UNDECIDED, WORSE
from fslab.report.results import ALL_FEATURES, Results, share_text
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
        _correction(results, table, best),
        _across_tables(results, table, best)
        if len(table.datasets) > 1
        else _verdict(results, best),
        _trivial(results, table, best),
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
    figures = {name: best.get(name, nan) for name in ("score", "baseline", "gain", "share_kept")}
    figures |= {"p_holm": best.get("p_holm", nan)}
    figures |= {"corrected_gain": figures["gain"] - best.get("optimism", nan)}
    return row | {name: round(value, 4) + 0.0 for name, value in figures.items()}


def _where(table: Standings) -> str:
    if (n_datasets := len(table.datasets)) == 1:
        return f"On {table.datasets[0]}"
    if table.n_tables == n_datasets:
        return f"Averaged over {n_datasets} datasets"
    return f"Averaged over {n_datasets} variants of {count(table.n_tables, 'table')}"


def _winner(results: Results, table: Standings, best: pd.Series) -> str:
    scale, plan = results.scale, f"{best['method']} with {best['learner']}"
    if len(table.datasets) > 1:
        kept = f"{share_text(best['share_kept'])} of the features"
    else:
        kept = f"{best['kept']:,.0f} of {count(int(best['n_features']), 'feature')}"
    lead = f"the best selection is {plan}:" if len(table.plans) > 1 else f"{plan} has"
    return (
        f"{_where(table)}, {lead} {scale.name} {scale.score(best['score'])}, keeping {kept}. "
        f"That is {scale.gap(best['gain'])} the same learner on all features "
        f"({scale.score(best['baseline'])})."
    )


def _correction(results: Results, table: Standings, best: pd.Series) -> str:
    if len(table.plans) < 2:
        return ""
    if pd.isna(bias := best["optimism"]):
        return f"Being the best of {len(table.plans)} flatters these figures."
    scale = results.scale
    return (
        f"Corrected for having been picked from {len(table.plans)}, its {scale.name} is "
        f"{scale.score(best['score'] - scale.sign * bias)} and its gain "
        f"{best['gain'] - bias:{scale.gain_spec}}."
    )


def _verdict(results: Results, best: pd.Series) -> str:
    """The run's own verdict, as the terminal and MLflow have it."""
    if pd.isna(best["low"]):
        return "There are too few test rows or folds to tell that from chance."
    low, high = (f"{best[end]:{results.scale.gain_spec}}" for end in ("low", "high"))
    meaning = {
        AS_GOOD: ", since any loss is within the tolerance",
        UNDECIDED: ", since it cannot be distinguished from using all features, and may lose",
    }.get(best["verdict"], " than using all features")
    return f"The gain's 95% interval is {low} to {high}. The verdict is {best['verdict']}{meaning}."


def _across_tables(results: Results, table: Standings, best: pd.Series) -> str:
    alone = f"Taking each dataset alone, {_tally(results.contenders, 'run')}."
    if table.n_tables == 1:
        return (
            f"Variants of one table are not independent, so there is no test across them. {alone}"
        )
    allowing = f", allowing for the {table.n_tried} plans tried" * (table.n_tried > 1)
    test = "Wilcoxon" + " and Holm" * (table.n_tried > 1)
    evidence = f"{allowing} ({test}, {p_text(best['p_holm'])})."
    if best["verdict"] != UNDECIDED:
        return f"It is distinguishably {best['verdict']} than using all features{evidence}"
    said = f"It cannot be distinguished from using all features{evidence}"
    if table.n_tried * 2.0 ** (1 - table.n_tables) >= ALPHA:
        said += f" With so few tables, no difference could pass that test. {alone}"
    return said


def _trivial(results: Results, table: Standings, best: pd.Series) -> str:
    if len(table.datasets) > 1:
        n_datasets = best["n_not_beating"]
        said = f"On {count(n_datasets, 'dataset')} it does not beat the trivial model."
        return said if n_datasets else ""
    if pd.isna(best["trivial"]):
        return ""
    said = f"The trivial model, which uses no features, has {results.scale.score(best['trivial'])}"
    return said + {
        "no": ": this model does not beat it.",
        "unclear": ": this model's lead over it is within chance.",
    }.get(best["beats_trivial"], ".")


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
    counts = rows["verdict"].value_counts()
    outcomes = {BETTER: "did better", AS_GOOD: "did as well", WORSE: "did worse"}
    sides = [f"{count(counts[key], noun)} {did}" for key, did in outcomes.items() if key in counts]
    return " and ".join(sides) or f"every {noun} is undecided"


def _rest(table: Standings) -> str:
    rest = pd.concat([table.plans[1:], table.others])
    if (rest["verdict"] == UNDECIDED).all():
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
