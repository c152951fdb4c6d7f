"""Which plan leads, and whether its gain over all features is more than chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata, wilcoxon

from fslab.evaluation.significance import ALPHA, BETTER, UNDECIDED, WORSE, holm
from fslab.evaluation.winner import optimism_of_mean
from fslab.report.results import PLAN, Results, best_first

#: Up to this many differences, the signed-rank test is exact.
_EXACT_UP_TO = 50
_AVERAGED = ["score", "merit", "baseline", "gain", "kept", "share_kept"]


@dataclass(frozen=True)
class Standings:
    """The nested plans of some results. A plan is a method with a learner.

    Attributes
    ----------
    datasets : list of str
        Those on which the plans are compared.
    rows : DataFrame
        The results on these datasets of all plans that ran on every one of them.
    plans : DataFrame
        One row a plan, best first: its run, or its means if there are several datasets. The
        best has an ``optimism``, if that is known.
    others : DataFrame
        The same for the plans that lack one of the datasets, on those that they have.
    """

    datasets: list[str]
    rows: pd.DataFrame
    plans: pd.DataFrame
    others: pd.DataFrame

    @property
    def n_tried(self) -> int:
        return len(self.plans) + len(self.others)

    @property
    def n_tables(self) -> int:
        """The number of datasets, with the variants of one table counted once."""
        return self.rows["family"].nunique()


def standings(results: Results) -> Standings:
    """Compare plans on equal terms. Means over different datasets would favour the easy ones."""
    nested = results.contenders
    datasets = _shared_datasets(nested if len(nested) else results.rows)
    rows = results.rows[results.rows["dataset"].isin(datasets)]
    rows = rows[rows.groupby(PLAN)["dataset"].transform("size") == len(datasets)]
    compared = nested[nested.index.isin(rows.index)]
    if len(datasets) <= 1 or compared.empty:
        return Standings(datasets, rows, best_first(compared), compared[:0])
    rest = nested[~_plans_of(nested).isin(_plans_of(compared))]
    plans = _across_datasets(pd.concat([compared, rest]))
    complete = _plans_of(plans).isin(_plans_of(compared))
    ranked = best_first(plans[complete]).assign(optimism=np.nan)
    merits = compared.pivot_table("merit", "family", PLAN)[_plans_of(ranked)]
    if len(merits) > 1:
        ranked.loc[ranked.index[0], "optimism"] = optimism_of_mean(merits.to_numpy())
    return Standings(datasets, rows, ranked, best_first(plans[~complete]))


def signed_rank(differences: pd.Series) -> float:
    """Wilcoxon's two-sided p-value, with a table to each difference. Ties are left out."""
    untied = _untied(differences)
    if not len(untied):
        return 1.0
    method = "exact" if len(untied) <= _EXACT_UP_TO else "asymptotic"
    return float(wilcoxon(untied, method=method).pvalue)


def record(differences: pd.Series) -> str:
    """Wins, ties and losses, such as ``7–1–2``."""
    untied = _untied(differences)
    return f"{(untied > 0).sum()}–{len(differences) - len(untied)}–{(untied < 0).sum()}"


def lean(differences: pd.Series) -> float:
    """The side that the signed-rank test favours, which an outlier can part from the mean's."""
    untied = _untied(differences)
    return float(np.sign(untied) @ rankdata(abs(untied)))


def _untied(differences: pd.Series) -> np.ndarray:
    values = differences.to_numpy().round(9)
    return values[values != 0]


def _plans_of(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[PLAN])


def _shared_datasets(rows: pd.DataFrame) -> list[str]:
    """The datasets of the largest full grid, found greedily from the widest-run plan down."""
    coverage = rows.groupby(PLAN)["dataset"].agg(frozenset).tolist()
    candidates = {frozenset([name]) for name in rows["dataset"]} | set(coverage)
    shared = frozenset(rows["dataset"])
    for datasets in sorted(coverage, key=len, reverse=True):
        candidates.add(shared := shared & datasets)

    def size(datasets: list[str]) -> tuple[int, int]:
        return len(datasets) * sum(each.issuperset(datasets) for each in coverage), len(datasets)

    return max(sorted(map(sorted, candidates)), key=size, default=[])


def _across_datasets(rows: pd.DataFrame) -> pd.DataFrame:
    groups = rows.groupby(PLAN)
    plans = groups[_AVERAGED].mean()
    plans["datasets"] = groups.size()
    plans["n_not_beating"] = groups["beats_trivial"].agg(lambda each: (each == "no").sum())
    # Variants of one table are not independent, so the tests count their mean once.
    gains = rows.groupby([*PLAN, "family"])["gain"].mean().groupby(PLAN)
    plans["record"] = gains.agg(record)
    plans["p_holm"] = holm(gains.agg(signed_rank).where(gains.size() > 1).to_numpy())
    sides = np.where(gains.agg(lean) > 0, BETTER, WORSE)
    plans["verdict"] = np.where(plans["p_holm"] < ALPHA, sides, UNDECIDED)
    return plans.reset_index()
