"""What users wait for at the command line: whole processes, each on an empty store."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from pyarrow import csv

from benchmarks.timing import publish, seconds, timed
from fslab.data import load, read_table
from fslab.data.synthetic import make_dataset

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip has compiled the peers, but not a checkout

FSLAB = sys.executable, "-m", "fslab"
SWEEP = "run", "-m", "selector=cfs,ig", "learner=nb,rf"
SWEEP_TABLES = "diabetes", "glass", "vehicle", "wine"


def process(
    *command: str, repeats: int = 3, cold: bool = False, status: int = 0
) -> tuple[float, float]:
    """The command's best time, and the mean accuracy that it logged. Cold runs have no caches."""
    times, accuracy = [], float("nan")
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            environment = os.environ | (
                {"NUMBA_CACHE_DIR": folder, "FSLAB_CACHE": folder} if cold else {}
            )
            began = perf_counter()
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            times.append(perf_counter() - began)
            if done.returncode != status:
                raise RuntimeError(done.stderr.decode())
            if (database := Path(folder) / "mlflow.db").exists():
                with closing(sqlite3.connect(database)) as store:
                    query = "SELECT avg(value) FROM latest_metrics WHERE key = 'accuracy'"
                    (accuracy,) = store.execute(query).fetchone()
    return min(times), accuracy


def fslab(*arguments: str, **options) -> float:
    return process(*FSLAB, *arguments, **options)[0]


def tracking() -> float:
    """The median time to log one finished run of naive Bayes, model included."""
    from fslab.experiment.config.build import build_dataset
    from fslab.experiment.config.compose import compose
    from fslab.experiment.running.packing import pack
    from fslab.experiment.running.run import run
    from fslab.experiment.store.store import Store
    from fslab.experiment.store.tracking import TrackedRun

    job, times = compose([]), []
    result = run(job, dataset := build_dataset(job))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        store = Store(create=True)
        for _ in range(20):
            began = perf_counter()
            TrackedRun(store, job).end(pack(job, dataset, result))
            times.append(perf_counter() - began)
    return median(times)


def recommendation() -> float:
    made = make_dataset("madelon", 100_000, 10, 10, 80)
    with tempfile.TemporaryDirectory() as folder:
        made.X.round(5).assign(label=made.y).to_csv(file := f"{folder}/big.csv", index=False)
        return fslab("recommend", file, "--target", "label", repeats=2)


def reading(read: Callable[[str], object]) -> float:
    made = make_dataset("linear", 400_000, 5, 3, 33)
    with tempfile.TemporaryDirectory() as folder:
        made.X.round(4).assign(label=made.y).to_csv(file := f"{folder}/big.csv", index=False)
        return timed(partial(read, file)).seconds


def after_a_sweep(*arguments: str) -> float:
    """A command's best time on a store that holds the README's sweep and a registered model."""
    with tempfile.TemporaryDirectory() as folder:
        load("ionosphere")[0].sample(100_000, replace=True).to_csv(f"{folder}/new.csv", index=False)
        times = []
        for words in ((*SWEEP, "register=model"), arguments, arguments):
            began = perf_counter()
            subprocess.run([*FSLAB, *words], cwd=folder, capture_output=True, check=True)
            times.append(perf_counter() - began)
    return min(times[1:])


def limits() -> Iterator[tuple[str, float | None, Callable[[], float]]]:
    tuned = "run", "tuning=optuna"
    yield "`fslab --help`", 1, partial(fslab, "--help")
    yield "a mistyped config name", 1, partial(fslab, "run", "selector=cfz", status=1)
    yield "tracking one run of nb, model included", 0.25, tracking
    yield "the README's sweep", 8, partial(fslab, *SWEEP, repeats=2)
    yield (
        "the README's sweep, compilation included",
        None,
        partial(fslab, *SWEEP, repeats=1, cold=True),
    )
    yield (
        "tuned margin of ig, nested: ionosphere",
        10,
        partial(fslab, *tuned, "selector=ig", repeats=2),
    )
    yield (
        "tuned margin of relief, nested: ionosphere",
        10,
        partial(fslab, *tuned, "selector=relief", repeats=2),
    )
    wrapper = "selector=wrapper", "search=best_first"
    yield (
        "tuned nb wrapper, best-first, nested: ionosphere",
        6,
        partial(fslab, *tuned, *wrapper, repeats=1),
    )
    yield "`fslab recommend`: 100,000 × 100 CSV", 10, recommendation
    yield "`read_table`: 400,000 × 42 CSV", None, partial(reading, read_table)
    yield "`pyarrow.csv.read_csv` on the same", None, partial(reading, csv.read_csv)
    yield "`fslab report` on the README's sweep", None, partial(after_a_sweep, "report")
    predict = "predict", "models:/model/1", "new.csv"
    yield "`fslab predict`: 100,000 × 34 CSV", 3, partial(after_a_sweep, *predict)


def sweep_name(selectors: str) -> str:
    return f"nested, tracked sweep of 24 cells ({selectors.replace(',', ' and ')}), whole process"


def race_sweep(selectors: str, rounds: int) -> bool:
    """Four tables, two selectors that keep five features, and three learners."""
    learners, script = "nb,knn,c45", str(Path(__file__).with_name("plain_sweep.py"))
    grid = f"dataset={','.join(SWEEP_TABLES)}", f"selector={selectors}", f"learner={learners}"
    with tempfile.TemporaryDirectory() as folder:
        for name in SWEEP_TABLES:
            X, y = load(name)
            X.assign(label=y).to_csv(f"{folder}/{name}.csv", index=False)
        commands = (
            (*FSLAB, "run", "-m", *grid, "selector.k=5"),
            (sys.executable, script, folder, selectors, learners),
        )
        # They take turns, so that a slow spell of the machine falls on both.
        turns = [[process(*each, repeats=1) for each in commands] for _ in range(rounds)]
    (ours, accuracy), (theirs, their_accuracy) = map(min, zip(*turns, strict=True))
    factor = 3 if "wrapper" in selectors else 1
    comparable = abs(accuracy - their_accuracy) < 0.02
    row = [
        sweep_name(selectors),
        seconds(ours),
        f"a plain script {seconds(theirs)}",
        f"{theirs / ours:.1f}x",
    ]
    answers = f"mean accuracy {accuracy:.1%}; peer {their_accuracy:.1%}" + " **not comparable**" * (
        not comparable
    )
    target = f"{factor}x" if factor > 1 else "ahead"
    target += " **missed**" * (theirs / ours < factor)
    publish("peers", [*row, target, answers, ""])
    return comparable
