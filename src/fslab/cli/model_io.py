"""What ``fslab predict`` and ``fslab reduce`` share: a model, a file to read, a file to write."""

import logging
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fslab.cli import parser_for


def apply_model(command: str, argv: Sequence[str], compute: Callable[[Any, Any], Any]) -> None:
    """Write ``compute(model, frame)``, after the columns that were no features in training."""
    args = _parse(command, argv)

    import pandas as pd

    from fslab.data.io.writing import check_destination, write_table
    from fslab.data.reading import Reading
    from fslab.experiment.store.models import load_model
    from fslab.experiment.store.recovery import open_store

    if args.output:
        check_destination(args.output, overwrite=args.force)
    model, reading = load_model(open_store(), args.model, args.trust)
    frame, notes = reading.read(args.file, **dict(args.read))
    for note in (*notes, *reading.check(frame)):
        logging.getLogger("fslab").info(note)
    model[0].reading_ = Reading()  # the frame is read already
    result = compute(model, frame)
    carried = frame.loc[:, ~frame.columns.isin(model[0].schema_.names)]
    carried = carried.rename(columns={name: f"{name}_input" for name in result.columns})
    write_table(pd.concat([carried, result], axis=1), args.output, overwrite=args.force)


def _option(text: str) -> tuple[str, Any]:
    """A key and its value, written as for ``fslab run``."""
    key, _, value = text.removeprefix("dataset.").partition("=")
    if key == "missing":
        return key, [each.strip(" '\"") for each in value.strip("[]").split(",") if each]
    if key == "header":
        return key, {"true": True, "false": False}.get(value.lower(), value)
    return key, int(value) if key == "first_year" and value.isdecimal() else value


def _parse(command: str, argv: Sequence[str]) -> Namespace:
    parser = parser_for(command)
    parser.add_argument("model", metavar="RUN_ID", help="or a model's URI, such as models:/churn/1")
    parser.add_argument("file", help="a table, such as CSV, xlsx, Parquet or ARFF")
    parser.add_argument("--output", type=Path, help="default: CSV on standard output")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.add_argument(
        "--trust", action="append", default=[], metavar="TYPE", help="let the model hold this type"
    )
    parser.add_argument(
        "--read",
        action="append",
        default=[],
        type=_option,
        metavar="KEY=VALUE",
        help="how to read an ambiguous file, such as decimal=comma or sheet=2025",
    )
    return parser.parse_args(argv)
