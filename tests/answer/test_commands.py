"""``fslab select``, ``fslab show``, and what a run leaves for the MLflow UI."""

import json
from io import StringIO

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, precision_score

import fslab as library
from benchmarks.choice.truth import generated
from fslab.data import load
from fslab.learners import C45
from fslab.selection import RankSelector
from tests.browser import opened
from tests.commands import Project, artifact

NAMES = ["<script>alert(1)</script>", "=cmd()", "$x$ `y`", "${oc.env:HOME}", "a, b\x1b[2J"]


def test_select_answers_as_python_does_and_its_next_commands_work(fslab, tmp_path, browser):
    X, y = generated(1, 150, 5)
    X.set_axis(NAMES, axis=1).assign(left=y).to_csv("my.2024.csv", index=False)
    printed = fslab(
        "select", "my.2024.csv", "--keep", NAMES[3], "--keep", NAMES[4], "cv.folds=2"
    ).out
    expected = library.select(X, y, keep=[3, 4], cv=2)
    [run] = Project(tmp_path).runs()
    answer = json.loads(artifact(run, "answer.json").read_text())
    assert answer["features"] == [NAMES[int(name[1])] for name in expected.features]
    assert answer["score"] == run.data.metrics["roc_auc"] == pytest.approx(expected.score)
    assert "\x1b" not in printed and printed.strip().split("\n\n")[0] in fslab("show").out
    assert "'=cmd()" in artifact(run, "columns.csv").read_text()

    predict, reduce, register = (line.split()[1:] for line in printed.splitlines()[-4:-1])
    assert printed.endswith("To study other methods: fslab recommend my.2024.csv\n")
    for words in (predict, reduce):
        assert len(pd.read_csv(StringIO(fslab(*words[:2], "my.2024.csv").out))) == 150
    assert "models:/my.2024/1" in fslab(*register).out
    path = tmp_path / "reports/select-my.2024.html"
    assert path.read_bytes() == artifact(run, "answer.html").read_bytes()
    assert NAMES[0] in opened(browser, path, 375).locator("li").all_inner_texts()


def test_select_refuses_early_and_prints_json(fslab, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    assert "--force" in fslab("select", "iris", "--output", "mine.html", status=1).err
    assert "fslab run" in fslab("select", "iris", "selector=ig", status=1).err
    assert "'c45'" in fslab("select", "iris", "--learner", "J48", status=1).err
    assert not (tmp_path / "mlflow.db").exists()
    options = "--k", "1", "--learner", "nb", "--metric", "accuracy", "--json"
    answer = json.loads(fslab("select", "iris", *options).out)
    assert answer["metric"] == "accuracy" and answer["features"][0].startswith("petal")


def test_the_automatic_choice_in_a_sweep(fslab, tmp_path):
    sweep = "selector=auto,ig", "learner=auto,nb", "cv.folds=2", "log_model=false"
    assert "only selector=auto chooses" in fslab("run", "-m", "dataset=iris", *sweep).err
    chosen = [run.info.run_name.split()[0] for run in Project(tmp_path).runs()]
    assert chosen == ["iris/auto/auto", "iris/auto/nb", "iris/ig/nb"]


def test_a_sweep_can_be_read_in_the_terminal_and_in_mlflow(fslab, tmp_path):
    sweep = "dataset=vote", "selector=ig", "selector.k=4,0,1", "learner=c45"
    printed, project = fslab("run", "-m", *sweep, status=1).out, Project(tmp_path)
    four, one = project.runs()
    assert f"Kept: physician-fee-freeze\n  Run:  {one.info.run_id}" in printed
    assert [four.info.run_name, one.info.run_name] == ["vote/ig/c45 k=4", "vote/ig/c45 k=1"]
    models = project.client.search_logged_models(["0"])
    assert {each.name for each in models} == {"vote ig c45 k=4", "vote ig c45 k=1"}
    assert "physician-fee-freeze" in one.data.tags["mlflow.note.content"]
    assert project.client.get_experiment("0").tags["mlflow.note.content"]
    assert "physician-fee-freeze" in artifact(one, "feature_scores.svg").read_text()

    found = library.evaluate(RankSelector(k=4), C45(), *load("vote"))
    assert all(four.data.metrics[n] == v for n, v in found.metrics.items() if "seconds" not in n)

    shown, rows = (
        fslab("show", four.info.run_id[:6]).out,
        pd.read_csv(artifact(four, "predictions.csv")),
    )
    assert artifact(four, "model.txt").read_text() in shown
    assert (kappa := f"kappa {cohen_kappa_score(rows['actual'], rows['predicted']):.3f}") in shown
    assert kappa in artifact(four, "confusion_matrix.svg").read_text()
    precision = precision_score(rows["actual"], rows["predicted"], pos_label="republican")
    assert f"{precision:.3f}" in shown.splitlines()[-1]
    assert one.info.run_id in fslab("show").out
    assert "k must be" in fslab("show", project.runs("FAILED")[0].info.run_id, status=1).err
    assert "no run" in fslab("show", "' OR 1", status=1).err
    fslab("report")
    assert "k must be" in (tmp_path / "reports/index.html").read_text()


def test_a_tuned_search_logs_its_pictures(fslab, tmp_path):
    tuned = "selector=cfs", "tuning=optuna", "tuning.n_trials=2", "cv.folds=2", "log_model=false"
    fslab("run", "dataset=auto-mpg", *tuned)
    [run] = Project(tmp_path).runs()
    drawn = {each.stem for each in artifact(run, "").glob("*.svg")}
    assert drawn >= {"predicted_against_actual", "search_path", "tuning_curve"}
    assert "RMSE" in fslab("show").out
