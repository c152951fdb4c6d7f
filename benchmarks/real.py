"""Methods with their default settings on a folder of real tables, in Python or by `fslab run`.

The folder has an index.tsv and a NAME.csv.gz for each of its rows, with the target last. A
method gets a row of Markdown: its median time for each kind of table, and its slowest tables.
"""

import argparse
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import perf_counter

import pandas as pd

from benchmarks.commands import fslab
from benchmarks.scale import build, fit
from benchmarks.shapes import methods
from benchmarks.timing import seconds
from fslab.data import read_dataset
from fslab.errors import TaskError

dataset = cache(read_dataset)


def in_python(name: str, overrides: list[str], path: Path) -> float:
    data = dataset(path)
    estimator = build(name, overrides, data.task)
    began = perf_counter()
    fit(estimator, data.X, data.y)
    return perf_counter() - began


def by_command(name: str, overrides: list[str], path: Path) -> float:
    build(name, overrides, dataset(path).task).require_task(dataset(path).task)
    return fslab("run", "dataset=file", f"dataset.path={path}", "cv.folds=2", *overrides, repeats=1)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.real", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for methods")
    parser.add_argument("--tables", default=".", help="a regular expression for tables")
    parser.add_argument("--command", action="store_true", help="time `fslab run`, with two folds")
    args = parser.parse_args()
    index = pd.read_csv(args.folder / "index.tsv", sep="\t", index_col="name")
    index = index.filter(regex=args.tables, axis=0)
    paths = {table: args.folder.resolve() / f"{table}.csv.gz" for table in index.index}
    smallest = (index["rows"] * index["features"]).groupby(index["kind"]).idxmin()
    kinds, measure = smallest.index.tolist(), by_command if args.command else in_python
    print("| method |", " | ".join(kinds), "| the slowest |\n" + "|---" * (len(kinds) + 2) + "|")
    for name, overrides in methods(re.compile(args.only).search):
        for table in smallest:
            with suppress(TaskError):
                in_python(name, overrides, paths[table])  # compiles
        times = pd.Series(dtype=float)
        for table, path in paths.items():
            with suppress(TaskError):
                times[table] = measure(name, overrides, path)
        medians = times.groupby(index["kind"]).median().map(seconds).reindex(kinds, fill_value="")
        slowest = "; ".join(f"{each} {seconds(taken)}" for each, taken in times.nlargest(3).items())
        print(f"| {name} |", " | ".join(medians), f"| {slowest} |", flush=True)


if __name__ == "__main__":
    main()
