"""A few plain lines on what a dataset holds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fslab.data.table import Table

_MAX_LISTED = 10
#: A column gives the target away if it leaves at most this share of the confusion by chance.
_GIVEAWAY = 0.05
#: Below this many mixed pairs expected by chance, noise too could leave none.
_MIN_PAIRS = 15
_SAMPLE_ROWS, _SAMPLE_CELLS = 5000, 5_000_000


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def listing(items: Sequence[str], most: int = _MAX_LISTED) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def describe(table: Table, target: str, n_test: int, set_aside: dict[str, str]) -> list[str]:
    n_columns, n_rows = table.values.shape
    n_nominal = len(table.schema.levels)
    n_missing = int(np.isnan(table.values).sum())
    share = f" ({n_missing / table.values.size:.1%})" if n_missing else ""
    if table.n_classes:
        sizes = np.bincount(table.y, minlength=table.n_classes)
        classes = [f"{label!r} {n:,}" for label, n in zip(table.classes, sizes, strict=True) if n]
        about = f"has {count(len(classes), 'class')}: {listing(classes)}"
    else:
        low, median, high = np.quantile(table.y, [0, 0.5, 1])
        about = f"is numeric, from {low:,.7g} to {high:,.7g} with the median {median:,.7g}"
    lines = [
        f"{count(n_rows, 'row')}, {count(n_columns, 'feature')} ({n_columns - n_nominal:,} "
        f"numeric, {n_nominal:,} nominal), {count(n_missing, 'missing value')}{share}.",
        f"Target {target!r} {about}.",
    ]
    if n_test:
        lines.append(f"The last {count(n_test, 'row')} came from the test file.")
    if table.groups is not None:
        n_groups = len(np.unique(table.groups[: n_rows - n_test]))
        lines.append(f"The {'training ' if n_test else ''}rows form {count(n_groups, 'group')}.")
    if set_aside:
        lines.append(f"Set aside: {listing([f'{n!r} ({why})' for n, why in set_aside.items()])}.")
    if names := giveaways(table, table.rows[: n_rows - n_test]):
        lines.append(
            f"The target is nearly given away by {listing([repr(name) for name in names])}. "
            "If that is a leak, use dataset.drop."
        )
    return lines


def giveaways(table: Table, rows: np.ndarray) -> list[str]:
    """The columns that alone nearly determine the target, judged on a sample of the rows.

    With the rows sorted by such a column, neighbours almost always share their class, or have
    numbers of nearly the same rank.
    """
    size = np.clip(_SAMPLE_CELLS // len(table.columns), 200, _SAMPLE_ROWS)
    rows = np.random.default_rng(1).choice(rows, min(size, len(rows)), replace=False)
    values = np.nan_to_num(table.values[:, rows], nan=np.inf)
    order = np.argsort(values, axis=1, kind="stable")
    values, numeric = np.take_along_axis(values, order, axis=1), table.n_levels == 0
    neighbours = (values[:, 1:] == values[:, :-1]) | numeric[:, None]
    if table.n_classes:
        shares = np.bincount(table.y[rows]) / len(rows)
        mixed = ((np.diff(table.y[rows][order]) != 0) & neighbours).sum(axis=1)
        mixed -= numeric * (np.count_nonzero(shares) - 1)  # boundaries between classes
        by_chance = neighbours.sum(axis=1) * (1 - shares @ shares)
    else:
        ranks = pd.Series(table.y[rows]).rank(pct=True).to_numpy()
        # Scaled so that chance gives 1 for each pair.
        mixed = (np.diff(ranks[order]) ** 2 * neighbours).sum(axis=1) * 6
        by_chance = neighbours.sum(axis=1) * 12 * ranks.var()  # less, where the target has ties
    return table.schema.names[(by_chance >= _MIN_PAIRS) & (mixed <= _GIVEAWAY * by_chance)].tolist()
