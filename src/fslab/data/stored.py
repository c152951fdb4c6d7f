"""What lets a stored model outlive the code that made it: public names, and a format number.

pickle and skops store an object as its class's module and name, and its attributes. Here the
module becomes the public package, so that files can move, and the attributes gain a format, so
that ``migrations`` can update them.
"""

import inspect
import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from sklearn.base import BaseEstimator

from fslab import __version__
from fslab.data.migrations import FORMAT, FORMER_NAMES, MIGRATIONS
from fslab.errors import InputError

#: The classes that a model may hold, by their public and former names. ``publish`` fills it.
STORED_CLASSES: dict[str, type] = {}

_FORMAT_KEY = "_fslab_format"


class Format:
    """The format of stored state. Making one refuses a format that this version cannot read.

    It is an object, and first in the state, so that it is loaded before any class that is new.
    """

    def __init__(self, number: int) -> None:
        if number > FORMAT:
            raise InputError(
                f"This model was stored by a later fslab, in format {number}. fslab {__version__} "
                f"reads formats up to {FORMAT}: upgrade it."
            )
        self.number = number

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Format, (self.number,)


class StoredEstimator(BaseEstimator):
    """An estimator that can be loaded from the state that any earlier version stored."""

    def __getstate__(self) -> dict[str, Any]:
        return {_FORMAT_KEY: Format(FORMAT)} | super().__getstate__()

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        number = state.pop(_FORMAT_KEY, Format(1)).number  # the first release stored none
        for last_format, class_name, migrate in MIGRATIONS:
            if number <= last_format and class_name in (c.__name__ for c in type(self).__mro__):
                migrate(state)
        cls: type = type(self)
        super().__setstate__(default_arguments(cls) | state)


@cache
def default_arguments(cls: type) -> dict[str, Any]:
    parameters = inspect.signature(cls).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def publish(package_name: str, *records: type) -> None:
    """Store a package's estimators, and the records that they hold, as ``PACKAGE.CLASS``.

    A package calls this last. The names that its classes once had lead to them too.
    """
    package = sys.modules[package_name]
    exported = [getattr(package, name) for name in package.__all__]
    estimators = [c for c in exported if isinstance(c, type) and issubclass(c, StoredEstimator)]
    published = {f"{package_name}.{cls.__name__}": cls for cls in (*estimators, *records)}
    for cls in published.values():
        cls.__module__ = package_name
    former = {old: published[new] for old, new in FORMER_NAMES.items() if new in published}
    for name, cls in (published | former).items():
        module_name, _, class_name = name.rpartition(".")
        vars(_module(module_name)).setdefault(class_name, cls)
        STORED_CLASSES[name] = cls


def _module(name: str) -> ModuleType:
    """A module, or an empty one in its place if it no longer exists."""
    try:
        return import_module(name)
    except ModuleNotFoundError:
        _module(name.rpartition(".")[0])
        return sys.modules.setdefault(name, ModuleType(name))
