"""``python -m benchmarks.choice FOLDER``: AutoSelector beside the peers' recorded results.

FOLDER holds the tables as NAME.csv.gz, with the target last, and an index.tsv of their names,
kinds and numbers of rows. With ``--speed``, AutoSelector and RFECV are timed instead.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.base import clone

from benchmarks.choice.peers import SIZES, rfecv
from benchmarks.choice.record import RECORD
from benchmarks.choice.splits import Split, folds, index, split
from fslab import AutoSelector

OURS, OWN_MODEL, ALL = "fslab", "fslab, with its own learner", "all columns"
#: RFECV is timed on the tables that took it at most this many seconds. The rest are our best cases.
_TIMED_SECONDS = 30


def fitted(rows: Split) -> AutoSelector:
    return AutoSelector(task="regression" if rows.numeric else "classification").fit(rows.X, rows.y)


def our_results(rows: Split) -> Iterator[tuple[str, str, int, float]]:
    selector = fitted(rows)
    for k in (k for k in SIZES if k < rows.X.shape[1]):
        yield OURS, str(k), k, rows.judge(list(rows.X.columns[selector.choice(k)[1]]))
    kept = list(selector.get_feature_names_out())
    yield OURS, "own", len(kept), rows.judge(kept)
    model = clone(selector.learner_).fit(rows.X[kept], rows.y) if kept else None
    yield OWN_MODEL, "own", len(kept), rows.score(model, kept) if kept else rows.judge([])


def by_table(results: pd.DataFrame, value: str, methods: list[str]) -> pd.DataFrame:
    """A column for each method: its mean over the folds and sizes that all of them have."""
    wide = results.pivot(index=["table", "fold", "size"], columns="method", values=value)
    return wide[methods].dropna().groupby("table").mean()


def fixed_sizes(results: pd.DataFrame) -> pd.DataFrame:
    """Each peer's mean loss against all columns, in points, and ours on the same tables."""
    whole = results[results["method"] == ALL].set_index(["table", "fold"])["score"].rename("all")
    results = results[results["size"] != "own"].join(whole, on=["table", "fold"])
    results = results.assign(loss=100 * (results["all"] - results["score"]))
    lines = []
    for peer in sorted(set(results["method"]) - {OURS}):
        losses = by_table(results, "loss", [peer, OURS])
        n_won = (losses[OURS] < losses[peer]).sum()
        lines.append((peer, len(losses), *losses.mean(), *losses.median(), n_won))
    names = ["peer", "tables", "its loss", "ours", "its median", "our median", "tables that we win"]
    return pd.DataFrame(lines, columns=names).sort_values("its loss")


def own_size(results: pd.DataFrame) -> pd.DataFrame:
    results = results[results["size"] == "own"]
    results = results.assign(log_kept=np.log(results["kept"].clip(lower=1)))
    lines = []
    for peer in ("RFECV", "BorutaPy", "lasso", ALL):
        kept = np.exp(by_table(results, "log_kept", [peer, OURS]).mean())
        scores = 100 * by_table(results, "score", [peer, OURS, OWN_MODEL]).mean()
        lines.append((peer, *kept, *scores))
    names = ["peer", "its columns", "ours", "its score", "ours by LightGBM", "ours by our learner"]
    return pd.DataFrame(lines, columns=names)


def speeds(folder: Path, peers: pd.DataFrame) -> pd.DataFrame:
    """Seconds on all cores, after a first run that loads the kernels and starts the workers."""
    recorded = peers.query("method == 'RFECV' and fold == 0 and seconds <= @_TIMED_SECONDS")
    lines = []
    for name in [recorded["table"].iloc[0], *recorded["table"]]:
        rows, seconds = split(folder, name, 0), []
        for choose in (fitted, lambda rows: rfecv(rows, n_jobs=-1)):
            began = perf_counter()
            choose(rows)
            seconds.append(perf_counter() - began)
        lines.append((name, *seconds, seconds[1] / seconds[0]))
    return pd.DataFrame(lines[1:], columns=["table", OURS, "RFECV", "ratio"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--output", type=Path, help="a CSV file for our results on each table")
    args = parser.parse_args()
    peers = pd.read_csv(RECORD, dtype={"size": str})
    if args.speed:
        tables = [speeds(args.folder, peers)]
    else:
        ours = pd.DataFrame(
            [
                (name, fold, *line)
                for name, fold in folds(args.folder)
                for line in our_results(split(args.folder, name, fold))
            ],
            columns=["table", "fold", "method", "size", "kept", "score"],
        )
        if args.output:
            ours.to_csv(args.output, index=False)
        results = pd.concat([peers[peers["table"].isin(index(args.folder).index)], ours])
        tables = [fixed_sizes(results), own_size(results)]
    for table in tables:
        print(table.to_markdown(index=False, floatfmt=".2f"), end="\n\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
