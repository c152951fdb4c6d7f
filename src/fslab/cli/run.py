"""``fslab run``: the Hydra entry."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig

from fslab.errors import InputError
from fslab.experiment import config
from fslab.experiment.location import Location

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

    # Jobs may run in other processes or on other machines, so they report through files.
    outbox = Path(tempfile.mkdtemp(prefix=".fslab-", dir=Path.cwd())).resolve()

    @hydra.main(str(config.CONF), "config", version_base="1.3")
    def job(composed: DictConfig) -> None:
        from fslab.cli.job import carry_out

        carry_out(composed, outbox)

    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come here, and are not printed by Hydra
    own = [f"hydra.sweep.dir={config.quoted(str(outbox))}", *config.search_path()]
    sys.argv = ["fslab run", *own, *overrides, *flags]
    try:
        job()
    except HydraException as error:
        raise InputError(_gist(error)) from error
    finally:
        reports = [json.loads(path.read_bytes()) for path in sorted(outbox.glob("*.json"))]
        shutil.rmtree(outbox, ignore_errors=True)
        if reports:
            from fslab.cli.summary import print_summary

            print_summary(reports)
    states = {report["state"] for report in reports}
    return int("failed" in states or states == {"skipped"})


def _gist(error: HydraException) -> str:
    text = str(error).split("\n\nConfig search path")[0]
    if text.startswith("Ambiguous value"):
        return f"{text.splitlines()[0]}. Add -m to sweep over several values."
    return ". ".join(line.strip(" .") for line in text.splitlines() if line.strip())
