"""Columns that would mislead a selector: row ids, free text, and copies of the target."""

import re

import numpy as np
import pandas as pd

from fslab.data.table import Table

ROW_ID, FREE_TEXT, RARE_VALUES = "a row id", "free text", "too many distinct values"

#: With fewer rows, distinct values are no sign of anything.
_MIN_ROWS = 10
#: The share of distinct values that makes a row id. Real ones repeat now and then.
_ID_SHARE = 0.9
#: A nominal column is no use once it has this many values and fewer than two rows a value.
_MANY_VALUES = 50
#: Values of this many words, on average, are prose rather than names.
_PROSE_WORDS = 4
#: Consecutive numbers that start above 1 could be years or ages, unless there are this many.
_LONG_COUNT = 200
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uid|key|nr|no\.?)$|^id[\W_]|^(?:index|idx|row|#|unnamed: 0|unnamed_1)$"
    r"|^(?:row|user|customer|patient|subject|sample|record|case|serial|account|order)"
    r"[\W_]?(?:id|number|num)$)|[a-z](?:Id|ID)$"
)

#: A column gives the target away if it leaves at most this share of the confusion by chance.
_GIVEAWAY = 0.05
#: Below this many mixed pairs expected by chance, noise too could leave none.
_MIN_PAIRS = 15
_SAMPLE_ROWS, _SAMPLE_CELLS = 5000, 5_000_000


def screen(X: pd.DataFrame) -> dict[str, str]:
    """The columns to set aside, each with its reason. The target plays no part."""
    if len(X) < _MIN_ROWS:
        return {}
    numeric = np.array([each == np.float64 for each in X.dtypes.tolist()], bool)
    # Only a column that starts with differing whole numbers needs a closer look.
    start = np.sort(X.iloc[:_MIN_ROWS, numeric].to_numpy(), axis=0)
    whole = ~(np.floor(start) < start).any(axis=0) & (start[1:] > start[:-1]).any(axis=0)
    names = X.columns[numeric][whole]
    numbers = X[names].to_numpy()
    counting = numbers.max(axis=0) == numbers.min(axis=0) + len(X) - 1
    reasons = {
        name: ROW_ID
        for j, name in enumerate(names.tolist())
        if (counting[j] or _ID_NAME.search(name)) and _is_numeric_id(name, numbers[:, j])
    }
    for name, dtype in X.dtypes.items():
        many = isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) >= _MIN_ROWS - 1
        if many and (reason := _nominal_reason(X[name].array)):
            reasons[name] = reason
    return {name: reasons[name] for name in X.columns[X.columns.isin(reasons)]}


def _is_numeric_id(name: str, values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    n_distinct = len(pd.unique(known))
    if (known != known.round()).any() or n_distinct < _ID_SHARE * len(known):
        return False
    if _ID_NAME.search(name):
        return True
    return n_distinct == len(values) and (known.min() in (0, 1) or len(values) >= _LONG_COUNT)


def _nominal_reason(column: pd.Categorical) -> str | None:
    codes = column.codes[column.codes >= 0]
    used = pd.unique(codes)
    if len(codes) < _MIN_ROWS or 2 * len(used) <= len(codes):
        return None
    if np.mean([len(text.split()) for text in column.categories[used[:1000]]]) >= _PROSE_WORDS:
        return FREE_TEXT
    if len(used) >= _ID_SHARE * len(codes) and 2 * len(codes) > len(column):
        return ROW_ID
    return RARE_VALUES if len(used) >= _MANY_VALUES else None


def giveaways(table: Table, rows: np.ndarray) -> list[str]:
    """The columns that alone nearly determine the class, judged on a sample of the rows.

    With the rows sorted by such a column, neighbours almost always share their class.
    """
    size = np.clip(_SAMPLE_CELLS // len(table.columns), 200, _SAMPLE_ROWS)
    rows = np.random.default_rng(1).choice(rows, min(size, len(rows)), replace=False)
    shares = np.bincount(table.y[rows]) / len(rows)
    values = np.nan_to_num(table.values[:, rows], nan=np.inf)
    order = np.argsort(values, axis=1, kind="stable")
    values, y = np.take_along_axis(values, order, axis=1), table.y[rows][order]
    numeric = table.n_levels == 0
    neighbours = (values[:, 1:] == values[:, :-1]) | numeric[:, None]
    mixed = ((y[:, 1:] != y[:, :-1]) & neighbours).sum(axis=1)
    mixed -= numeric * (np.count_nonzero(shares) - 1)  # each class must end somewhere
    by_chance = neighbours.sum(axis=1) * (1 - shares @ shares)
    return table.schema.names[(by_chance >= _MIN_PAIRS) & (mixed <= _GIVEAWAY * by_chance)].tolist()
