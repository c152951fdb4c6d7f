"""``fslab knowledge``."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fslab.cli import parser_for
from fslab.cli.console import print_table
from fslab.errors import InputError, require, unknown

if TYPE_CHECKING:
    from fslab.meta.knowledge_base import KnowledgeBase


def main(argv: Sequence[str]) -> None:
    parser = parser_for("knowledge")
    actions = parser.add_subparsers(required=True)
    build = actions.add_parser("build", help="from the runs of `fslab study knowledge`")
    build.add_argument("--output", type=Path, default=Path("reports/knowledge"), metavar="DIR")
    build.add_argument("--reports", type=Path, default=Path("reports"), metavar="DIR")
    build.add_argument("--ship", action="store_true", help="also replace the package's own")
    build.set_defaults(action=_build)
    add = actions.add_parser("add", help="add your runs to your copy, ./knowledge")
    add.add_argument("experiments", nargs="*", metavar="EXPERIMENT", help="default: all")
    add.set_defaults(action=_add)
    for each in (build, add):
        each.add_argument("--data", type=Path, help="read the built-in tables from this folder")
        each.add_argument("--force", action="store_true", help="replace files that are in the way")
    args = parser.parse_args(argv)
    args.action(args)


def _build(args: argparse.Namespace) -> None:
    from fslab.experiment.store.recovery import open_store
    from fslab.experiment.store.runs import finished_runs
    from fslab.meta.assessment import MARKS, Assessment
    from fslab.meta.harvest import STUDY, harvest, missing_cells
    from fslab.meta.knowledge_base import SHIPPED
    from fslab.pages.folder import Folder

    require(args.output.resolve() != SHIPPED.resolve(), "Only --ship writes into the package.")
    reports = Folder(args.reports, MARKS, force=args.force)
    reports.check()
    runs = finished_runs(open_store(), STUDY)
    require(len(runs), f"There are no runs to build from: run `fslab study {STUDY}` first.")
    if args.ship and (n_missing := missing_cells(runs)):
        hint = f"Run `fslab study {STUDY} --profile full`, with no overrides."
        raise InputError(
            f"Only the full profile ships, and {n_missing:,} cells have no run. {hint}"
        )
    base = harvest(runs, args.data, strict=args.ship)
    for folder in [args.output, SHIPPED] if args.ship else [args.output]:
        _write(base, folder, args.force)
    assessment = Assessment.of(base)
    for path in reports.write(assessment.files()):
        print(f"Wrote {path}")
    if not assessment.overall.empty:
        rows = [
            [name, f"{row['regret']:.2f}", f"{row['regret_low']:.2f} to {row['regret_high']:.2f}"]
            for name, row in assessment.overall.iterrows()
        ]
        print()
        print_table(rows, ["on tables left out", "regret in points", "95% interval"])


def _add(args: argparse.Namespace) -> None:
    from fslab.experiment.store.recovery import open_store
    from fslab.experiment.store.runs import finished_runs
    from fslab.meta.harvest import harvest
    from fslab.meta.knowledge_base import OWN, KnowledgeBase

    store, known = open_store(), KnowledgeBase.read()
    names = store.experiment_names()
    for name in set(args.experiments) - set(names):
        raise unknown("experiment", name, names)
    runs = [run for name in args.experiments or names for run in finished_runs(store, name)]
    added = harvest(runs, args.data)
    _write(known | added, OWN, args.force)
    print(f"Added {len(added.results):,} result(s) on {len(added.tables)} table(s).")


def _write(base: KnowledgeBase, folder: Path, force: bool) -> None:
    from fslab.meta.knowledge_base import MARKS
    from fslab.pages.folder import Folder

    Folder(folder, MARKS, force=force).write(base.files())
    print(f"Wrote {folder}: {len(base.plans)} plans on {len(base.tables)} tables")
