"""A seeded sample of the rows, for methods that cannot afford them all."""

import logging
from typing import Any

import numpy as np

from fslab.data.java_random import as_seed


def sample_rows(rows: np.ndarray, size: int, random_state: Any, purpose: str) -> np.ndarray:
    """At most ``size`` of the rows, in their order. The log says when some are left out."""
    if len(rows) <= size:
        return rows
    logging.getLogger("fslab").info(f"Sampling {size:,} of {len(rows):,} rows {purpose}.")
    rng = np.random.default_rng(as_seed(random_state) % 2**32)
    return rows[np.sort(rng.choice(len(rows), size, replace=False))]
