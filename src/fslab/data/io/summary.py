"""A few plain lines on what a dataset holds."""

from collections.abc import Sequence

import numpy as np

from fslab.data.io.screening import giveaways
from fslab.data.table import Table

_MAX_LISTED = 10


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def listing(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(items[:_MAX_LISTED]) + more


def describe(table: Table, target: str, n_test: int, set_aside: dict[str, str]) -> list[str]:
    n_columns, n_rows = table.values.shape
    n_nominal = len(table.schema.levels)
    n_missing = int(np.isnan(table.values).sum())
    share = f" ({n_missing / table.values.size:.1%})" if n_missing else ""
    sizes = np.bincount(table.y, minlength=table.n_classes)
    classes = [f"{label!r} {n:,}" for label, n in zip(table.classes, sizes, strict=True) if n]
    lines = [
        f"{count(n_rows, 'row')}, {count(n_columns, 'feature')} ({n_columns - n_nominal:,} "
        f"numeric, {n_nominal:,} nominal), {count(n_missing, 'missing value')}{share}.",
        f"Target {target!r} has {count(len(classes), 'class')}: {listing(classes)}.",
    ]
    if n_test:
        lines.append(f"The last {count(n_test, 'row')} came from the test file.")
    if table.groups is not None:
        lines.append(f"The rows form {count(int(table.groups.max()) + 1, 'group')}.")
    if set_aside:
        lines.append(f"Set aside: {listing([f'{n!r} ({why})' for n, why in set_aside.items()])}.")
    if names := giveaways(table, table.rows[: n_rows - n_test]):
        lines.append(
            f"The target is nearly given away by {listing([repr(name) for name in names])}. "
            "If that is a leak, use dataset.drop."
        )
    return lines
