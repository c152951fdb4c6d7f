"""Jobs composed from the shipped configs, run without tracking."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.compose import Composer
from fslab.experiment.config.compose import compose as by_hydra
from fslab.experiment.config.sources import choices
from fslab.experiment.running.packing import pack
from fslab.experiment.running.run import run
from fslab.experiment.studies.cells import Study

compose = Composer()


def result_of(*overrides):
    job = compose(["cv.folds=3", *overrides])
    assert not job.misfit
    return run(job, build_dataset(job))


def record_of(*overrides):
    """With the pictures and the model, as a run with default settings has them."""
    job = compose(["cv.folds=3", "dataset=iris", *overrides])
    dataset = build_dataset(job)
    return pack(job, dataset, run(job, dataset))


@pytest.mark.parametrize("selector", choices("selector"))
def test_every_selector_runs_with_its_usual_search_and_is_recorded(selector):
    record = record_of(f"selector={selector}")
    assert record.metrics["accuracy"] > 0.8
    assert record.model and "confusion_matrix.svg" in record.files


@pytest.mark.parametrize("selector", choices("selector"))
def test_every_selector_can_be_tuned(selector):
    tuning = "tuning=optuna", "tuning.n_trials=3", "tuning.cv=2"
    assert result_of("dataset=iris", f"selector={selector}", *tuning).metrics["accuracy"] > 0.8


def test_elimination_draws_its_path_if_that_has_scores():
    assert "search_path.svg" in record_of("selector=rfe").files
    assert "search_path.svg" not in record_of("selector=rfe", "selector.k=2").files


@pytest.mark.parametrize("search", sorted(set(choices("search")) - {"none"}))
@pytest.mark.parametrize("selector", ["cfs", "consistency", "fuzzy_rough", "wrapper"])
def test_every_search_runs_with_every_evaluator(selector, search):
    result = result_of("dataset=iris", f"selector={selector}", f"search={search}")
    assert result.metrics["accuracy"] > 0.9


@pytest.mark.parametrize("learner", sorted({*choices("learner")} - {"auto"}))
def test_every_learner_runs_and_can_be_wrapped(learner):
    slow = learner in ("rf", "gbm", "lightgbm", "xgboost", "catboost")
    quick = ["++learner.n_estimators=5"] * slow
    wrapper = "selector=wrapper", "selector.k=1", "selector.evaluator.max_repeats=1"
    result = result_of("dataset=weather-numeric", f"learner={learner}", *quick, *wrapper)
    assert len(result.selection["selected"]) == 1 and len(result.tables["predictions"]) == 14


@pytest.mark.parametrize("name", choices("study"))
def test_every_cell_of_a_shipped_study_composes(name):
    cells = Study(name).cells("full")
    assert cells and not any(
        compose(cell.overrides).misfit for cell in cells[:: 1 + len(cells) // 60]
    )


def test_a_study_composes_each_cell_as_hydra_alone_does():
    common = "learner=knn", "seed=3", "selector.k=2"
    for dataset, selector in product(["vote", "synthetic"], ["cfs", "ig"]):
        overrides = [f"dataset={dataset}", f"selector={selector}", *common]
        assert compose(overrides) == by_hydra(overrides)


def test_a_config_may_reach_beyond_its_group(tmp_path, monkeypatch):
    (tmp_path / "conf/dataset").mkdir(parents=True)
    preset = "# @package _global_\ndataset: {path: vote}\ncv: {folds: 4}"
    (tmp_path / "conf/dataset/mine.yaml").write_text(preset)
    monkeypatch.chdir(tmp_path)
    assert Composer()(["dataset=mine"]).settings["cv"]["folds"] == 4


def test_generated_tables_get_precision_and_recall():
    data = (
        "dataset=synthetic",
        "dataset.kind=parity",
        "dataset.n_relevant=2",
        "dataset.n_redundant=0",
    )
    found, missed = (
        result_of(*data, "dataset.n_noise=8", f"selector={name}", "selector.k=2").metrics
        for name in ("relieff", "ig")
    )
    assert found["precision_of_selection"] == found["recall_of_selection"] == 1
    assert missed["recall_of_selection"] < 1


def test_cost_drives_a_wrapper_and_a_learner():
    data = "dataset=credit-g", "cost={bad:{good:5}}", "selector=wrapper"
    plain, aimed, careful = (
        result_of(*data, *more).metrics
        for more in ([], ["metric=cost"], ["metric=cost", "least_cost=true"])
    )
    assert careful["cost"] < aimed["cost"] < plain["cost"]
    assert aimed["gain"] == pytest.approx(aimed["baseline_cost"] - aimed["cost"])


def test_naive_bayes_takes_feature_weights_from_a_score():
    data = "dataset=vote", "selector=none"
    weighted = result_of(*data, "+selector@learner.feature_weights=gr")
    assert weighted.metrics["accuracy"] > result_of(*data).metrics["accuracy"]


@pytest.fixture
def visits(tmp_path):
    """Six identical rows for each subject, whose class has nothing to do with the features."""
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(60), 6)
    frame = pd.DataFrame(rng.normal(size=(60, 3))[subject], columns=list("abc"))
    frame = frame.assign(subject=subject, ill=rng.integers(0, 2, 60)[subject])
    frame.to_csv(tmp_path / "all.csv", index=False)
    frame[:240].to_csv(tmp_path / "train.csv", index=False)
    frame[240:].to_csv(tmp_path / "test.csv", index=False)
    return tmp_path


def test_groups_times_and_test_files_stop_a_leak_between_repeated_rows(visits):
    def result(name, *more):
        data = "dataset=file", f"dataset.path={visits / name}"
        return result_of(*data, "selector=wrapper", "selector.k=2", "learner=knn", *more)

    leaking = result("all.csv", "dataset.drop=[subject]", "dataset.group=false")
    assert leaking.metrics["accuracy"] > 0.95
    for guarded in (
        result("all.csv", "dataset.drop=[subject]"),
        result("all.csv", "dataset.group=subject"),
        result("all.csv", "dataset.time=subject"),
        held_out := result(
            "train.csv", "dataset.drop=[subject]", f"dataset.test={visits}/test.csv"
        ),
    ):
        assert guarded.metrics["accuracy"] < 0.7
    assert result("all.csv", "dataset.group=subject").model[0].merit_ < 0.75
    assert held_out.model[-1].class_weights_.sum() == 240
