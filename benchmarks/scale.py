"""Every selector, search and learner on tables of awkward shapes, in Python and by `fslab run`.

It prints a row of Markdown for each method and interface. † marks a tenth of the table, where a fit
on the whole takes over `--patience` seconds. Growth is time and memory as multiples of a tenth's.
"""

import argparse
import ctypes
import multiprocessing
import re
import resource
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv

from benchmarks.commands import FSLAB
from benchmarks.shapes import SHAPES, Shape, methods
from fslab.errors import InputError, TaskError
from fslab.experiment.config.build import build_learner, build_selector
from fslab.experiment.config.compose import compose

#: The share of its rows that a learner predicts after its fit, as in one fold of ten.
PREDICTED = 0.1
#: A smaller table than this many bytes is lost in the noise of the allocator.
MEASURABLE = 5e7

_folder = tempfile.TemporaryDirectory()


class Cost(NamedTuple):
    seconds: float
    peak: float  #: bytes, the table included
    refused: bool = False


@cache
def table(shape: Shape) -> Any:
    return shape.make()


@cache
def csv_file(shape: Shape) -> Path:
    X, y = table(shape)
    path = Path(_folder.name, "x".join(map(str, shape)) + ".csv")
    csv.write_csv(pa.Table.from_pandas(X.assign(label=y)), path)
    return path


def build(name: str, overrides: list[str], task: str) -> Any:
    """The learner or the selector that a method's name and overrides stand for."""
    job = compose(overrides).for_task(task)
    return (build_learner if name.startswith("learner") else build_selector)(job)


def fit(estimator: Any, X: Any, y: Any) -> None:
    estimator.fit(X, y)
    if hasattr(estimator, "predict"):
        estimator.predict(X[: int(PREDICTED * len(X))])


def _measure(estimator: Any, shape: Shape, pipe: Connection) -> None:
    X, y = table(shape)
    before, began, refused = psutil.Process().memory_info().rss, perf_counter(), False
    try:
        fit(estimator, X, y)
    except InputError:
        refused = True
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    pipe.send(Cost(perf_counter() - began, max(peak - before, 0) + 8 * X.size, refused))


def in_python(estimator: Any, shape: Shape, patience: float) -> Cost | None:
    """One fit, in a forked process so that its peak memory is its own and it can be stopped."""
    table(shape)
    ctypes.CDLL(None).malloc_trim(0)  # or the fit would reuse freed memory, uncounted
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=_measure, args=(estimator, shape, theirs)
    )
    child.start()
    cost = ours.recv() if ours.poll(patience) else None
    child.kill()
    child.join()
    return cost


def by_command(overrides: list[str], shape: Shape) -> Cost:
    """One whole `fslab run` on a CSV file. GNU time gives the peak of the largest process."""
    data = "dataset=file", f"dataset.path={csv_file(shape)}", "cv.folds=2"
    with tempfile.TemporaryDirectory() as folder:
        command = "time", "-f", "%e %M", *FSLAB, "run", *data, *overrides
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode and "may need" not in done.stderr:
        raise RuntimeError(done.stderr)
    taken, kilobytes = map(float, done.stderr.split()[-2:])
    return Cost(taken, 1024 * kilobytes, bool(done.returncode))


def cell(cost: Cost, shape: Shape, whole: Shape) -> str:
    if cost.refused:
        return "refused"
    text = f"{cost.seconds:.0f} s" if cost.seconds >= 10 else f"{cost.seconds:.2g} s"
    if 8 * shape.n_rows * shape.n_columns > MEASURABLE:
        text += f", {cost.peak / 1e9:.2f} GB"
    return text + " †" * (shape != whole)


def growth(estimator: Any, shape: Shape, cost: Cost, patience: float) -> str:
    """How many times the time and the memory of a tenth of the table."""
    small = in_python(estimator, shape.tenth(), patience)
    if small is None or small.refused or cost.refused:
        return ""
    return f"×{cost.seconds / small.seconds:.0f}, ×{cost.peak / small.peak:.0f}"


def python_row(estimator: Any, shapes: dict[str, Shape], patience: float) -> dict[Shape, str]:
    """The cell of each shape, or of the part of it that a fit can manage."""
    cells = {}
    for title, whole in shapes.items():
        shape = whole
        while not (cost := in_python(estimator, shape, patience)):
            shape = shape.tenth()
        cells[shape] = cell(cost, shape, whole)
        if title in ("tall", "wide") and shape == whole:
            cells[shape] += f" ({growth(estimator, shape, cost, patience)})"
    return cells


def time_method(
    name: str, overrides: list[str], shapes: dict[str, Shape], args: argparse.Namespace
) -> None:
    estimator = build(name, overrides, "regression" if args.numeric else "classification")
    X, y = (tiny := Shape(300, 8, 0 if args.numeric else 2)).make()
    with suppress(TaskError):
        fit(estimator, X.assign(nominal=np.arange(300) % 2 == 0), y)  # compiles
        cells = python_row(estimator, shapes, args.patience)
        print(f"| {name} | Python |", " | ".join(cells.values()), "|", flush=True)
        if not args.python_only:
            by_command(overrides, tiny)  # compiles what the evaluation needs
            pairs = zip(cells, shapes.values(), strict=True)
            runs = [cell(by_command(overrides, shape), shape, whole) for shape, whole in pairs]
            print(f"| {name} | command |", " | ".join(runs), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for methods")
    parser.add_argument("--patience", type=float, default=40, help="seconds a fit; default: 40")
    parser.add_argument("--numeric", action="store_true", help="with a numeric target")
    parser.add_argument("--python-only", action="store_true")
    parser.add_argument("--shapes", default="", help="a regular expression for shapes")
    args = parser.parse_args()
    shapes = {key: each for key, each in SHAPES.items() if re.search(args.shapes, key)}
    if args.numeric:
        shapes = {key: e._replace(n_classes=0) for key, e in shapes.items() if e.n_classes == 2}
    print("| method | interface |", " | ".join(shapes), "|\n" + "|---" * (len(shapes) + 2) + "|")
    for name, overrides in methods(re.compile(args.only).search):
        time_method(name, overrides, shapes, args)


if __name__ == "__main__":
    main()
