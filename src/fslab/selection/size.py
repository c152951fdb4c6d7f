"""The parameter ``k``: a number of columns, or a share of them."""

from numbers import Integral, Real
from typing import Any

from fslab.errors import require


def require_size(k: Any, *, optional: bool = True) -> None:
    is_count = isinstance(k, Integral) and not isinstance(k, bool) and int(k) >= 1
    require(
        is_count or _is_share(k) or (optional and k is None),
        f"k must be a whole number of at least 1, or a share between 0 and 1, not {k!r}.",
    )


def size_of(k: Any, n_columns: int) -> int:
    """How many columns ``k`` asks for, or 0 if it is None. A share gives at least one."""
    return max(round(k * n_columns), 1) if _is_share(k) else k or 0


def _is_share(k: Any) -> bool:
    return isinstance(k, Real) and 0 < float(k) < 1
