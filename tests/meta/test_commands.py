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
from fslab.meta.harvest import harvest
from fslab.meta.holdout import hold_out
from fslab.meta.knowledge_base import OWN, SHIPPED, KnowledgeBase
from fslab.meta.plan import Plan
from fslab.report.meta import meta_section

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


def test_verify_stops_at_its_budget(fslab):
    printed = fslab("recommend", "vote", "--verify", "--budget", "0.001")
    assert "ended after 0 of 5 plans" in printed.err
    assert "5. fslab run dataset=vote" in printed.out
    assert not finished_runs(Store(), "recommend")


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
        found = verifying.verify(Mock(), noise, jobs, "accuracy", 1)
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
    monkeypatch.setattr("fslab.meta.knowledge_base.SHIPPED", shipped := tmp_path / "shipped")
    fslab("study", "knowledge", "n_jobs=1")
    assert "full profile" in fslab("knowledge", "build", "--ship", status=1).err
    fslab("knowledge", "build", "--output", "built")
    assert not shipped.exists()

    base, runs = (
        KnowledgeBase.read(tmp_path / "built"),
        as_frame(finished_runs(Store(), "knowledge")),
    )
    assert base.plans == [Plan("ig", "ranker", "nb"), Plan("none", "none", "nb")]
    logged = runs.loc[runs["protocol"] == "nested", "cost"]
    assert sorted(base.results["cost"]) == pytest.approx(sorted(logged), abs=1e-4)
    monkeypatch.setattr("fslab.report.meta._ENOUGH_TABLES", 2)
    assert "On 2 tables" in meta_section(runs).blocks[0].text

    files = [tmp_path / "reports" / name for name in ("regret.csv", "meta.json")]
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
