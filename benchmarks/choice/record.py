"""Run the peers on each fold that peers.csv lacks, on one core, and add their results to it.

``python -m benchmarks.choice.record FOLDER [PEER ...]``
"""

import sys
import warnings
from importlib.metadata import version
from pathlib import Path
from time import process_time

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.choice.peers import PEERS
from benchmarks.choice.splits import folds, split

RECORD = Path(__file__).with_name("peers.csv")


def record(folder: Path, methods: list[str]) -> None:
    done = set(pd.read_csv(RECORD)[["table", "fold", "method"]].itertuples(index=False, name=None))
    for name, fold in folds(folder):
        rows = split(folder, name, fold)
        for method in (each for each in methods if (name, fold, each) not in done):
            began = process_time()
            chosen = PEERS[method].choose(rows)
            taken = round(process_time() - began, 2)
            package = f"{PEERS[method].package} {version(PEERS[method].package)}"
            lines = [
                (name, fold, method, package, size, len(kept), round(rows.judge(kept), 5), taken)
                for size, kept in chosen.items()
            ]
            pd.DataFrame(lines).to_csv(RECORD, mode="a", header=False, index=False)
            print(name, fold, method, taken, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        record(Path(sys.argv[1]), sys.argv[2:] or list(PEERS))
