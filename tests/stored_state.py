"""Describe what a model stores. ``python -m tests.stored_state`` records today's format."""

import dis
import inspect
import json
from pathlib import Path

from sklearn.base import BaseEstimator

FIXTURES = Path(__file__).parent / "fixtures"


def describe(cls):
    """A class's constructor arguments, in order; and an estimator's fitted attributes."""
    if not issubclass(cls, BaseEstimator):
        return {"fields": list(inspect.signature(cls).parameters)}
    own = [base for base in cls.__mro__ if base.__module__.startswith("fslab")]
    methods = [each for base in own for each in vars(base).values() if inspect.isfunction(each)]
    steps = [step for method in methods for step in dis.get_instructions(inspect.unwrap(method))]
    assigned = {step.argval for step in steps if step.opname == "STORE_ATTR"}
    fitted = sorted(name for name in assigned if name.endswith("_"))
    return {"arguments": sorted(inspect.signature(cls).parameters), "fitted": fitted}


def todays_classes():
    from fslab import learners, selection, tuning  # noqa: F401
    from fslab.data.stored import STORED_CLASSES

    return {f"{cls.__module__}.{cls.__name__}": cls for cls in STORED_CLASSES.values()}


def write(number, classes):
    lines = [f' "{name}": {json.dumps(describe(classes[name]))}' for name in sorted(classes)]
    (FIXTURES / f"format-{number}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    from fslab.data.migrations import FORMAT

    write(FORMAT, todays_classes())
