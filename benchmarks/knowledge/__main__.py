"""Rebuild the shipped knowledge base: ``python -m benchmarks.knowledge FOLDER``.

Every core plan runs on every table, and active learning then spends a budget on the further plans.
Results that ``--output`` already holds are kept, so a stopped build goes on where it was.
"""

import argparse
import re
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.knowledge.corpus import LISTED, overrides_of
from benchmarks.knowledge.plans import CORE, FURTHER, is_quick
from fslab.cli.console import start_logging
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.compose import Composer
from fslab.meta.grow import SETTINGS, Subject, grow, measure
from fslab.meta.knowledge_base import MARKS, SHIPPED, KnowledgeBase
from fslab.pages.folder import Folder


def subjects_of(files: Path, pattern: str, base: KnowledgeBase | None) -> list[Subject]:
    compose, found = Composer(), []
    with TemporaryDirectory() as scratch:
        for entry in LISTED.itertuples():
            if re.search(pattern, entry.name):
                job = compose([*overrides_of(entry, files, Path(scratch)), *SETTINGS, "n_jobs=1"])
                subject = Subject.of(job, build_dataset(job), base)
                names = {"name": entry.name, "family": entry.family}
                found.append(replace(subject, described=subject.described | names))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, help="the folder that has real/ and published/")
    parser.add_argument("--budget", type=float, default=1200, help="seconds of active learning")
    parser.add_argument("--only", default="", metavar="REGEX", help="of the tables' names")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    args = parser.parse_args()
    start_logging()
    folder, compose = Folder(args.output, MARKS, force=True), Composer()
    base = KnowledgeBase.read(args.output) if (args.output / "manifest.json").exists() else None
    subjects = subjects_of(args.files.resolve(), args.only, base)
    for subject in subjects:
        if base is None or subject.key not in base.tables.index:
            sizes = (subject.described[name] for name in ("rows", "attributes", "classes"))
            rows, columns, classes = sizes
            jobs = [subject.job(e, compose) for e in CORE if is_quick(e, rows, columns, classes)]
            own = reduce(or_, (subject.base(job, measure(job, subject.dataset)) for job in jobs))
            base = own if base is None else base | own
            folder.write(base.files())
            print(subject.described["name"], flush=True)
    for added in grow(base, subjects, FURTHER, args.budget):
        base |= added
        folder.write(base.files())


if __name__ == "__main__":
    main()
