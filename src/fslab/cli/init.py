"""``fslab init``."""

import logging
from collections.abc import Sequence
from pathlib import Path

from fslab.cli import parser_for
from fslab.errors import printable, require
from fslab.experiment.config.compose import compose
from fslab.experiment.config.job import GROUPS
from fslab.experiment.config.overrides import key_of, quoted, section_of


def main(argv: Sequence[str]) -> None:
    parser = parser_for("init")
    parser.add_argument("file", type=Path, help="the table")
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="such as dataset.group=id"
    )
    parser.add_argument("--target", metavar="COLUMN", help="default: the last")
    args = parser.parse_intermixed_args(argv)
    require(args.file.exists(), f"There is no file {args.file}.")
    for each in args.overrides:
        require(
            section_of(each) not in GROUPS or key_of(each).startswith("dataset."),
            f"Set {key_of(each)} afterwards, under `grid` in params.yaml.",
        )
    words = ["dataset=file", f"dataset.path={quoted(str(args.file.absolute()))}"]
    if args.target is not None:
        words.append(f"dataset.target={quoted(args.target)}")

    from fslab.experiment.config.build import build_dataset
    from fslab.experiment.project.layout import Project
    from fslab.experiment.project.versioning import create

    layout = Project(compose([*words, *args.overrides]))
    layout.require_room()
    dataset = build_dataset(layout.job)  # a table that cannot be read leaves nothing behind
    logging.getLogger("fslab").info(dataset.summary())
    for path in create(layout, str(dataset.y.name)):
        print(printable(f"Wrote {path}"))
    print(
        f"\ndvc repro               runs the grid of params.yaml, and writes reports/index.html"
        f"\ndvc exp run -S seed=7   tries another setting"
        f"\nfslab run selector=cfs  runs one job on {layout.name}"
    )
