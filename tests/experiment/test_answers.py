"""What a run says with default settings, on tables that tempt it to mislead."""

import re

import numpy as np
import pandas as pd
import pytest

from fslab.experiment.store.runs import finished_runs
from fslab.experiment.store.store import Store

FILE = "dataset=file", "dataset.path=table.csv", "log_model=false"


def logged():
    return finished_runs(Store(), "Default")


def write_loans(n_rows=1000):
    """A 5% class that one column ranks, but that is never the more likely."""
    rng = np.random.default_rng(0)
    bad = np.arange(n_rows) % 20 == 0
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=["rate", "a", "b", "c"])
    frame["rate"] += bad
    frame.assign(loan=np.where(bad, "bad", "good")).to_csv("table.csv", index=False)


def test_a_rare_class_is_scored_by_auc_and_found_by_a_wrapper(fslab):
    write_loans()
    printed = fslab("run", *FILE, "selector=wrapper").out
    (run,) = logged()
    assert (run.tags["metric"], run.tags["positive"]) == ("roc_auc", "bad")
    assert run.metrics["trivial_roc_auc"] == 0.5 and run.metrics["roc_auc"] > 0.7
    assert "Kept: rate" in printed and "positive class of table is 'bad'" in printed
    assert "does not beat" not in printed


def test_a_model_that_the_majority_class_matches_is_said_to_be_one(fslab):
    write_loans()
    printed = fslab("run", "-m", *FILE, "selector=ig", "metric=accuracy,average_precision").out
    by_accuracy, by_precision = logged()
    assert by_accuracy.metrics["trivial_accuracy"] == 0.95
    assert by_accuracy.tags["beats_trivial"] == "no" and "does not beat the trivial" in printed
    assert 0.1 < by_precision.metrics["average_precision"] < 0.4


def test_the_terminal_mlflow_and_the_report_agree(fslab):
    printed = fslab("run", "-m", "selector=cfs,ig,gr", "learner=nb,oner", "log_model=false").out
    in_terminal = re.findall(r"  (better|as good|undecided|worse)  ", printed)
    assert in_terminal == [run.tags["verdict"] for run in logged()]
    assert in_terminal[0] == "better" and "as good" in in_terminal

    answer = fslab("report").out
    results = pd.read_csv("reports/tables/Default-results.csv").set_index("run_id")
    assert in_terminal == results.loc[[run.run_id for run in logged()], "verdict"].tolist()
    corrected = re.search(r"its accuracy is ([\d.]+), and its gain", printed)[1]
    assert f"its accuracy is {corrected}%" in answer


def test_the_winner_on_noise_loses_its_luck(fslab):
    noise = "dataset=synthetic", "dataset.n_relevant=0", "dataset.n_redundant=0", "log_model=false"
    printed = fslab("run", "-m", *noise, "selector=anova", "selector.k=range(1,9)", "learner=knn")
    best = max(run.metrics["accuracy"] for run in logged())
    assert float(re.search(r"its accuracy is ([\d.]+),", printed.out)[1]) < 100 * best - 0.5


def test_a_ranking_needs_both_classes_in_a_fold(fslab):
    write_loans(40)
    refused = fslab("run", *FILE, "cv.folds=40", "metric=roc_auc", status=1)
    assert "each has only one class" in refused.err
    fslab("run", *FILE, "cv.folds=40")
    assert logged()[0].tags["metric"] == "balanced_accuracy"


@pytest.mark.parametrize("metric", ["auto", "rmse"])
def test_a_numeric_target_is_run_tuned_and_reported(fslab, metric):
    table = "dataset=synthetic", "dataset.kind=linear", "task=regression", "log_model=false"
    tuned = "tuning=optuna", "tuning.n_trials=4", "cv.folds=5", f"metric={metric}"
    printed = fslab("run", "-m", *table, "selector=anova,ig", *tuned).out
    name, title = ("r2", "R²") if metric == "auto" else ("rmse", "RMSE")
    for run in logged():
        assert (run.tags["metric"], run.job.chosen["learner"]) == (name, "linear")
        assert run.metrics["r2"] > 0.75 and run.metrics["recall_of_selection"] == 1
        assert run.tags["beats_trivial"] == "yes" and 0.9 < run.metrics["rmse"] < 1.1
    assert f"Corrected for having been picked, its {name}" in printed
    assert f"Corrected for having been picked from 2, its {title}" in fslab("report").out
