"""Tracked runs as tidy results, in groups whose scores can be compared."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fslab.data.io.sources import builtin_index
from fslab.evaluation.significance import TOLERANCE
from fslab.experiment.store.runs import StoredRun
from fslab.metrics import Metric, get_metric

ALL_FEATURES = "all features"
OPTIMISTIC = " (optimistic)"
PLAN = ["method", "learner"]

#: For each label, the settings that tell apart runs which share it, as after a config was edited.
_DETAILS = {
    "method": re.compile(r"(selector|search|tuning)\.(?!(.*\.)?space$)"),
    "learner": re.compile(r"learner\."),
}
_MEASURES = {
    "gain": "gain",
    "low": "gain_low",
    "high": "gain_high",
    "p_value": "gain_p_value",
    "kept": "n_selected",
    "n_features": "n_features",
    "stability": "stability",
    "select_seconds": "select_seconds",
    "fit_seconds": "fit_seconds",
}


class Scale(NamedTuple):
    """How a metric is shown. Shares are in percent, and their differences in points."""

    metric: Metric

    @property
    def percent(self) -> bool:
        return self.metric.percent

    @property
    def factor(self) -> int:
        return 100 if self.percent else 1

    @property
    def sign(self) -> int:
        """Turns a score into a merit, of which more is better."""
        return 1 if self.metric.greater_is_better else -1

    @property
    def name(self) -> str:
        return self.metric.title

    @property
    def title(self) -> str:
        return self.name + " (%)" * self.percent

    @property
    def spec(self) -> str:
        return ".1f" if self.percent else "z.5g" if self.metric.in_target_units else "z.3f"

    @property
    def gain_spec(self) -> str:
        return "+z.2f" if self.percent else f"+{self.spec}"

    def score(self, value: float) -> str:
        return f"{value:{self.spec}}" + "%" * self.percent

    def points(self, difference: float) -> str:
        return f"{difference:.2f} points" if self.percent else f"{difference:{self.spec}}"

    def gap(self, gain: float) -> str:
        """Such as ``1.25 points better than``."""
        if round(gain, 9) == 0:
            return "level with"
        return f"{self.points(abs(gain))} {'better' if gain > 0 else 'worse'} than"

    def allowed_loss(self, tolerance: float, score: float) -> float:
        return self.factor * self.metric.allowed_loss(tolerance, score)


def share_text(percent: float) -> str:
    """A percentage with enough digits to tell it from none and from all."""
    return f"{percent:.0f}%" if 1 <= percent <= 99 else f"{percent:.{1 if percent < 1 else 4}g}%"


@dataclass(frozen=True)
class Results:
    """Runs with one metric, cost, tolerance, cross-validation and seed.

    Attributes
    ----------
    setting : str
        Those, in words.
    rows : DataFrame
        One row for each dataset, method and learner, `ALL_FEATURES` among the methods. Scores
        and gains are on `scale`. Variants of one table share a ``family``. The best
        run on a dataset may have an ``optimism``, which is what it owes to having been picked.
    n_repeated, n_undefined : int
        Runs left out for a later repeat, and for having no value of the metric.
    """

    setting: str
    scale: Scale
    rows: pd.DataFrame
    n_repeated: int
    n_undefined: int
    tolerance: float

    @property
    def contenders(self) -> pd.DataFrame:
        """The nested runs that select."""
        return self.rows[~self.rows["optimistic"] & (self.rows["method"] != ALL_FEATURES)]


def split(runs: pd.DataFrame) -> list[Results]:
    """Group the runs of `as_frame` by setting. The group with most nested runs comes first."""
    found = [_results(part, name) for name, part in runs.groupby(runs["run"].map(_setting))]
    return sorted(found, key=lambda each: (-len(each.contenders), each.setting))


def best_first(rows: pd.DataFrame) -> pd.DataFrame:
    """By merit, then by fewer features, then by name: never by when a run was made."""
    return rows.assign(merit=rows["merit"].round(9)).sort_values(
        ["merit", "kept", *PLAN], ascending=[False, True, True, True]
    )


def _setting(run: StoredRun) -> str:
    """What runs must have in common to be compared, in words."""
    settings, cv = run.job.settings, run.job.settings["cv"]
    words = [
        Scale(get_metric(run.tags["metric"])).name,
        f"{cv['folds']} folds".replace("auto", "automatic")
        + f" × {cv['repeats']}" * (cv["repeats"] != 1),
        f"seed {settings['seed']}",
    ]
    for name, default in {"cost": None, "positive": None, "tolerance": TOLERANCE}.items():
        if settings.get(name, default) != default:
            words.append(f"{name} {settings[name]}")
    return ", ".join(words)


def _results(runs: pd.DataFrame, setting: str) -> Results:
    scale = Scale(get_metric(runs["tag.metric"].iloc[0]))
    tidy = _tidy(runs, scale)
    latest = tidy.drop_duplicates(["dataset", *PLAN, "protocol"], keep="last")
    defined = latest.dropna(subset=["score", "gain"])
    rows = pd.concat([_baselines(defined), defined[defined["selector"] != "none"]])
    rows = rows.sort_values(["dataset", *PLAN], ignore_index=True)
    rows["merit"] = scale.sign * rows["score"]
    rows["share_kept"] = 100 * rows["kept"] / rows["n_features"]
    tested = ~rows["optimistic"] & (rows["method"] != ALL_FEATURES)
    rows["verdict"], rows["optimism"] = rows["verdict"].where(tested, ""), np.nan
    tolerance = runs["run"].iloc[0].job.settings.get("tolerance", TOLERANCE)
    n_left_out = len(tidy) - len(latest), len(latest) - len(defined)
    return Results(setting, scale, rows, *n_left_out, tolerance)


def _tidy(runs: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    name = scale.metric.name
    measures = {"score": name, "baseline": f"baseline_{name}", "trivial": f"trivial_{name}"}
    measures |= _MEASURES
    rows = runs.reindex(columns=list(measures.values())).set_axis(list(measures), axis=1)
    rows = rows.astype(float)
    rows[["score", "baseline", "trivial", "gain", "low", "high"]] *= scale.factor
    jobs = [run.job for run in runs["run"]]
    # What a paper's study sets for one dataset or learner does not make another method.
    own = ~runs.get("published", pd.Series(False, runs.index))
    settings: list[dict] = [
        job.flat_settings() if mine else {} for job, mine in zip(jobs, own, strict=True)
    ]
    for label, wanted in _DETAILS.items():
        details = [{k: str(v) for k, v in each.items() if wanted.match(k)} for each in settings]
        rows[label] = _told_apart(runs[f"tag.{label}"], pd.DataFrame(details, runs.index))
    rows["dataset"] = _told_apart(
        runs["tag.table"], runs["tag.dataset_md5"].str[:8].to_frame("data")
    )
    optimistic = runs["protocol"] == "paper"
    tags = runs.reindex(columns=["tag.verdict", "tag.beats_trivial", "tag.notes"])
    return rows.assign(
        **runs[["run", "run_id", "selector", "search", "protocol"]],
        **tags.astype(object).fillna("").rename(columns=lambda name: name.removeprefix("tag.")),
        family=_families(runs["run"].tolist()),
        method=rows["method"].mask(optimistic, rows["method"] + OPTIMISTIC),
        optimistic=optimistic,
        tuned=[job.tuned for job in jobs],
        tuned_margin=[job.tuned and "margin" in job.space for job in jobs],
        margin=[np.nan if job.tuned else _fixed_margin(job.settings["selector"]) for job in jobs],
    )


def _fixed_margin(selector: dict[str, Any]) -> float:
    margin = selector.get("margin")
    return margin if isinstance(margin, int | float) and selector.get("k") is None else np.nan


def _families(runs: list[StoredRun]) -> list[str]:
    """For each run, a name that the variants of its table share: other columns or rows of one
    file, that file before and after an edit, and built-in tables from one source."""
    by_content: dict[str, str] = {}
    for run in runs:
        path, md5 = run.job.settings["dataset"].get("path"), run.tags["dataset_md5"]
        by_content.setdefault(
            md5, _builtin_families().get(run.job.chosen["dataset"]) or path or md5
        )
    return [by_content[run.tags["dataset_md5"]] for run in runs]


@cache
def _builtin_families() -> dict[str, str]:
    return builtin_index().set_index("name")["family"].to_dict()


def _told_apart(labels: pd.Series, details: pd.DataFrame) -> pd.Series:
    """The labels, each followed by any details in which the runs that share it differ."""
    labels = labels.copy()
    differ = details.groupby(labels).nunique() > 1
    for name, columns in differ[differ.any(axis=1)].iterrows():
        own = labels == name
        for column in differ.columns[columns]:
            labels[own] += f" {column.rpartition('.')[2]}=" + details.loc[own, column].fillna(
                "unset"
            )
    return labels


def _baselines(rows: pd.DataFrame) -> pd.DataFrame:
    """Each learner on all features. Every run has measured that; only some have timed it."""
    rows = rows.assign(timed=rows["selector"] == "none").sort_values("timed", kind="stable")
    rows = rows.drop_duplicates(["dataset", "learner"], keep="last")
    return rows[["dataset", "family", "learner", "baseline", "trivial", "n_features"]].assign(
        method=ALL_FEATURES,
        score=rows["baseline"],
        gain=0.0,
        kept=rows["n_features"],
        select_seconds=np.where(rows["timed"], 0, np.nan),
        fit_seconds=rows["fit_seconds"].where(rows["timed"]),
        run_id=rows["run_id"].where(rows["timed"], ""),
        run=rows["run"].where(rows["timed"]),
        **dict.fromkeys(["selector", "search", "protocol", "notes", "beats_trivial"], ""),
        **dict.fromkeys(["optimistic", "tuned", "tuned_margin"], False),
    )
