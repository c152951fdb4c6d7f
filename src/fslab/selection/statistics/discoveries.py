"""From p-values to the columns that are more than chance, over a whole table."""

from typing import Any

import numpy as np
from scipy.special import stdtr

#: The expected share of noise among the columns that ``margin="auto"`` keeps.
FDR = 0.05
#: How often it may keep anything of a table that is pure noise.
GLOBAL_LEVEL = 0.01


def discoveries(p_values: np.ndarray, rate: float = FDR) -> np.ndarray:
    """Benjamini and Hochberg's procedure: which columns pass at this false discovery rate."""
    rising = np.sort(p_values)
    passing = rising[rising <= rate * np.arange(1, len(rising) + 1) / len(rising)]
    return p_values <= passing.max(initial=-1)


def either(first: Any, second: np.ndarray) -> np.ndarray:
    """The p-values of two tests of which one need succeed, by Bonferroni's correction."""
    return np.minimum(2 * np.fmin(first, second), 1)


def above_zero(means: np.ndarray, errors: np.ndarray, freedom: float) -> np.ndarray:
    """The p-values of one-sided t-tests. Without an error there is no evidence."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(stdtr(freedom, -means / errors), nan=1.0)
