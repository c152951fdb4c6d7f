"""Frames of pandas, Polars and Arrow, and arrays: one form inside, the user's own outside."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.utils import check_array

from fslab.errors import require


def is_frame(X: Any) -> bool:
    """Whether the columns have names. Polars and Arrow both convert themselves to pandas."""
    return isinstance(X, pd.DataFrame) or (hasattr(X, "to_pandas") and hasattr(X, "columns"))


def as_frame(X: Any) -> pd.DataFrame:
    """A frame as pandas; anything else after scikit-learn's checks, which refuse sparse data."""
    if is_frame(X):
        require(len(X), "The table has no rows.")
        return X if isinstance(X, pd.DataFrame) else X.to_pandas()
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in "US":  # NumPy turns the numbers of a mixed list into text
        array = np.array(X, dtype=object)
    return pd.DataFrame(array, copy=False)


def like(X: Any, result: pd.DataFrame, n_computed: int) -> Any:
    """A transformer's result as the kind of table that it was given.

    Columns after the first ``n_computed`` are taken from X by name, so that they keep their
    types. A result with no columns stays in pandas, which still knows its number of rows.
    """
    if isinstance(X, pd.DataFrame) or result.shape[1] == 0:
        return result
    if not nw.dependencies.is_into_dataframe(X):
        return result if is_frame(X) else result.to_numpy()
    given = nw.from_native(X, eager_only=True)
    computed = pa.Table.from_pandas(result.iloc[:, :n_computed], preserve_index=False)
    columns = [*nw.from_arrow(computed, backend=given.implementation).iter_columns()]
    columns += [given.get_column(str(name)) for name in result.columns[n_computed:]]
    by_name = {column.name: column for column in columns}
    return nw.from_dict(by_name, backend=given.implementation).to_native()
