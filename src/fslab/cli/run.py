"""``fslab run``: the Hydra application."""

import argparse
import logging
import os
import pickle
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from fslab.cli import COMMANDS, prepare_process
from fslab.errors import InputError, explain
from fslab.experiment.config.compose import current_job, plain_errors
from fslab.experiment.config.overrides import for_hydra
from fslab.experiment.config.sources import CONF, folders, register_sources
from fslab.experiment.environment import environment
from fslab.experiment.running.processes import end_with, identity
from fslab.experiment.running.record import Outcome
from fslab.experiment.store.location import Location

if TYPE_CHECKING:
    from fslab.experiment.running.runner import Runner

_HELP = """\
usage: fslab run [-m] [KEY=VALUE ...]

Evaluate a selector and a learner by nested cross-validation, and log the run to MLflow.
With -m, comma-separated values make a sweep.

  fslab run -m selector=cfs,ig learner=nb,rf
  fslab run dataset=file dataset.path=churn.csv dataset.target=left selector=wrapper
  fslab run dataset=vote selector=relief tuning=optuna

groups    dataset, selector, search, learner, tuning (`fslab list` shows their values)
keys      protocol, cv.folds, cv.repeats, seed, metric, cost, n_jobs, experiment, register,
          selector.margin, selector.k, and whatever `fslab run ... --cfg job` shows
Hydra     hydra/launcher=joblib runs a sweep's jobs in parallel; --hydra-help has the rest"""


def main(argv: Sequence[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(_HELP)
        return 0
    parser = argparse.ArgumentParser("fslab run", add_help=False, allow_abbrev=False)
    parser.add_argument("-cd", "--config-dir", type=Path, action="append", default=[])
    parser.add_argument("-sc", "--shell-completion", action="store_true")
    parser.add_argument("-c", "--cfg", "-i", "--info", "--hydra-help", nargs="?", const=True)
    flags = [each for each in argv if each.startswith("-") or not set("=~") & set(each)]
    options = parser.parse_known_args(flags)[0]
    overrides = for_hydra((e for e in argv if e not in flags), [*folders(), *options.config_dir])
    if options.shell_completion and not _completes_run():
        return 0
    if not (options.shell_completion or options.cfg):
        Location.current().require_reachable()

    with _sweep_folder() as outbox:
        try:
            _launch([*overrides, *flags], outbox)
        finally:
            outcomes = [pickle.loads(each.read_bytes()) for each in sorted(outbox.iterdir())]
            others = Counter(each.state if each else "failed" for each in outcomes)
            del others["finished"]
            if computed := [each for each in outcomes if each and each.record]:
                from fslab.cli.summary import print_summary

                print_summary(computed, others)
    return int(bool(others.keys() - {"skipped"} or (others and not computed)))


def _launch(arguments: list[str], outbox: Path) -> None:
    """Hand over to Hydra. Its launcher may run jobs anywhere, so they report through files."""
    parent = identity()

    @hydra.main(str(CONF), "config", version_base="1.3")
    def application(config: DictConfig) -> None:
        about: Any = HydraConfig.get()
        if about.runtime.choices["hydra/launcher"] == "submitit_local" and parent != identity():
            end_with(parent)
        outcome = _run_job(config, outbox)
        if outcome and outcome.record:
            outcome = outcome._replace(record=outcome.record._replace(model=None))
        number = about.job.get("num", 0)
        draft = outbox.with_name(f".{number}.outcome")
        draft.write_bytes(pickle.dumps(outcome))
        draft.replace(outbox / f"{number:09}")

    register_sources()
    sys.argv = ["fslab", *arguments]
    # With HYDRA_FULL_ERROR, errors come here and are not printed by Hydra.
    settings = environment(HYDRA_FULL_ERROR="1", FSLAB_SWEEP_DIR=str(outbox.parent))
    with settings, plain_errors(), _help_as_text():
        application()


def _run_job(config: DictConfig, outbox: Path) -> Outcome | None:
    """Run a job, or give None if its settings or the store refuse it.

    Paths and the store are those of the user's folder, even with ``hydra.job.chdir``.
    """
    about, directory = HydraConfig.get(), os.getcwd()  # noqa: PTH109
    with chdir(about.runtime.cwd):
        prepare_process()
        try:
            job = current_job(config)
            return _runner(outbox, about.mode == RunMode.MULTIRUN).run(job, directory)
        except InputError as error:
            logging.getLogger("fslab").error(f"Error: {explain(error)}")
            return None


@lru_cache(maxsize=1)
def _runner(outbox: Path, sweeping: bool) -> Runner:
    """One runner for all the jobs of a command that this process is given."""
    from fslab.experiment.running.runner import Runner

    return Runner(skip=sweeping)


@contextmanager
def _sweep_folder() -> Iterator[Path]:
    """Make Hydra's folder for a sweep, and give an outbox in it. What jobs write there stays."""
    here = Path.cwd() if os.access(os.curdir, os.W_OK) else None
    folder = Path(tempfile.mkdtemp(prefix="multirun-", dir=here))
    (outbox := folder / ".outbox").mkdir()
    try:
        yield outbox
    finally:
        for own in (outbox, folder / ".submitit"):
            shutil.rmtree(own, ignore_errors=True)
        (folder / "multirun.yaml").unlink(missing_ok=True)
        for each in (*folder.iterdir(), folder):
            with suppress(OSError):
                each.rmdir()


@contextmanager
def _help_as_text() -> Iterator[None]:
    """Hydra 1.3 gives argparse a help that is no string, which Python 3.14 refuses."""
    parser_class: Any = argparse.ArgumentParser
    add_argument = parser_class.add_argument

    def with_text(parser: Any, *names: str, **options: Any) -> Any:
        text = {"help": str(options["help"])} if options.get("help") else {}
        return add_argument(parser, *names, **options | text)

    parser_class.add_argument = with_text
    try:
        yield
    finally:
        parser_class.add_argument = add_argument


def _completes_run() -> bool:
    """Hydra's tab completion knows no subcommands: complete those here, and hide ``run``."""
    if "COMP_LINE" not in os.environ:
        return True
    line = os.environ["COMP_LINE"]
    os.environ["COMP_LINE"], found = re.subn(r"^\s*\S+\s+run\s", "fslab ", line)
    if re.fullmatch(r"\s*\S+\s+\S*", line):
        print(*COMMANDS)
    return bool(found)
