"""Measures of the selected subsets themselves."""

from collections.abc import Collection, Mapping

import numpy as np


def stability(masks: np.ndarray) -> float:
    """Nogueira's index of masks, one a row: 1 if all agree, about 0 if they are random.

    It is undefined (NaN) for one mask, and if all keep everything or all keep nothing.
    """
    share = masks.mean()
    if len(masks) < 2 or share in (0, 1):
        return np.nan
    return float(1 - masks.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def recovery(
    selected: Collection[str], relevant: Collection[str], copies: Mapping[str, str]
) -> tuple[float, float]:
    """Precision and recall against the true features.

    A redundant copy may stand in for its original, but each original counts only once.
    """
    found = len({copies.get(name, name) for name in selected} & set(relevant))
    precision = found / len(selected) if selected else np.nan
    return precision, found / len(relevant) if relevant else np.nan
