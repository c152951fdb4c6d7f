"""``fslab knowledge``."""

import argparse
from collections.abc import Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING

from fslab.cli import parser_for, require_budget
from fslab.cli.console import print_table
from fslab.errors import require, unknown

if TYPE_CHECKING:
    from fslab.meta.knowledge_base import KnowledgeBase


def main(argv: Sequence[str]) -> None:
    parser = parser_for("knowledge")
    actions = parser.add_subparsers(required=True)
    grow = actions.add_parser("grow", help="run what teaches most, and add it to ./knowledge")
    grow.add_argument("tables", nargs="*", metavar="FILE | KEY=VALUE", help="default: built-in")
    grow.add_argument("--target", metavar="COLUMN", help="default: the last")
    grow.add_argument("--budget", type=float, default=120, metavar="SECONDS", help="default: 120")
    grow.set_defaults(action=_grow)
    add = actions.add_parser("add", help="add your runs to your copy, ./knowledge")
    add.add_argument("experiments", nargs="*", metavar="EXPERIMENT", help="default: all")
    add.set_defaults(action=_add)
    assess = actions.add_parser("assess", help="how good the advice is on tables left out")
    assess.set_defaults(action=_assess)
    build = actions.add_parser("build", help="from the runs of `fslab study knowledge`")
    build.add_argument("--output", type=Path, default=Path("reports/knowledge"), metavar="DIR")
    build.set_defaults(action=_build)
    for each in (build, assess):
        each.add_argument("--reports", type=Path, default=Path("reports"), metavar="DIR")
    for each in (build, add):
        each.add_argument("--data", type=Path, help="read the built-in tables from this folder")
    for each in (grow, add, assess, build):
        each.add_argument("--force", action="store_true", help="replace files that are in the way")
    # Subcommands cannot take words on both sides of an option, so the later ones come apart.
    args, later = parser.parse_known_args(argv)
    if later and (args.action is not _grow or any(each.startswith("-") for each in later)):
        parser.error(f"unrecognized arguments: {' '.join(later)}")
    if later:
        args.tables += later
    args.action(args)


def _grow(args: argparse.Namespace) -> None:
    require_budget(args.budget)
    from fslab.meta.grow import grow, read_subjects
    from fslab.meta.knowledge_base import MARKS, OWN, KnowledgeBase
    from fslab.pages.folder import Folder

    overrides = [each for each in args.tables if "=" in each and not Path(each).exists()]
    tables = [each for each in args.tables if each not in overrides]
    Folder(OWN, MARKS, force=args.force).check()
    known, added = KnowledgeBase.read(), []
    subjects = read_subjects(tables, args.target, overrides, known)
    try:
        for each in grow(known, subjects, [e for e in known.plans if e.runnable], args.budget):
            added.append(each)  # so that an interruption loses nothing
    finally:
        if added:
            _write(known | (new := reduce(or_, added)), OWN, args.force)
            print(f"Added {len(added):,} run(s) on {len(new.tables)} table(s).")
    if not added:
        print("Added nothing: every plan has run, or needs a larger --budget.")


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


def _assess(args: argparse.Namespace) -> None:
    from fslab.meta import regret
    from fslab.meta.knowledge_base import KnowledgeBase
    from fslab.pages.folder import Folder

    reports = Folder(args.reports, regret.MARKS, force=args.force)
    reports.check()
    found = regret.outcomes(KnowledgeBase.read())
    files = {"regret.csv": regret.leads(found), "promises.csv": regret.promises(found)}
    for path, frame in zip(reports.write(files), files.values(), strict=True):
        print(f"\n{path}")
        print_table(frame.itertuples(index=False), list(frame.columns))


def _build(args: argparse.Namespace) -> None:
    from fslab.experiment.store.recovery import open_store
    from fslab.experiment.store.runs import finished_runs
    from fslab.meta import paper
    from fslab.meta.harvest import STUDY, harvest
    from fslab.meta.knowledge_base import SHIPPED
    from fslab.pages.folder import Folder

    require(args.output.resolve() != SHIPPED.resolve(), "--output is the package's own base.")
    reports = Folder(args.reports, paper.MARKS, force=args.force)
    reports.check()
    runs = finished_runs(open_store(), STUDY)
    require(len(runs), f"There are no runs to build from: run `fslab study {STUDY}` first.")
    _write(base := harvest(runs, args.data), args.output, args.force)
    for path in reports.write(paper.files(base)):
        print(f"Wrote {path}")


def _write(base: KnowledgeBase, folder: Path, force: bool) -> None:
    from fslab.meta.knowledge_base import MARKS
    from fslab.pages.folder import Folder

    Folder(folder, MARKS, force=force).write(base.files())
    print(f"Wrote {folder}: {len(base.plans)} plans on {len(base.tables)} tables")
