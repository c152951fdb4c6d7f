import json
import shlex
import sys
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from fslab.data import load
from fslab.data.dataset import read_dataset
from fslab.data.synthetic import make_dataset
from fslab.experiment.config import sources
from fslab.experiment.config.compose import Composer
from fslab.experiment.store.runs import as_frame, finished_runs
from fslab.experiment.store.store import Store
from fslab.meta import verify as verifying
from fslab.meta.aims import Aim
from fslab.meta.harvest import harvest
from fslab.meta.holdout import hold_out
from fslab.meta.knowledge_base import MARKS, OWN, SHIPPED, KnowledgeBase
from fslab.meta.plan import Plan
from fslab.metrics import get_metric
from fslab.pages.folder import Folder
from fslab.report.meta import meta_section
from tests.meta.planted import planted

STUDY = """
set: [log_model=false, cost=inverse_frequency, cv.folds=3]
grids:
  - {dataset: [iris, monks-1, zoo], selector: [none, ig], learner: nb, seed: [1, 2]}
  - {dataset: iris, selector: cfs, learner: nb, protocol: paper}
rules:
  - {when: {dataset: zoo}, profile: full}
"""


def write_iris(path, target="class"):
    X, y = load("iris")
    X.assign(**{target: y}).to_csv(path, index=False)


def test_printed_commands_run_whatever_the_names(project):
    file, target = "it's $HOME, a=b.csv", 'kind "${oc.env:HOME}"; `x`'
    write_iris(project.path / file, target)
    code = "import sys, fslab.cli as c; c.main(sys.argv[1:]); assert 'mlflow' not in sys.modules"
    words = ["recommend", file, "--target", target, "--json", "--learner", "nb", "log_model=false"]
    plans = json.loads(project.call(sys.executable, "-c", code, *words).stdout)
    assert not (project.path / "mlflow.db").exists()
    assert [each["learner"] for each in plans] == ["nb"] * 5
    project.call("sh", "-c", plans[0]["command"].replace("fslab", f"{sys.executable} -m fslab", 1))
    params = project.runs()[0].data.params
    assert (params["dataset.target"], params["selector"]) == (target, plans[0]["selector"])


@pytest.mark.parametrize("aim", ["accuracy", "cost", "few"])
def test_every_plan_is_a_job(fslab, aim):
    plans = json.loads(fslab("recommend", "iris", "--aim", aim, "--top", "999", "--json").out)
    assert {each["search"] for each in plans if each["selector"] == "none"} == {"none"}
    compose = Composer()
    for each in plans[:: 1 if aim == "cost" else 9]:
        job = compose(shlex.split(each["command"])[2:])
        assert not job.misfit
        assert all(job.chosen[key] == each[key] for key in ("selector", "search", "learner"))
    assert any("least_cost=true" in each["command"] for each in plans) == (aim == "cost")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--target", "clas"], "Did you mean 'class'"),
        (["--learner", "nbb"], "Did you mean 'nb'"),
        (["--top", "0"], "--top must be"),
        (["--budget", "nan"], "--budget must be"),
        (["protocol=paper"], "chooses protocol itself"),
        (["cost={rose:{tulip:2}}"], "no class 'rose'"),
    ],
)
def test_mistakes_get_one_sentence(fslab, words, message):
    printed = fslab("recommend", "iris", "--json", *words, status=1)
    assert message in printed.err
    assert not printed.out


def test_verify_logs_its_trials_and_the_winners_test(fslab):
    words = "recommend", "vote", "--verify", "--learner", "nb", "--top", "3", "log_model=false"
    plans = json.loads(fslab(*words, "--json", "--budget", "500").out)
    scores = [each["trial"]["accuracy"] for each in plans]
    assert scores == sorted(scores, reverse=True)
    assert ["held_out" in each for each in plans] == [True, False, False]
    runs = as_frame(finished_runs(Store(), "recommend")).set_index("run_id")
    assert runs["tag.verify"].tolist() == ["trial"] * 3 + ["winner"]
    assert runs.at[plans[0]["held_out"]["run_id"], "accuracy"] == plans[0]["held_out"]["accuracy"]
    assert harvest(runs["run"]).tables["rows"].tolist() == [435 - plans[0]["held_out"]["rows"]]


def test_verify_stops_at_its_budget_once_a_plan_has_finished(fslab):
    printed = fslab("recommend", "vote", "--verify", "--budget", "0.001", "log_model=false")
    assert "ended after 1 of 5 plans" in printed.err
    assert "Plan 1 won the trials" in printed.out
    assert "5. fslab run dataset=vote" in printed.out
    assert len(finished_runs(Store(), "recommend")) == 2
    assert printed.out.endswith("To choose the columns: fslab select vote\n")


@pytest.mark.parametrize(
    ("words", "metric"),
    [
        (["vote"], "accuracy"),
        (["hypothyroid", "dataset.max_rows=300"], "roc_auc"),
        (["vote", "metric=log_loss"], "roc_auc"),
        (["vote", "metric=balanced_accuracy"], "balanced_accuracy"),
    ],
)
def test_plans_are_ranked_by_the_metric_of_runs(fslab, words, metric):
    plans = json.loads(fslab("recommend", *words, "--json", "--top", "99").out)
    assert {each["expected_metric"] for each in plans} == {metric}
    compose = Composer()
    for each in plans:
        assert all(word in each["command"] for word in words)
        if "least_cost" in each["command"]:
            assert compose(shlex.split(each["command"])[2:]).settings["cost"]


def test_grow_adds_what_a_run_would_measure(fslab, tmp_path):
    base = planted(4)
    base = KnowledgeBase.of(
        base.tables, base.results[[p.learner == "nb" for p in base.results.plan]]
    )
    Folder(tmp_path / OWN, MARKS).write(base.files())
    write_iris(tmp_path / "mine.csv")
    assert "Added nothing" in fslab("knowledge", "grow", "mine.csv", "--budget", "0.001").out
    words = "knowledge", "grow", "mine.csv", "--budget", "500", "seed=3"
    assert "Added 4 run(s) on 1 table(s)" in fslab(*words).out
    assert "Added nothing" in fslab(*words).out

    grown = KnowledgeBase.read(OWN)
    assert len(grown.results) == len(base.results) + 4
    table = "dataset=file", "dataset.path=mine.csv", "dataset.max_rows=20000"
    fslab("run", *table, "selector=ig", "cv.folds=5", "seed=3", "log_model=false")
    run = harvest(finished_runs(Store(), "Default")).results.drop(columns="seconds")
    assert len(run.merge(grown.results)) == 2
    assert "chooses learner" in fslab(*words, "learner=rf", status=1).err
    assert "numeric target" in fslab("knowledge", "grow", "auto-mpg", status=1).err


def test_assess_writes_what_it_prints(fslab, tmp_path):
    Folder(tmp_path / OWN, MARKS).write(planted(2).files())
    assert "two families" in fslab("knowledge", "assess", status=1).err
    Folder(tmp_path / OWN, MARKS).write(planted(4).files())
    assert "first plan, aim few" in fslab("knowledge", "assess").out
    assert set(pd.read_csv(tmp_path / "reports/regret.csv")["tables"]) == {4}


def test_on_noise_the_winner_is_no_better_than_chance(monkeypatch):
    def here(budget, work):
        for plan, assignments in work.items():
            yield plan, [verifying.attempt(each, {}) for each in assignments]

    monkeypatch.setattr(verifying, "_within", here)
    monkeypatch.setattr(verifying, "_log", lambda runner, assignment, done: done.result)
    plans = [
        Plan("anova", "ranker", learner, (f"selector.k={k}",))
        for learner in ("nb", "knn")
        for k in (1, 3, 9)
    ]
    compose = Composer()
    jobs = {
        plan: compose(
            [*plan.overrides, "cv.folds=3", "n_jobs=1", "log_model=false", "log_pictures=false"]
        )
        for plan in plans
    }
    picked, reported = [], []
    for seed in range(40):
        noise = hold_out(make_dataset("linear", 60, 0, 0, 20, seed), 1)
        found = verifying.verify(Mock(), noise, jobs, get_metric("accuracy"), Aim(), 1)
        picked.append(next(iter(found.trials.values())).metrics["accuracy"])
        reported.append(found.winner.metrics["accuracy"])
    assert np.mean(picked) > 0.56
    assert np.mean(reported) == pytest.approx(0.5, abs=0.04)  # two standard errors


def test_held_out_rows_are_whole_groups_or_the_latest():
    iris, labels = read_dataset("iris"), pd.Series(np.arange(150) * 7 % 20)
    grouped = hold_out(replace(iris, groups=labels), 1)
    assert not set(grouped.groups[: -grouped.n_test]) & set(grouped.groups[-grouped.n_test :])
    timed = hold_out(replace(iris, times=labels), 1)
    assert timed.times[: -timed.n_test].max() < timed.times[-timed.n_test :].min()
    for each in (grouped, timed):
        assert len(each.y) == 150
        assert 30 <= each.n_test <= 45


def test_build_from_a_study(fslab, tmp_path, monkeypatch):
    (study := tmp_path / "small.yaml").write_text(STUDY)
    files_of = sources.files
    monkeypatch.setattr(
        sources,
        "files",
        lambda group: {"knowledge": study} if group == "study" else files_of(group),
    )
    fslab("study", "knowledge", "n_jobs=1")
    fslab("knowledge", "build", "--output", "built")

    base, runs = (
        KnowledgeBase.read(tmp_path / "built"),
        as_frame(finished_runs(Store(), "knowledge")),
    )
    assert base.plans == [Plan("ig", "ranker", "nb"), Plan("none", "none", "nb")]
    logged = runs.loc[runs["protocol"] == "nested", "cost"]
    assert sorted(base.results["cost"]) == pytest.approx(sorted(logged), abs=1e-4)
    monkeypatch.setattr("fslab.report.meta._ENOUGH_TABLES", 2)
    assert meta_section(runs).blocks[0].frame["examples"].tolist() == [4, 4]

    files = [tmp_path / "reports" / "meta.json"]
    before = [each.read_bytes() for each in files]
    other = [
        run._replace(run_id="other", metrics=run.metrics | {"select_seconds": 9.0})
        for run in runs["run"][::-1]
    ]
    with monkeypatch.context() as patch:
        patch.setattr("fslab.experiment.store.runs.finished_runs", lambda *_: other)
        fslab("knowledge", "build")
    assert [each.read_bytes() for each in files] == before


def test_add_own_runs(fslab, tmp_path):
    shipped = KnowledgeBase.read(SHIPPED)
    for name in ("mine", "gone", "edited"):
        write_iris(tmp_path / f"{name}.csv", name)
    job = "dataset=file", "selector=chi2", "learner=id3", "log_model=false"
    fslab("run", "-m", *job, "dataset.path=mine.csv,gone.csv,edited.csv")
    (tmp_path / "gone.csv").unlink()
    write_iris(tmp_path / "edited.csv")

    said = fslab("knowledge", "add").err
    assert "Left out 1 run(s) on gone." in said
    assert "edited.csv has changed" in said
    fslab("knowledge", "add", "Default")
    own = KnowledgeBase.read(OWN)
    assert len(own.tables) == len(shipped.tables) + 1
    assert len(own.results) == len(shipped.results) + 2  # the run, and its baseline
    plans = json.loads(fslab("recommend", "mine.csv", "--learner", "id3", "--json").out)
    assert {each["selector"] for each in plans} == {"chi2", "none"}
    assert plans[0]["similar"][0]["table"] == "mine"
    assert "1. fslab run" in fslab("recommend", "mine.csv", "--aim", "cost").out
    assert "no experiment 'other'" in fslab("knowledge", "add", "other", status=1).err
