"""What a single-feature score gives to a ranker."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fslab.data.table import Table
from fslab.selection.statistics.discoveries import GLOBAL_LEVEL, discoveries


class Scores(NamedTuple):
    """One entry a column; higher is better."""

    values: np.ndarray
    #: Whether ``margin="auto"`` keeps the column.
    above_chance: np.ndarray
    #: What margins and ranks go by, for a method that does not go by the values themselves.
    standing: np.ndarray | None = None
    #: Of the hypothesis that the column has nothing to do with the target.
    p_values: np.ndarray | None = None
    #: The values' standard errors, for a method that has them.
    errors: np.ndarray | None = None

    @classmethod
    def tested(cls, values: np.ndarray, p_values: np.ndarray, among: Any = True) -> Scores:
        """Scores of which "auto" keeps the discoveries, or those of them that a mask allows."""
        p_values = np.nan_to_num(p_values, nan=1.0)
        has_signal = discoveries(p_values, GLOBAL_LEVEL).any()  # which is Simes's test
        return cls(values, discoveries(p_values) & has_signal & among, None, p_values)


#: Scores every column from the given rows.
Score = Callable[[Table, np.ndarray], Scores]
