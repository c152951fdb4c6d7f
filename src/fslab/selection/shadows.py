"""A table with shuffled copies of its columns, which can owe their merit only to chance."""

from dataclasses import replace

import numpy as np

from fslab.data.clusters import shuffled
from fslab.data.table import Table


def with_shadows(
    table: Table, rows: np.ndarray, real: np.ndarray, copied: np.ndarray, rng: np.random.Generator
) -> tuple[Table, np.ndarray]:
    """A table of the ``real`` columns and then shadows of the ``copied`` ones; and for each shadow
    and row, the row whose value it has. Only ``rows`` are shuffled, among themselves."""
    donors = np.tile(table.rows, (len(copied), 1))
    donors[:, rows] = shuffled(table, rows, len(copied), rng)
    values = np.vstack([table.values[real], table.values[copied[:, None], donors]])
    return replace(table, values=values, schema=table.schema.select(np.r_[real, copied])), donors
