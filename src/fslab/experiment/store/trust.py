"""The types that a stored model may hold, beyond those that skops trusts anyway."""

import re
from collections.abc import Iterable, Iterator
from pkgutil import resolve_name

from sklearn.base import BaseEstimator

from fslab.data.schema import Schema

#: Parts of the scikit-learn estimators that fslab's own configs use.
_OUTSIDE = {"numpy.dtype", "sklearn.tree._tree.Tree"}
_LIBRARY = re.compile(r"fslab\.(data|learners|selection|tuning)(\.\w+)+")


def distrusted(names: Iterable[str]) -> Iterator[str]:
    """Those names that are not fslab's estimators, the records of their state, or listed here."""
    for name in names:
        if name not in _OUTSIDE and not _is_ours(name):
            yield name


def _is_ours(name: str) -> bool:
    try:
        found = resolve_name(name) if _LIBRARY.fullmatch(name) else None
    except (ImportError, AttributeError):
        return False
    return (
        isinstance(found, type)
        and f"{found.__module__}.{found.__name__}" == name  # not something that fslab imports
        and issubclass(found, BaseEstimator | tuple | Schema)
    )
