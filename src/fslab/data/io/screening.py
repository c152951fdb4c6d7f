"""Columns that would mislead a selector: row ids and free text."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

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
_TEXT = ("string", "bytes", "mixed", "mixed-integer")
ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uid|key|nr|no\.?)$|^id[\W_]|^(?:index|idx|row|#|unnamed: 0|unnamed_1)$"
    r"|^(?:row|user|customer|patient|subject|sample|record|case|serial|account|order)"
    r"[\W_]?(?:id|number|num)$)|[a-z](?:Id|ID)$"
)


def screen(X: pd.DataFrame) -> dict[Any, str]:
    """The columns of any frame to set aside, each with its reason. The target plays no part."""
    if len(X) < _MIN_ROWS:
        return {}
    names, dtypes = X.columns.tolist(), X.dtypes.tolist()
    numeric = np.flatnonzero([each.kind in "fiu" for each in dtypes])
    # Only a column that starts with differing whole numbers needs a closer look.
    start = np.sort(X.iloc[:_MIN_ROWS, numeric].to_numpy(np.float64, na_value=np.nan), axis=0)
    whole = numeric[~(np.floor(start) < start).any(axis=0) & (start[1:] > start[:-1]).any(axis=0)]
    numbers = X.iloc[:, whole].to_numpy(np.float64, na_value=np.nan)
    counting = numbers.max(axis=0) == numbers.min(axis=0) + len(X) - 1
    reasons = {
        j: ROW_ID
        for at, j in enumerate(whole.tolist())
        if (counting[at] or ID_NAME.search(str(names[j])))
        and _is_numeric_id(str(names[j]), numbers[:, at])
    }
    for j, dtype in enumerate(dtypes):
        if isinstance(dtype, pd.CategoricalDtype):
            nominal = len(dtype.categories) >= _MIN_ROWS - 1
        else:
            nominal = dtype.kind in "OU" and infer_dtype(X.iloc[:, j]) in _TEXT
        if nominal and (reason := _nominal_reason(X.iloc[:, j])):
            reasons[j] = reason
    return {names[j]: reasons[j] for j in sorted(reasons)}


def _is_numeric_id(name: str, values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    n_distinct = len(pd.unique(known))
    if (known != known.round()).any() or n_distinct < _ID_SHARE * len(known):
        return False
    if ID_NAME.search(name):
        return True
    return n_distinct == len(values) and (known.min() in (0, 1) or len(values) >= _LONG_COUNT)


def _nominal_reason(column: pd.Series) -> str | None:
    known = column.dropna()
    used = (known if isinstance(known.dtype, pd.CategoricalDtype) else known.astype(str)).unique()
    if len(known) < _MIN_ROWS or 2 * len(used) <= len(known):
        return None
    if np.mean([len(str(text).split()) for text in used[:1000]]) >= _PROSE_WORDS:
        return FREE_TEXT
    if len(used) >= _ID_SHARE * len(known) and 2 * len(known) > len(column):
        return ROW_ID
    return RARE_VALUES if len(used) >= _MANY_VALUES else None
