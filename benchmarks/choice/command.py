"""``python -m benchmarks.choice.command``: time ``fslab select`` on generated CSV files."""

import subprocess
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pyarrow as pa
from pyarrow import csv

#: Rows, columns and the target in seconds. The first table only loads the kernels.
SHAPES = ((300, 20, None), (10_000, 100, 30), (200, 10_000, 30), (1_000_000, 50, 300))


def write_table(path: str, n_rows: int, n_columns: int, numeric: bool) -> None:
    """Twelve columns matter, two of them not in a straight line. A tenth are noisy copies."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n_columns, n_rows))
    X[-(n_columns // 10) :] += X[: n_columns // 10]
    y = np.geomspace(3, 0.3, 10) @ X[:10] + 2 * np.abs(X[10]) + X[0] * (X[11] > 0) - 1.6
    y += rng.logistic(size=n_rows)
    columns = {f"x{j}": values.round(4) for j, values in enumerate(X)}
    csv.write_csv(pa.table(columns | {"y": y if numeric else y > 0}), path)


if __name__ == "__main__":
    for n_rows, n_columns, target in SHAPES:
        for task in ("classes", "numbers"):
            with TemporaryDirectory() as folder:
                write_table(f"{folder}/t.csv", n_rows, n_columns, task == "numbers")
                began, command = perf_counter(), [sys.executable, "-m", "fslab", "select", "t.csv"]
                said = subprocess.check_output(
                    command, cwd=folder, text=True, stderr=subprocess.DEVNULL
                )
                seconds = perf_counter() - began
            if target:
                answer = said.strip().splitlines()[0]
                print(
                    f"{n_rows:,} × {n_columns:,}, {task}: {seconds:.0f} s of {target}. {answer}",
                    flush=True,
                )
