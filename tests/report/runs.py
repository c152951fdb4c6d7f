"""Made-up runs, in the form that `read_runs` gives."""

from itertools import count

import pandas as pd

from fslab.report.content import Paragraph, Section
from fslab.report.experiment import chapter

_ids = count()


def run(method="cfs", accuracy=0.8, *, dataset="a", learner="nb", baseline=0.8, p=0.5, **more):
    return {
        "run_id": f"run{next(_ids)}",
        "tag.table": dataset,
        "tag.method": method,
        "tag.learner": learner,
        "tag.dataset_md5": "0" * 32,
        "selector": method.split()[0],
        "search": "ranker",
        "protocol": "nested",
        "metric": "accuracy",
        "param.cost": "None",
        "cv.folds": "10",
        "cv.repeats": "1",
        "seed": "1",
        "accuracy": accuracy,
        "baseline_accuracy": baseline,
        "gain": accuracy - baseline,
        "gain_p_value": p,
        "n_features": 10.0,
        "n_selected_mean": 4.0,
        "stability": 0.5,
        "select_seconds": 0.1,
        "fit_seconds": 0.1,
    } | more


class Artifacts:
    """Stands in for a store, and counts what is read from it."""

    def __init__(self):
        self.reads = 0

    def read_json(self, run_id, name):
        self.reads += 1
        return {"folds": [["x", "y"], ["x"], ["x"], []]}

    def read_csv(self, run_id, name):
        self.reads += 1
        return pd.DataFrame({"margin": [0.0, 0.1], "score": [0.7, 0.8]})


def report(runs, name="mine", detail=0, store=None):
    return chapter(name, pd.DataFrame(runs), store or Artifacts(), detail)


def blocks(section, kind):
    for each in section.blocks:
        if isinstance(each, kind):
            yield each
        if isinstance(each, Section):
            yield from blocks(each, kind)


def prose(made):
    return " ".join(each.text for each in blocks(made.section, Paragraph))
