"""``fslab select``."""

import argparse
import json
import logging
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from fslab.cli import parser_for, table_command
from fslab.errors import printable, require, require_count
from fslab.experiment.config.compose import compose
from fslab.experiment.config.overrides import (
    as_value,
    for_hydra,
    key_of,
    last_of_each,
    table_overrides,
)

#: What makes a job the one of this command. The user may change the rest.
_FIXED = {"selector": "auto", "protocol": "nested", "explain": "true"}
_DEFAULTS = ("cv.folds=auto", "experiment=${oc.env:MLFLOW_EXPERIMENT_NAME,select}")
_PAGE = "answer.html"


def main(argv: Sequence[str]) -> int:
    args = _parse(argv)
    job = compose(_overrides(args))
    logging.getLogger("fslab").info(f"Reading {job.source}.")

    from fslab.answer.answer import Answer
    from fslab.answer.page import answer_page
    from fslab.experiment.running.record import ANSWER
    from fslab.experiment.running.runner import Runner
    from fslab.pages.drawing import MARK
    from fslab.pages.folder import Folder

    name = re.sub(r"[^\w.-]+", "_", job.source)[:80]
    path = (args.output or Path("reports", f"select-{name}.html")).expanduser()
    folder = Folder(path.parent, {path.name: re.escape(MARK)}, force=args.force)
    folder.check()
    runner = Runner(skip=False)
    _, state, record, run_id = runner.run(job)
    if not record:
        return 1
    answer = Answer.from_json(record.files[ANSWER])
    commands = _next_commands(run_id, name) if run_id and record.model and answer.features else []
    if args.json:
        own = {"run_id": run_id, "page": str(path)}
        print(json.dumps(json.loads(record.files[ANSWER]) | own, indent=1))
    else:
        print(f"\n{answer}\n")
    page = answer_page(answer, commands)
    if run_id:
        runner.tracker.store.client.log_text(run_id, page, _PAGE)
    folder.write({path.name: page.encode()})
    if not args.json:
        lines = [f"Page: {path}", *["Next"] * bool(commands), *(f"  {e}" for e in commands)]
        if record.tags["fslab.task"] == "classification":
            lines.append(f"To study other methods: {table_command('recommend', args)}")
        print(printable("\n".join(lines)))
    return int(state != "finished")


def _next_commands(run_id: str, name: str) -> list[str]:
    return [
        f"fslab predict {run_id[:8]} NEW_FILE --output predictions.csv",
        f"fslab reduce {run_id[:8]} FILE --output reduced.csv",
        f"fslab register {run_id[:8]} {shlex.quote(name)}",
    ]


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = parser_for("select")
    option = parser.add_argument
    option("file", help="a table's path, or a built-in name")
    option(
        "overrides", nargs="*", metavar="KEY=VALUE", help="settings of `fslab run`, such as seed=2"
    )
    option("--target", metavar="COLUMN", help="what to predict; default: the last column")
    option("--k", type=int, metavar="N", help="keep this many columns")
    option("--tolerance", type=float, help="or the fewest that lose at most this; default: 0.01")
    option("--learner", metavar="NAME", help="default: the better of gbm and ridge")
    option("--metric", metavar="NAME", help="default: roc_auc for classes, r2 for numbers")
    for name, text in {"keep": "keep in any case", "drop": "leave out"}.items():
        option(
            f"--{name}", action="append", metavar="COLUMN", help=f"a column to {text}; may repeat"
        )
    option("--group", metavar="COLUMN", help="rows with one value of it stay in one fold")
    option("--time", metavar="COLUMN", help="test only on rows that are later in it")
    option("--output", type=Path, metavar="FILE", help="default: reports/select-TABLE.html")
    option("--force", action="store_true", help="replace a file that is in the page's way")
    option("--json", action="store_true", help="print the answer as JSON")
    args = parser.parse_intermixed_args(argv)
    require_count("--k", args.k, optional=True)
    return args


def _overrides(args: argparse.Namespace) -> list[str]:
    for key in map(key_of, args.overrides):
        require(
            key not in (*_FIXED, "dataset", "search", "tuning"),
            f"select sets {key} itself. To choose it, use `fslab run`.",
        )
    options = {
        "selector.k": args.k,
        "selector.keep": args.keep,
        "dataset.drop": args.drop,
        "dataset.group": args.group,
        "dataset.time": args.time,
        **{name: getattr(args, name) for name in ("tolerance", "learner", "metric")},
    }
    words = [*table_overrides(args.file, args.target), *map("=".join, _FIXED.items()), *_DEFAULTS]
    words += [f"{key}={as_value(value)}" for key, value in options.items() if value is not None]
    return last_of_each([*words, *for_hydra(args.overrides)])
