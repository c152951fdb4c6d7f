"""``fslab run``, and what it leaves in MLflow."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from omegaconf import OmegaConf

from fslab.data import load
from fslab.paths import builtin_path
from tests.commands import artifact


def test_the_sweep_logs_everything_and_its_model_loads_without_fslab(project):
    done = project.fslab("run", "-m", "dataset=labor", "selector=cfs,ig", "learner=nb,c45")
    assert done.stdout.count("undecided") == 4 and "fslab ui" in done.stdout
    assert done.stderr.count("57 rows") == 1
    runs = project.runs()
    names = [
        f"labor/{selector}/{learner}" for selector in ("cfs", "ig") for learner in ("nb", "c45")
    ]
    assert [run.info.run_name for run in runs] == names

    run = runs[1]
    params, metrics = run.data.params, run.data.metrics
    chosen = [params[key] for key in ("dataset", "selector", "search", "learner", "protocol")]
    assert chosen == ["labor", "cfs", "best_first", "c45", "nested"]
    assert params["search.patience"] == "5" and runs[2].data.params["search"] == "ranker"
    assert set(metrics) >= {
        *("balanced_accuracy", "f1_macro", "roc_auc", "gain_low", "gain_high", "gain_p_value"),
        *("n_features", "n_selected", "stability", "select_seconds", "fit_seconds"),
    }
    assert metrics["baseline_accuracy"] == pytest.approx(42 / 57)  # Weka's J48
    assert metrics["gain"] == pytest.approx(metrics["accuracy"] - metrics["baseline_accuracy"])
    selection = json.loads(artifact(run, "selection.json").read_text())
    assert [len(selection[key]) for key in ("selected", "folds", "scores")] == [7, 10, 16]
    predictions = pd.read_csv(artifact(run, "predictions.csv"))
    assert np.mean(predictions["actual"] == predictions["predicted"]) == metrics["accuracy"]
    assert "wage-increase-first-year" in artifact(run, "model.txt").read_text()
    assert all(artifact(run, name).exists() for name in ("history.csv", "rules.csv", "config.yaml"))
    md5 = hashlib.md5(builtin_path("labor").read_bytes()).hexdigest()
    assert run.inputs.dataset_inputs[0].dataset.digest == md5

    X, y = load("labor")
    X.to_pickle(project.path / "X.pickle")
    script = f"""
import sys
sys.path.append({str(Path(pd.__file__).parents[1])!r})  # the libraries, but no editable install
import mlflow, pandas
for flavor in (mlflow.pyfunc, mlflow.sklearn):
    model = flavor.load_model("runs:/{runs[0].info.run_id}/model")
    print(*model.predict(pandas.read_pickle("X.pickle")))
print(sys.modules["fslab"].__file__)
"""
    project.env |= {"MLFLOW_DISABLE_TELEMETRY": "true", "PYTHONPATH": ""}
    first, second, source = project.call(sys.executable, "-S", "-c", script).stdout.splitlines()
    assert first == second and np.mean(np.array(first.split()) == y) > 0.9
    assert "/code.zip/fslab/" in source


def test_a_sweep_skips_misfits_and_outlives_failures(project):
    done = project.fslab(
        *("run", "-m", "dataset=sonar", "selector=ig,cfs", "search=exhaustive,forward"),
        *("protocol=paper", "log_model=false"),
        status=1,
    )
    assert done.stderr.count("Skipped") == 2 and "2 skipped, 1 failed" in done.stdout
    (failed,), (finished,) = project.runs("FAILED"), project.runs()
    assert "exhaustive search of 60 features" in failed.data.tags["error"]
    assert "optimistic" in finished.info.run_name and "(optimistic)" in done.stdout
    assert "fslab.verdict" not in finished.data.tags and "gain_low" not in finished.data.metrics


def test_no_features_predicts_the_majority_and_says_so(project):
    done = project.fslab("run", "dataset=vote", "selector=ig", "selector.margin=9")
    (run,) = project.runs()
    assert "predicts the majority class" in done.stderr
    assert run.data.metrics["accuracy"] == pytest.approx(267 / 435)


def test_a_tuned_run_logs_its_trials_and_study(project):
    project.fslab("run", "dataset=vote", "selector=ig", "tuning=optuna", "cv.folds=3")
    (run,) = project.runs()
    curve = pd.read_csv(artifact(run, "margin_curve.csv"))
    assert curve["margin"].is_monotonic_increasing and len(curve) > 3
    assert float(run.data.params["best.margin"]) > 0
    name, storage = run.data.tags["fslab.optuna_study"], f"sqlite:///{project.path}/optuna.db"
    trials = optuna.load_study(study_name=name, storage=storage).trials
    assert len(trials) == len(pd.read_csv(artifact(run, "trials.csv"))) == 25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["selector=cfss"], "Did you mean 'cfs'?"),
        (["-m", "learner=nb,c54"], "Did you mean 'c45'?"),
        (["selector.margn=1"], "margn"),
        (["selector=cfs,ig"], "Add -m"),
        (["dataset=file"], "needs dataset.path"),
        (["seed=(("], "Cannot understand"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(project, arguments, message):
    done = project.fslab("run", *arguments, status=1)
    assert message in done.stderr and len(done.stderr.splitlines()) == 1
    assert not list(project.path.iterdir())


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["run", "selector=cfss"]])
def test_quick_answers_import_nothing_slow(project, arguments):
    command = sys.executable, "-X", "importtime", "-m", "fslab", *arguments
    imported = project.call(*command, status=len(arguments) - 1).stderr
    assert not any(name in imported for name in ("numpy", "pandas", "mlflow", "numba"))


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launcher_loses_no_run_on_an_empty_store(project, launcher):
    sweep = "-m", "dataset=iris", "selector=cfs,ig", "learner=nb,zeror"
    done = project.fslab("run", *sweep, f"hydra/launcher={launcher}")
    assert len(project.runs()) == done.stdout.count("\niris ") == 4


def test_a_users_classifier_needs_only_a_yaml_file(project):
    (project.path / "conf/learner").mkdir(parents=True)
    (project.path / "conf/learner/cart.yaml").write_text(
        "_target_: sklearn.tree.DecisionTreeClassifier"
    )
    project.fslab(
        "run", "dataset=labor", "learner=cart", "selector=wrapper", "selector.k=1", "cv.folds=2"
    )
    assert project.runs()[0].data.metrics["accuracy"] > 0.6


def test_users_text_stays_text(project):
    X, y = load("iris")
    names = ["<script>", "=cmd()", "a/b [%]", "${oc.env:PATH}"]
    labels = y.cat.rename_categories(["=1+1", "${oc.env:HOME}", "<b>"])
    X.set_axis(names, axis=1).assign(**{"${oc.env:HOME}": labels}).to_csv(
        project.path / "é b.csv", index=False
    )
    project.fslab(
        *("run", "dataset=file", "dataset.path=é b.csv", "dataset.target=${oc.env:HOME}"),
        *("selector.keep=['${oc.env:PATH}','=cmd()']", "learner=c45"),
    )
    (run,) = project.runs()
    assert run.data.params["dataset.target"] == "${oc.env:HOME}"
    assert OmegaConf.load(artifact(run, "config.yaml")).dataset.target == "${oc.env:HOME}"
    selection = json.loads(artifact(run, "selection.json").read_text())
    assert list(selection["scores"]) == names and "${oc.env:PATH}" in selection["selected"]
    assert "'=1+1" in set(pd.read_csv(artifact(run, "predictions.csv"))["actual"])
