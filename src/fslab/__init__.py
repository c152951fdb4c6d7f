"""Which columns do you need, what do you lose without the rest, and why?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fslab.answer.api import select
    from fslab.evaluation.api import evaluate
    from fslab.selection import AutoSelector

__version__ = "0.1.0"
__all__ = ["AutoSelector", "evaluate", "select"]

#: Each name is imported on first use, since scikit-learn and numba take seconds to load.
_MODULES = {"AutoSelector": "selection", "evaluate": "evaluation.api", "select": "answer.api"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fslab' has no attribute {name!r}")
    return getattr(import_module(f"fslab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
