"""``fslab run``: the Hydra entry."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from fslab.cli.console import start_logging
from fslab.cli.job import Report, carry_out
from fslab.cli.recorder import recorder_process, recorder_thread
from fslab.experiment.config import compose as config
from fslab.experiment.config.job import Job
from fslab.experiment.store.location import Location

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
    flags = [each for each in argv if each.startswith("-") or not set("=~") & set(each)]
    overrides = config.checked(each for each in argv if each not in flags)
    Location.current().require_reachable()
    reports: list[Report] = []
    try:
        if set(flags) - {"-m", "--multirun"} or any(
            re.match(r"[+~]*hydra[./]", e) for e in overrides
        ):
            _launch(flags, overrides, reports)
        else:  # Hydra's own loop would compose each job twice, which takes longer than most jobs
            with recorder_process() as recorder:
                jobs = config.compose_sweep(overrides) if flags else [config.compose(overrides)]
                carry_out(jobs, recorder, reports)
    finally:
        if any(report["state"] == "finished" for report in reports):
            from fslab.cli.summary import print_summary

            print_summary(reports)
    states = {report["state"] for report in reports}
    return int("failed" in states or states == {"skipped"})


def _launch(flags: list[str], overrides: list[str], reports: list[Report]) -> None:
    """Hand over to Hydra. Its launcher may run jobs anywhere, so they report through files."""
    with tempfile.TemporaryDirectory(prefix=".fslab-", dir=Path.cwd()) as outbox:

        @hydra.main(str(config.CONF), "config", version_base="1.3")
        def task(composed: Any) -> None:
            about: Any = HydraConfig.get()
            raw: Any = OmegaConf.to_container(composed)
            written: Any = OmegaConf.to_container(about.overrides.task)
            report = _carry_out_one(Job.resolve(raw, about.runtime.choices, written))
            number = OmegaConf.select(about, "job.num", default=0)
            Path(outbox, f"{number:06}.json").write_text(json.dumps(report))

        os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come here, and are not printed by Hydra
        own = [f"hydra.sweep.dir={config.quoted(outbox)}", *config.search_path()]
        sys.argv = ["fslab run", *own, *overrides, *flags]
        try:
            with config.plain_errors():
                task()
        finally:
            reports += [
                json.loads(each.read_bytes()) for each in sorted(Path(outbox).glob("*.json"))
            ]


def _carry_out_one(job: Job) -> Report:
    reports: list[Report] = []
    start_logging()
    with recorder_thread() as recorder:
        carry_out([job], recorder, reports)
    return reports[0]
