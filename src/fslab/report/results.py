"""Tracked runs as tidy results, in groups whose scores can be compared."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from fslab.evaluation.significance import holm, verdict

ALL_FEATURES = "all features"
OPTIMISTIC = " (optimistic)"
PLAN = ["method", "learner"]

#: Runs that differ in one of these params are reported apart.
_SETTINGS = ("metric", "param.cost", "cv.folds", "cv.repeats", "seed")
#: For each label, the params that tell apart runs which share it, as after a config was edited.
_DETAILS = {
    "method": r"(selector|search|tuning)\.(?!(.*\.)?space$)",
    "learner": r"learner\.",
    "dataset": r"tag\.dataset_md5$",
}
_MEASURES = {
    "gain": "gain",
    "low": "gain_low",
    "high": "gain_high",
    "p_value": "gain_p_value",
    "kept": "n_selected_mean",
    "n_features": "n_features",
    "stability": "stability",
    "select_seconds": "select_seconds",
    "fit_seconds": "fit_seconds",
}


class Scale(NamedTuple):
    """How a metric is shown. Shares are in percent, and their differences in points."""

    metric: str

    @property
    def percent(self) -> bool:
        return self.metric in ("accuracy", "balanced_accuracy")

    @property
    def factor(self) -> int:
        return 100 if self.percent else 1

    @property
    def sign(self) -> int:
        """Turns a score into a merit, of which more is better."""
        return -1 if self.metric == "cost" else 1

    @property
    def name(self) -> str:
        return self.metric.replace("_", " ") if self.percent else self.metric

    @property
    def title(self) -> str:
        return self.name + " (%)" * self.percent

    @property
    def spec(self) -> str:
        return ".1f" if self.percent else ".3f"

    @property
    def gain_spec(self) -> str:
        return "+z.2f" if self.percent else "+z.3f"

    def score(self, value: float) -> str:
        return f"{value:{self.spec}}" + "%" * self.percent

    def gap(self, gain: float) -> str:
        """Such as ``1.25 points better than``."""
        if round(gain, 9) == 0:
            return "level with"
        size = f"{abs(gain):.2f} points" if self.percent else f"{abs(gain):.3f}"
        return f"{size} {'better' if gain > 0 else 'worse'} than"


@dataclass(frozen=True)
class Results:
    """Runs with one metric, cost, cross-validation and seed.

    Attributes
    ----------
    setting : str
        Those, in words.
    rows : DataFrame
        One row for each dataset, method and learner, `ALL_FEATURES` among the methods. Scores
        and gains are on `scale`. ``p_holm`` allows for all that was tried on the row's dataset.
    n_repeated, n_undefined : int
        Runs left out for a later repeat, and for having no value of the metric.
    """

    setting: str
    scale: Scale
    rows: pd.DataFrame
    n_repeated: int
    n_undefined: int

    @property
    def contenders(self) -> pd.DataFrame:
        """The nested runs that select."""
        return self.rows[~self.rows["optimistic"] & (self.rows["method"] != ALL_FEATURES)]


def split(runs: pd.DataFrame) -> list[Results]:
    """Group the runs of `read_runs` by setting. The group with most nested runs comes first."""
    groups = runs.groupby(list(_SETTINGS), dropna=False)
    found = [_results(part, *setting) for setting, part in groups]
    return sorted(found, key=lambda each: (-len(each.contenders), each.setting))


def best_first(rows: pd.DataFrame) -> pd.DataFrame:
    """By merit, then by fewer features, then by name: never by when a run was made."""
    return rows.assign(merit=rows["merit"].round(9)).sort_values(
        ["merit", "kept", *PLAN], ascending=[False, True, True, True]
    )


def _results(
    runs: pd.DataFrame, metric: str, cost: str, folds: str, repeats: str, seed: str
) -> Results:
    scale = Scale(metric)
    words = [scale.name, f"{folds} folds" + f" × {repeats}" * (repeats != "1"), f"seed {seed}"]
    setting = ", ".join(words + [f"costs {cost}"] * (cost != "None"))
    tidy = _tidy(runs, scale)
    latest = tidy.drop_duplicates(["dataset", *PLAN, "protocol"], keep="last")
    defined = latest.dropna(subset=["score", "gain"])
    rows = pd.concat([_baselines(defined), defined[defined["selector"] != "none"]])
    rows = rows.sort_values(["dataset", *PLAN], ignore_index=True)
    rows["merit"] = scale.sign * rows["score"]
    rows["share_kept"] = 100 * rows["kept"] / rows["n_features"]
    tested = ~rows["optimistic"] & (rows["method"] != ALL_FEATURES)
    p_values = rows["p_value"].where(tested).groupby(rows["dataset"])
    rows["p_holm"] = p_values.transform(lambda each: holm(each.to_numpy()))
    verdicts = list(map(verdict, rows["gain"], rows["p_holm"]))
    rows["verdict"] = pd.Series(verdicts, dtype=str).where(tested, "")
    return Results(setting, scale, rows, len(tidy) - len(latest), len(latest) - len(defined))


def _tidy(runs: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    measures = {"score": scale.metric, "baseline": f"baseline_{scale.metric}"} | _MEASURES
    rows = runs.reindex(columns=list(measures.values())).set_axis(list(measures), axis=1)
    rows = rows.astype(float)
    rows[["score", "baseline", "gain", "low", "high"]] *= scale.factor
    params = runs.reindex(columns=["selector.margin", "selector.k", "selector.space", "tag.notes"])
    margin, k = (pd.to_numeric(params[f"selector.{key}"], "coerce") for key in ("margin", "k"))
    labels = {"dataset": "tag.table", "method": "tag.method", "learner": "tag.learner"}
    for name, tag in labels.items():
        rows[name] = _told_apart(runs[tag], runs.filter(regex=f"^{_DETAILS[name]}"))
    tuned = runs["tag.method"].str.match(r"\S+ tuned( |$)")
    optimistic = runs["protocol"] == "paper"
    return rows.assign(
        **runs[["run_id", "selector", "search", "protocol"]],
        method=rows["method"].mask(optimistic, rows["method"] + OPTIMISTIC),
        optimistic=optimistic,
        tuned=tuned,
        tuned_margin=tuned & params["selector.space"].astype(str).str.contains("'margin'"),
        margin=margin.where(k.isna() & ~tuned),
        notes=params["tag.notes"].astype(str).fillna(""),
    )


def _told_apart(labels: pd.Series, params: pd.DataFrame) -> pd.Series:
    """The labels, each followed by any params in which the runs that share it differ."""
    labels = labels.copy()
    differ = params.groupby(labels).nunique() > 1
    for name, columns in differ[differ.any(axis=1)].iterrows():
        own = labels == name
        for column in differ.columns[columns]:
            values = params.loc[own, column].fillna("unset")
            if column == "tag.dataset_md5":
                labels[own] += " data=" + values.str[:8]
            else:
                labels[own] += f" {column.rpartition('.')[2]}=" + values
    return labels


def _baselines(rows: pd.DataFrame) -> pd.DataFrame:
    """Each learner on all features. Every run has measured that; only some have timed it."""
    rows = rows.assign(timed=rows["selector"] == "none").sort_values("timed", kind="stable")
    rows = rows.drop_duplicates(["dataset", "learner"], keep="last")
    return rows[["dataset", "learner", "baseline", "n_features"]].assign(
        method=ALL_FEATURES,
        score=rows["baseline"],
        gain=0.0,
        kept=rows["n_features"],
        select_seconds=np.where(rows["timed"], 0, np.nan),
        fit_seconds=rows["fit_seconds"].where(rows["timed"]),
        run_id=rows["run_id"].where(rows["timed"], ""),
        **dict.fromkeys(["selector", "search", "protocol", "notes"], ""),
        **dict.fromkeys(["optimistic", "tuned", "tuned_margin"], False),
    )
