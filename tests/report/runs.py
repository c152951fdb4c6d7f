"""Made-up runs, in the form that `finished_runs` gives."""

from hashlib import md5
from itertools import count

import numpy as np
import pandas as pd

from fslab.evaluation.significance import Gain
from fslab.experiment.config.job import Job
from fslab.experiment.store.runs import StoredRun, as_frame
from fslab.pages.content import Paragraph, Section
from fslab.report.experiment import chapter

_ids = count()


def run(method="cfs", accuracy=0.8, *, dataset="a", learner="nb", baseline=0.8, reach=0.2, **more):
    """``more`` changes settings, or the `metrics` and `tags`."""
    gain = Gain(lead := accuracy - baseline, lead - reach, lead + reach, 0.5)
    metrics = {
        "accuracy": accuracy,
        "baseline_accuracy": baseline,
        "trivial_accuracy": 0.5,
        **dict(zip(["gain", "gain_low", "gain_high", "gain_p_value"], gain, strict=True)),
        "n_features": 10.0,
        "n_selected": 4.0,
        "stability": 0.5,
        "select_seconds": 0.1,
        "fit_seconds": 0.1,
    } | more.pop("metrics", {})
    tags = {
        "table": dataset,
        "method": method,
        "learner": learner,
        "dataset_md5": md5(dataset.split()[0].encode()).hexdigest(),
        "metric": "accuracy",
        "verdict": gain.verdict(0.01),
        "beats_trivial": "yes",
    } | more.pop("tags", {})
    tuned = "tuned" in method
    settings = {
        "dataset": {"path": dataset.split()[0]},
        "selector": {"space": {"margin": "observed"}} if tuned else {},
        "tuning": {"n_trials": 25} if tuned else {},
        "protocol": "nested",
        "cost": None,
        "cv": {"folds": 10, "repeats": 1},
        "seed": 1,
    } | more
    chosen = {"dataset": "file", "selector": method.split()[0], "search": "ranker"}
    return StoredRun(f"run{next(_ids)}", Job(settings, chosen, ()), metrics, tags, {})


class Artifacts:
    """Stands in for a store, and counts what is read from it."""

    def __init__(self):
        self.reads = 0

    def read_json(self, run_id, name):
        self.reads += 1
        return {"selected": [run_id], "folds": [["x", "y"], ["x"], ["x"], []]}

    def read_csv(self, run_id, name):
        self.reads += 1
        return pd.DataFrame({"margin": [0.0, 0.1], "score": [0.7, 0.8]})

    def read_text(self, run_id, name):
        """Predictions that are right by chance, and differ from run to run."""
        self.reads += 1
        if name != "predictions.csv":
            raise OSError
        guesses = np.random.default_rng(int(run_id[3:])).choice(["u", "v"], 40)
        rows = {"row": range(40), "fold": np.arange(40) % 10, "actual": ["u"] * 20 + ["v"] * 20}
        return pd.DataFrame(rows).assign(predicted=guesses, p_u=0.5, p_v=0.5).to_csv(index=False)


def report(runs, name="mine", detail=0, store=None, **options):
    return chapter(name, as_frame(runs), store or Artifacts(), detail, **options)


def blocks(section, kind):
    for each in section.blocks:
        if isinstance(each, kind):
            yield each
        if isinstance(each, Section):
            yield from blocks(each, kind)


def prose(made):
    return " ".join(each.text for each in blocks(made.section, Paragraph))
