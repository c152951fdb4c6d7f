"""The types that a stored model may hold, beyond those that skops trusts anyway."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from fslab.data.stored import STORED_CLASSES

#: Parts of the scikit-learn estimators that fslab's own configs use.
_OUTSIDE = {"numpy.dtype", "sklearn.tree._tree.Tree"}


def distrusted(names: Iterable[str]) -> Iterator[str]:
    """Those names that are not fslab's estimators, the records of their state, or listed here."""
    for package in ("learners", "selection", "tuning"):
        import_module(f"fslab.{package}")  # which publishes its classes
    return (name for name in names if name not in _OUTSIDE and name not in STORED_CLASSES)
