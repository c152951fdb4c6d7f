"""Columns that repeat an earlier one."""

import numpy as np
import pandas as pd

from fslab.data.table import Table

#: Two columns are the same if they agree to this many decimals, once scaled to their ranges.
_DECIMALS = 5


def later_copies(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each of the columns, whether it is an earlier one in other units or with other labels."""
    keys = []
    for j in columns.tolist():
        values = table.values[j, rows]
        if table.n_levels[j]:
            values = pd.factorize(values)[0].astype(float)
        values = values - values[np.isfinite(values).argmax()]
        # Over the first value that differs much, so that neither scale nor sign is left.
        sizes = np.abs(np.nan_to_num(values))
        unit = sizes.max() * np.sign(values[(sizes > 0.37 * sizes.max()).argmax()])
        scaled = np.nan_to_num(values / (unit or 1), nan=2).round(_DECIMALS) + 0.0
        keys.append(hash(scaled.tobytes()))
    return pd.Index(keys).duplicated()
