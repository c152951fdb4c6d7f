"""The tables of scores."""

import pandas as pd

from fslab.evaluation.significance import AS_GOOD
from fslab.pages.content import HtmlTable
from fslab.report.results import ALL_FEATURES, PLAN, Results, Scale, best_first
from fslab.report.standings import Standings

_HEADINGS = {
    "low": "95% from",
    "high": "to",
    "p_holm": "p (Holm)",
    "share_kept": "kept (%)",
    "n_features": "of",
    "record": "won–tied–lost",
}
_OF_A_RUN = ["score", "baseline", "trivial", "gain", "low", "high", "verdict", "kept", "n_features"]
_OF_A_PLAN = ["datasets", "score", "baseline", "gain", "record", "p_holm", "verdict", "share_kept"]


def grid_table(rows: pd.DataFrame, scale: Scale, plans: pd.DataFrame, file: str = "") -> HtmlTable:
    """Methods by learners, under the baseline. Cells take their colours from ``plans``."""
    scores = rows.pivot_table("score", "method", "learner")
    methods = rows.groupby("method").agg({"optimistic": "any", "gain": "mean"})
    methods["selects"] = methods.index != ALL_FEATURES
    order = methods.sort_values(["selects", "optimistic", "gain"], ascending=[True, True, False])
    scores = scores.loc[order.index]
    merits = (scale.sign * scores[~order["optimistic"]]).round(9)
    best = (merits == merits.max()).reindex_like(scores).eq(True)
    verdicts = plans.pivot(index="method", columns="learner", values="verdict").reindex_like(scores)
    styles = verdicts.astype(object).fillna("").replace(AS_GOOD, "") + best.replace(
        {True: " best", False: ""}
    )
    n_datasets = rows["dataset"].nunique()
    what = f"Mean {scale.title} over {n_datasets} datasets" if n_datasets > 1 else scale.title
    caption = (
        f"{what[0].upper()}{what[1:]}. Bold is a learner's best nested score; ▲ and ▼ are "
        "distinguishably better and worse than all features."
    )
    frame, styles = (each.rename_axis("selector").reset_index() for each in (scores, styles))
    formats = dict.fromkeys(scores.columns, scale.spec)
    return HtmlTable(frame, caption, formats, styles.assign(selector=""), file)


def runs_table(rows: pd.DataFrame, scale: Scale) -> HtmlTable:
    """One dataset's runs that select, with the optimistic ones last."""
    rows = best_first(rows[rows["method"] != ALL_FEATURES]).sort_values("optimistic", kind="stable")
    rows = rows.assign(seconds=rows["select_seconds"] + rows["fit_seconds"])
    caption = (
        "Gains are over the same learner on all features, and positive when better. The trivial "
        "model uses no features. Each interval and its verdict are for one run alone."
    )
    return _table(rows[[*PLAN, *_OF_A_RUN, "stability", "seconds"]], scale, caption)


def plans_table(table: Standings, scale: Scale) -> HtmlTable:
    caption = "Means, and Wilcoxon's test of the gains over all features across tables."
    if len(table.others):
        caption += (
            f" The last {len(table.others)} ran on other sets of datasets, so their scores cannot "
            "be compared with the rest."
        )
    plans = pd.concat([table.plans, table.others])
    return _table(plans[[*PLAN, *_OF_A_PLAN]], scale, caption, "plans")


def winners_table(results: Results) -> HtmlTable:
    winners = best_first(results.contenders).drop_duplicates("dataset").sort_values("dataset")
    winners["corrected"] = winners["score"] - results.scale.sign * winners["optimism"]
    winners["corrected_gain"] = winners["gain"] - winners["optimism"]
    columns = ["dataset", *PLAN, "score", "baseline", "trivial", "gain", "verdict"]
    columns += ["corrected", "corrected_gain", "kept", "n_features"]
    caption = (
        "Each dataset's best selection. Being the best of many flatters a score, and the datasets "
        "that are shown in detail have it corrected for that."
    )
    return _table(winners[columns], results.scale, caption, "winners")


def every_result(groups: list[Results]) -> pd.DataFrame:
    """All that the report rests on, for a spreadsheet."""
    columns = ["dataset", *PLAN, "optimistic", *_OF_A_RUN, "p_value", "stability"]
    columns += ["select_seconds", "fit_seconds", "notes", "run_id"]
    return pd.concat(each.rows[columns].assign(setting=each.setting) for each in groups)


def _table(frame: pd.DataFrame, scale: Scale, caption: str, file: str = "") -> HtmlTable:
    formats = dict.fromkeys(["score", "baseline", "trivial", "corrected"], scale.spec)
    formats |= dict.fromkeys(["gain", "low", "high", "corrected_gain"], scale.gain_spec)
    formats |= {"p_holm": ".3f", "kept": ".0f", "stability": ".2f", "seconds": ".2f"}
    formats |= {"share_kept": ".3g", "n_features": ".0f"}
    headings = _HEADINGS | {
        "score": scale.title,
        "baseline": f"{scale.name}, {ALL_FEATURES}",
        "trivial": f"trivial {scale.name}",
        "gain": f"gain in {scale.name}",
        "corrected": f"corrected {scale.name}",
        "corrected_gain": "corrected gain",
    }
    formats = {headings.get(name, name): spec for name, spec in formats.items()}
    frame = frame.rename(columns=headings).reset_index(drop=True)
    return HtmlTable(frame, caption, formats, frame[["verdict"]].replace(AS_GOOD, ""), file)
