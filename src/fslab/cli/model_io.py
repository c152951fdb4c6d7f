"""What ``fslab predict`` and ``fslab reduce`` share: a model, a file to read, a file to write."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fslab.cli import parser_for


def apply_model(command: str, argv: Sequence[str], compute: Callable[[Any, Any], Any]) -> None:
    """Write ``compute(model, frame)``, after the columns that were no features in training."""
    args = _parse(command, argv)

    import pandas as pd

    from fslab.data.io.readers.formats import read_file
    from fslab.data.io.sources import locate
    from fslab.data.io.writing import check_destination, write_table
    from fslab.experiment.store.models import load_model
    from fslab.experiment.store.recovery import open_store

    if args.output:
        check_destination(args.output, overwrite=args.force)
    model, reading = load_model(open_store(), args.model, args.trust)
    schema = model[0].schema_
    source = locate(args.file, None)
    frame = read_file(source.path, reading.file_options(**dict(args.read)), source.name).frame
    result = compute(model, frame)
    carried = frame.loc[:, ~frame.columns.isin(schema.names)]
    carried = carried.rename(columns={name: f"{name}_input" for name in result.columns})
    write_table(pd.concat([carried, result], axis=1), args.output, overwrite=args.force)


def _parse(command: str, argv: Sequence[str]) -> Namespace:
    parser = parser_for(command)
    parser.add_argument("model", metavar="RUN_ID", help="or a model's URI, such as models:/churn/1")
    parser.add_argument("file", help="CSV, TSV, xlsx, Parquet or ARFF")
    parser.add_argument("--output", type=Path, help="default: CSV on standard output")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.add_argument(
        "--trust", action="append", default=[], metavar="TYPE", help="let the model hold this type"
    )
    parser.add_argument(
        "--read",
        action="append",
        default=[],
        type=lambda text: text.removeprefix("dataset.").partition("=")[::2],
        metavar="KEY=VALUE",
        help="how to read an ambiguous file, such as decimal=comma or sheet=2025",
    )
    return parser.parse_args(argv)
