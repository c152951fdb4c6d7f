"""Meta-features: numbers that describe a table. They come from a sample of bounded size."""

import numpy as np
import pandas as pd
from scipy.special import xlogy
from scipy.stats import entropy
from threadpoolctl import threadpool_limits

from fslab.data.dataset import Dataset
from fslab.data.dense import MAX_INDICATORS
from fslab.data.discretize import discretize
from fslab.data.sampling import stratified_rows
from fslab.data.table import Table
from fslab.meta import landmarks
from fslab.selection.statistics.association import associate

#: Shilbayeh and Vadera's six.
PAPER = ("classes", "rows", "attributes", "class_entropy", "class_skew", "conditional_entropy")
STATISTICS = (
    *("nominal", "missing", "asymmetry"),
    *("best_gain", "irrelevance", "redundancy", "interaction"),
)
#: The counts among them.
SIZES = PAPER[:3]
#: ``majority`` is the share of the commonest class.
NAMES = (*PAPER, *STATISTICS, "majority", *landmarks.NAMES)

#: The sample's rows.
MAX_ROWS = 1000
#: The sample's columns, where a nominal one counts once for each value.
MAX_WIDTH = 2000
#: Pairs are measured among this many of the most informative columns, each cut into a few bins.
_PAIRED, _BINS = 100, 3
#: The squares of larger numbers would overflow.
_LARGEST = 1e100
_SEED = 0


def meta_features(dataset: Dataset) -> pd.Series:
    """The values of ``NAMES``, to four decimals. Test rows have no say."""
    codes = dataset.y.cat.codes.to_numpy()[: len(dataset.y) - dataset.n_test]
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    sample = _sample(dataset, stratified_rows(codes, MAX_ROWS))
    found = {
        "classes": len(shares),
        "rows": len(codes),
        "attributes": dataset.X.shape[1],
        "class_entropy": entropy(shares, base=2),
        "class_skew": shares.max() - 1 / len(shares),
        "majority": shares.max(),
        "nominal": np.mean(sample.n_levels > 0),
        "missing": np.isnan(sample.values).mean(),
        "asymmetry": _asymmetry(sample),
    }
    with threadpool_limits(1):  # on matrices this small, BLAS threads only wait for each other
        values = pd.Series(found | _information(sample) | landmarks.landmarks(sample), dtype=float)
    return values[list(NAMES)].round(4) + 0.0  # no negative zero


def _sample(dataset: Dataset, rows: np.ndarray) -> Table:
    """The rows, and random columns. Groups and times stay, unless the sample has only one."""
    widths = [
        min(len(dtype.categories), MAX_INDICATORS) if isinstance(dtype, pd.CategoricalDtype) else 1
        for dtype in dataset.X.dtypes
    ]
    order = np.random.default_rng(_SEED).permutation(len(widths))
    columns = np.sort(order[np.take(widths, order).cumsum() <= MAX_WIDTH])
    X = dataset.X.iloc[rows, columns]
    for name in X.select_dtypes("category"):
        X[name] = X[name].cat.remove_unused_categories() if X[name].notna().any() else np.nan
    numeric = X.select_dtypes("number").columns
    X[numeric] = X[numeric].clip(-_LARGEST, _LARGEST)
    groups, times = (
        None if each is None or each.iloc[rows].nunique() < 2 else each.iloc[rows]
        for each in (dataset.groups, dataset.times)
    )
    y = dataset.y.iloc[rows].cat.remove_unused_categories()
    return Table.encode(X, y, groups=groups, times=times)


def _asymmetry(table: Table) -> float:
    """How far the numeric columns' means lie from their medians, in deviations."""
    numbers = pd.DataFrame(table.values[table.n_levels == 0].T)
    gaps = ((numbers.mean() - numbers.median()).abs() / numbers.std()).where(numbers.nunique() > 1)
    return float(gaps.mean()) if gaps.notna().any() else 0.0


def _information(table: Table) -> dict[str, float]:
    found = associate(discretize(table, table.rows))
    class_entropy = entropy(table.class_weights(table.rows), base=2)
    best = np.argsort(-found.gain.round(9), kind="stable")[:_PAIRED]
    indicators = np.hstack([_indicators(table, column) for column in best])
    joint = _pair_entropies(indicators, np.zeros_like(table.y))
    single, others = np.diag(joint), ~np.eye(len(best), dtype=bool)
    sums = single + single[:, None]
    uncertainty = 2 * (sums - joint) / sums.clip(1e-9)

    def synergy(y: np.ndarray) -> float:
        """The most that two columns tell about the class beyond the sum of what each does."""
        gain = joint + class_entropy - _pair_entropies(indicators, y)
        return np.max(gain - np.diag(gain) - np.diag(gain)[:, None], where=others, initial=0)

    by_chance = synergy(np.random.default_rng(_SEED).permutation(table.y))
    return {
        "conditional_entropy": class_entropy - found.gain.mean(),
        "best_gain": found.gain.max() / max(class_entropy, 1e-9),
        "irrelevance": np.mean(found.pearson_p_values() >= 0.01),
        "redundancy": uncertainty.max(axis=1, where=others, initial=0).mean(),
        "interaction": (synergy(table.y) - by_chance) / max(class_entropy, 1e-9),
    }


def _indicators(table: Table, column: int) -> np.ndarray:
    """One-hot bins: equally filled ranges, or the commonest values and then all others."""
    values = pd.Series(table.values[column])
    if table.n_levels[column]:
        bins = values.map({value: at for at, value in enumerate(values.value_counts().index)})
    else:
        bins = values.rank(pct=True) * _BINS
    return np.eye(_BINS)[bins.fillna(_BINS).clip(upper=_BINS - 1).to_numpy(int)]


def _pair_entropies(indicators: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each two columns, the joint entropy of both and the class, in bits."""
    n_columns = indicators.shape[1] // _BINS
    terms = np.zeros((n_columns, n_columns))
    for label in np.unique(y):
        own = indicators[y == label]
        shares = (own.T @ own / len(y)).reshape(n_columns, _BINS, n_columns, _BINS)
        terms -= xlogy(shares, shares).sum(axis=(1, 3))
    return terms / np.log(2)
