"""What a single-feature score gives to a ranker."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fslab.data.table import Table

#: How often ``margin="auto"`` may keep a column that has nothing to do with the class.
LEVEL = 0.01


class Scores(NamedTuple):
    """One entry a column; higher is better."""

    values: np.ndarray
    #: Whether the value exceeds what the column would score, at ``LEVEL``, if it were noise.
    above_chance: np.ndarray
    #: What margins and ranks go by, for a method that does not go by the values themselves.
    standing: np.ndarray | None = None


#: Scores every column from the given rows.
Score = Callable[[Table, np.ndarray], Scores]
