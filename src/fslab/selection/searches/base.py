"""What a search is."""

from abc import ABC, abstractmethod

import numpy as np

from fslab.data.stored import StoredEstimator
from fslab.errors import unknown
from fslab.selection.engine.archive import Archive


class Search(StoredEstimator, ABC):
    """A way through the subsets. Limits, budget, memo and history are the archive's business."""

    def check_params(self) -> None:
        """Raise ``InputError`` for settings that make no sense."""

    @abstractmethod
    def run(self, archive: Archive) -> np.ndarray | None:
        """Propose subsets. Return the chosen one, or None to take the archive's best."""


def require_direction(direction: str, *others: str) -> None:
    if direction not in (known := ("forward", "backward", *others)):
        raise unknown("direction", direction, known)
