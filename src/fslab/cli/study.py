"""``fslab study``."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fslab.cli import parser_for
from fslab.errors import InputError, redact
from fslab.experiment.config.overrides import for_hydra
from fslab.experiment.config.sources import params
from fslab.experiment.studies.cells import PROFILES, Study

#: Seconds to wait for a scheduler, and for its first worker.
_CLUSTER_PATIENCE = 10


def main(argv: Sequence[str]) -> int:
    parser = parser_for("study")
    parser.add_argument("name", help="a file in conf/study/; `fslab list` shows them")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="for every cell")
    parser.add_argument("--profile", choices=PROFILES, help="default: as in params.yaml")
    parser.add_argument("--data", type=Path, help="read the built-in tables from this folder")
    parser.add_argument("--download", action="store_true", help="also run cells that need a URL")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--output", type=Path, default=Path("reports"), help="default: reports")
    parser.add_argument("--force", action="store_true", help="replace files that are in the way")
    args = parser.parse_intermixed_args(argv)
    study, overrides = Study(args.name), for_hydra(args.overrides)

    from fslab.experiment.store.runs import as_frame
    from fslab.experiment.studies.study import run_study
    from fslab.pages.folder import Folder
    from fslab.report.study_files import study_files, study_marks

    folder = Folder(args.output, study_marks(study), force=args.force)
    folder.check()
    warnings.filterwarnings("ignore", module="joblib.parallel")  # about work that Ctrl-C cancels
    profile = args.profile or params()["profile"]
    with _backend(args.scheduler):
        tally, runs = run_study(study, profile, overrides, data=args.data, download=args.download)
    print(f"{study.name}: " + ", ".join(f"{count} {state}" for state, count in tally.items()) + ".")
    for path in folder.write(study_files(study, as_frame(runs))):
        print(f"Wrote {path}")
    print(f"Read the results: fslab report {study.name}")
    return int(tally["failed"] + tally["not logged"] > 0)


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs fslab's extra `dask`: pip install '.[dask]'") from None
    try:
        client = Client(scheduler, timeout=_CLUSTER_PATIENCE)
    except OSError:
        raise InputError(f"The Dask scheduler {redact(scheduler)} does not answer.") from None
    with client, parallel_config(backend="dask", wait_for_workers_timeout=_CLUSTER_PATIENCE):
        yield
