"""How good the advice is on tables that the recommender has not seen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fslab.errors import require
from fslab.kernels.threads import serial_blas
from fslab.meta.aims import Aim
from fslab.meta.forecast import Forecast
from fslab.meta.knowledge_base import KnowledgeBase
from fslab.meta.landmarks import METRICS
from fslab.meta.plan import HABITS
from fslab.progress import tracked_map

SHORTLIST = 5
FIRST, FEW = "first plan", "first plan, aim few"
#: How the files of `leads` and `promises` begin. The former had other columns in 0.1.0.
MARKS = {"regret.csv": r"\A\W*(metric,choice|aim,learner),", "promises.csv": r"\A\W*metric,choice,"}

_HABITS = dict(zip(("forest", "boosting"), HABITS, strict=True))
_RESAMPLES, _SEED = 2000, 1


def outcomes(base: KnowledgeBase) -> pd.DataFrame:
    """A row for each table, metric and choice: what was promised, and what came of it.

    Each table that has tried both habits is advised by what is known outside its family. A choice
    is made among the plans that the table has tried. ``place`` is a plan's rank in the advice, and
    ``tried`` says whether the first of all plans was among them.
    """
    families, kept = base.tables["family"], base.matrix("kept")
    scores = {metric: base.scores(metric) for metric in METRICS}
    habits = [base.number(each) for each in HABITS if each in base.plans]
    require(
        len(habits) == len(HABITS) and families.nunique() > 1,
        "An assessment needs two families of tables, with rf and gbm on all features.",
    )

    def advised(table: str) -> list[dict[str, object]]:
        known, rows = base.on(families.index[families != families[table]]), []
        numbers = [base.number(each) for each in known.plans]
        for metric in METRICS:
            if scores[metric].loc[table, habits].notna().all():
                forecast = Forecast(known, base.tables.loc[table], metric)
                own = scores[metric].loc[table, numbers].to_numpy()
                about = {"table": table, "family": families[table], "metric": metric}
                rows += [
                    about | choice | {"kept": kept.at[table, numbers[at]]}
                    for at, choice in _choices(known, forecast, metric, own)
                ]
        return rows

    with serial_blas():
        found = tracked_map("Leaving out", advised, list(families.index), "tables")
    return pd.DataFrame([row for rows in found for row in rows])


def _choices(
    known: KnowledgeBase, forecast: Forecast, metric: str, scores: np.ndarray
) -> Iterator[tuple[int, dict[str, object]]]:
    every = [known.number(each) for each in Aim(metric).candidates(known)]
    if not (tried := [at for at in every if not np.isnan(scores[at])]):
        return
    picks = [(name, 1, known.number(plan)) for name, plan in _HABITS.items() if plan in known.plans]
    wanted = {}
    for name, aim in {FIRST: Aim(metric), FEW: Aim(metric, few=True)}.items():
        picks += [(name, *each) for each in enumerate(forecast.rank(aim, tried, SHORTLIST), 1)]
        wanted[name] = forecast.rank(aim, every, 1)[0]
    for name, place, at in picks:
        plan, (promised, low, high) = known.plans[at], forecast.gains[:, at]
        outcome = {
            "choice": name,
            "place": place,
            "selects": plan.selects,
            "tried": wanted.get(name, at) in tried,
            "score": scores[at],
            "baseline": scores[known.number(plan.baseline, plan)],
            "regret": scores[tried].max() - scores[at],
        }
        yield at, outcome | {"promised": promised, "low": low, "high": high}


def leads(found: pd.DataFrame) -> pd.DataFrame:
    """For each metric and choice, the lead in points over the habit that is better on average.

    The 95% intervals come from resampling whole families.
    """
    rows = []
    for metric, own in found[found["place"] == 1].groupby("metric"):
        scores = own.pivot(index=["family", "table"], columns="choice", values="score").dropna()
        habit = scores[scores[scores.columns.intersection(_HABITS)].mean().idxmax()]
        means = own.groupby("choice")[["regret", "kept", "tried"]].mean()
        for choice in scores.columns.intersection([*_HABITS, FIRST, FEW]):
            lead, low, high = 100 * mean_with_interval(scores[choice] - habit)
            regret, kept, tried = means.loc[choice]
            rows.append((metric, choice, len(scores), lead, low, high, 100 * regret, kept, tried))
    names = ["metric", "choice", "tables", "lead", "low", "high", "regret", "kept", "tried"]
    return pd.DataFrame(rows, columns=names).round(3)


def promises(found: pd.DataFrame) -> pd.DataFrame:
    """How far the promised gains of the first five plans miss, in points, and how often their
    intervals hold.

    Plans that select nothing are left out: they promise no gain, and so cannot miss.
    """
    advised = found[found["choice"].isin([FIRST, FEW]) & found["selects"]].dropna(subset="promised")
    gain = advised["score"] - advised["baseline"]
    slack = 1e-4  # results have four decimals
    judged = advised.assign(
        miss=100 * (gain - advised["promised"]).abs(),
        miss_of_zero=100 * gain.abs(),
        covered=gain.between(advised["low"] - slack, advised["high"] + slack),
        beyond_room=advised["promised"] > 1 - advised["baseline"] + slack,
    )
    groups = judged.groupby(["metric", "choice"])
    means = groups[["miss", "miss_of_zero", "covered", "beyond_room"]].mean()
    return means.assign(promises=groups.size()).reset_index().round(3)


def mean_with_interval(values: pd.Series) -> np.ndarray:
    """The mean, and its 95% interval from resampling the index level ``family``."""
    by_family = values.groupby("family")
    sums, counts = by_family.sum().to_numpy(), by_family.count().to_numpy()
    even = np.full(len(sums), 1 / len(sums))
    draws = np.random.default_rng(_SEED).multinomial(len(sums), even, _RESAMPLES)
    return np.append(values.mean(), np.quantile(draws @ sums / (draws @ counts), [0.025, 0.975]))
