"""Every selector, search and learner on tables of awkward shapes: time and memory of one fit.

``python -m benchmarks.scale [REGEX]`` rewrites the rows in docs/benchmarks.md.
"""

import argparse
import multiprocessing
import re
import resource
from time import perf_counter

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import publish, seconds
from fslab.data.synthetic import make_dataset
from fslab.errors import InputError
from fslab.experiment import config
from fslab.experiment.build import build_learner, build_selector

#: The rows that a learner predicts after its fit.
PREDICTED = 10_000


def generated(n_rows, n_columns, n_classes=2):
    made = make_dataset("linear", n_rows, 5, 3, n_columns - 8, seed=7, n_classes=n_classes)
    return made.X, made.y


def many_values():
    X, y = generated(20_000, 20)
    return X.apply(lambda each: pd.qcut(each, 2000, labels=False)).astype("category"), y


SHAPES = {
    "tiny": lambda: generated(30, 8),
    "tall": lambda: generated(1_000_000, 50),
    "wide": lambda: generated(200, 50_000),
    "many classes": lambda: generated(20_000, 30, 100),
    "many values": many_values,
}


def methods():
    for name in config.choices("learner"):
        yield f"learner {name}", build_learner(config.compose([f"learner={name}"]))
    for name in config.choices("selector"):
        yield f"selector {name}", build_selector(config.compose([f"selector={name}"]))
    for name in sorted(set(config.choices("search")) - {"none"}):
        yield f"search {name} (cfs)", build_selector(config.compose([f"search={name}"]))


def fit(estimator, X, y):
    estimator.fit(X, y)
    if hasattr(estimator, "predict"):
        estimator.predict(X[:PREDICTED])


def measure(estimator, X, y, pipe):
    """In a forked process, so that its peak memory is its own and it can be stopped."""
    before, began = psutil.Process().memory_info().rss, perf_counter()
    try:
        fit(estimator, X, y)
    except InputError:
        pipe.send("refused")
        return
    taken, size = perf_counter() - began, 8 * X.size
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before + size
    pipe.send(seconds(taken) + f", {peak / size:.1f}×" * (size > 3e8))


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for methods")
    parser.add_argument("--patience", type=float, default=10, help="seconds; default: 10")
    args = parser.parse_args()
    tables = [make() for make in SHAPES.values()]
    context = multiprocessing.get_context("fork")
    for name, estimator in methods():
        if not re.search(args.only, name):
            continue
        X, y = generated(300, 8)
        fit(estimator, X.assign(nominal=np.arange(300) % 2 == 0), y)  # compile
        cells = []
        for X, y in tables:
            ours, theirs = context.Pipe()
            child = context.Process(target=measure, args=(estimator, X, y, theirs))
            child.start()
            cells.append(ours.recv() if ours.poll(args.patience) else f"over {args.patience:g} s")
            child.kill()
            child.join()
        publish("scale", [name, *cells])


if __name__ == "__main__":
    main()
