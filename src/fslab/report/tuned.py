"""Tuned methods beside their untuned siblings: the same selector, search and learner."""

import numpy as np
import pandas as pd

from fslab.evaluation.significance import ALPHA, holm
from fslab.pages.content import Block, HtmlTable
from fslab.report.answer import p_text
from fslab.report.results import Results, Scale
from fslab.report.standings import record, signed_rank

_MEASURES = ["score", "merit", "kept"]


def against_fixed(results: Results) -> pd.DataFrame:
    """One row for each tuned method and sibling, averaged over learners and then tables."""
    runs = results.contenders
    pairs = runs[runs["tuned"]].merge(
        runs[~runs["tuned"]],
        on=["dataset", "family", "learner", "selector", "search"],
        suffixes=("", "_fixed"),
    )
    rows = []
    for (tuned, fixed), own in pairs.groupby(["method", "method_fixed"]):
        means = own.groupby("family")[[*_MEASURES, *(f"{x}_fixed" for x in _MEASURES)]].mean()
        leads = means["merit"] - means["merit_fixed"]
        rows.append(
            {"tuned": tuned, "fixed": fixed, "datasets": len(means), **means.mean()}
            | {"lead": round(leads.mean(), 9), "record": record(leads)}
            | {"p_value": signed_rank(leads) if len(leads) > 1 else np.nan}
            | {"runs": len(own), "is_margin": own["margin_fixed"].notna().all()}
        )
    if not rows:
        return pd.DataFrame()
    table = pd.DataFrame(rows).sort_values("datasets", ascending=False, kind="stable")
    return table.assign(p_holm=holm(table["p_value"].to_numpy()))


def tuning_answer(table: pd.DataFrame, scale: Scale) -> str:
    """Each tuned method against the best of the siblings that share most of its runs."""
    sentences = []
    for tuned, siblings in table.groupby("tuned", sort=False) if len(table) else ():
        if siblings["is_margin"].any():
            siblings = siblings[siblings["is_margin"]]
        best = siblings.sort_values(["runs", "lead"], ascending=[False, True]).iloc[0]
        rival = "the best single " if len(siblings) > 1 else "the "
        rival += "fixed margin" if best["is_margin"] else "fixed setting"
        quality = "accurate" if scale.percent else "good"
        outcome = f"at least as {quality} as" if best["lead"] >= 0 else f"not as {quality} as"
        where = (
            f"Averaged over {best['datasets']} datasets"
            if best["datasets"] > 1
            else "On one dataset"
        )
        said = (
            f"{where}, {tuned} is {outcome} {rival} ({best['fixed']}): "
            f"{scale.score(best['score'])} against {scale.score(best['score_fixed'])}"
        )
        if pd.notna(best["p_holm"]):
            chance = "more than chance" if best["p_holm"] < ALPHA else "within chance"
            said += f", a difference that is {chance} ({p_text(best['p_holm'])})"
        sentences.append(f"{said}.")
    return " ".join(sentences)


def tuning_blocks(table: pd.DataFrame, scale: Scale) -> list[Block]:
    if table.empty:
        return []
    names = {
        **{name: name for name in ("tuned", "fixed", "datasets")},
        "score": "tuned score",
        "score_fixed": "fixed score",
        "lead": "lead",
        "record": "won–tied–lost",
        "p_holm": "p (Holm)",
        "kept": "tuned keeps",
        "kept_fixed": "fixed keeps",
    }
    formats = dict.fromkeys(["tuned score", "fixed score"], scale.spec)
    formats |= dict.fromkeys(["tuned keeps", "fixed keeps"], ".1f")
    caption = (
        f"Mean {scale.title} on the datasets and learners that both ran with. Tuning happens "
        "inside each fold; the best fixed setting is picked with hindsight, which favours it."
    )
    formats |= {"lead": scale.gain_spec, "p (Holm)": ".3f"}
    return [HtmlTable(table[list(names)].rename(columns=names), caption, formats, file="tuning")]
