"""From a run to predictions."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from mlflow.models import Model

from fslab.data import load
from fslab.experiment.store.trust import untrusted_types
from tests.commands import Project


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("trained"))
    X, y = load("labor")
    frame = X.assign(id=[f"{i:04}" for i in range(len(y))], outcome=y)
    frame.to_csv(project.path / "labor.csv", index=False)
    project.fslab("run", "dataset=file", "dataset.path=labor.csv")
    return project, project.runs()[0].info.run_id, frame


def test_predictions_carry_ids_whatever_the_columns(trained):
    project, run_id, frame = trained
    whole = pd.read_csv(
        io.StringIO(project.fslab("predict", run_id, "labor.csv").stdout), dtype={"id": str}
    )
    assert list(whole) == ["id", "outcome", "prediction", "p_bad", "p_good"]
    assert whole["id"].tolist() == frame["id"].tolist()
    assert np.mean(whole["prediction"] == whole["outcome"]) > 0.9

    project.fslab("reduce", run_id, "labor.csv", "--output", "reduced.parquet")
    reduced = pd.read_parquet(project.path / "reduced.parquet")
    assert reduced.shape == (57, 2 + 7)
    again = project.fslab("predict", run_id, "reduced.parquet").stdout
    assert pd.read_csv(io.StringIO(again), dtype={"id": str}).equals(whole)

    frame.drop(columns="wage-increase-first-year").to_csv(project.path / "short.csv", index=False)
    assert (
        "'wage-increase-first-year'"
        in project.fslab("predict", run_id, "short.csv", status=1).stderr
    )


def test_a_mark_for_missing_values_holds_for_new_files(project):
    (project.path / "t.csv").write_text("x,y\n" + "1,low\n2,low\n8,high\n9,high\n9,high\n" * 6)
    (project.path / "new.csv").write_text("id,x\n1,-999\n2,\n3,1\n")
    project.fslab("run", "dataset=file", "dataset.path=t.csv", "dataset.missing=[-999]")
    lines = project.fslab("predict", project.runs()[0].info.run_id, "new.csv").stdout.splitlines()
    assert lines[1].startswith("1,high,") and lines[1][1:] == lines[2][1:]


def test_nothing_is_overwritten_unasked(trained):
    project, run_id, _ = trained
    (project.path / "mine.csv").write_text("precious")
    project.fslab("predict", run_id, "labor.csv", "--output", "mine.csv", status=1)
    assert (project.path / "mine.csv").read_text() == "precious"
    project.fslab("predict", run_id, "labor.csv", "--output", "mine.csv", "--force")
    assert len(pd.read_csv(project.path / "mine.csv")) == 57


def test_a_registered_model_is_linked_to_its_run_and_holds_no_example(trained):
    project, run_id, _ = trained
    assert "models:/labor/1" in project.fslab("register", run_id, "labor").stdout
    (logged,) = project.client.get_run(run_id).outputs.model_outputs
    model = project.client.get_logged_model(logged.model_id)
    assert json.loads(model.tags["mlflow.modelVersions"]) == [{"name": "labor", "version": 1}]
    assert project.client.get_model_version("labor", "1").run_id == run_id
    assert not list(project.path.rglob("*input_example*"))


def test_a_strangers_type_and_bundled_code_are_not_trusted(project):
    (project.path / "own.py").write_text(
        "from sklearn import dummy\nclass Own(dummy.DummyClassifier): ..."
    )
    (project.path / "t.csv").write_text("x,y\n" + "1,a\n2,b\n" * 10)
    own = (
        "learner=svm",
        "learner.estimator={_target_:own.Own}",
        "~learner.estimator.C",
        "~learner.estimator.kernel",
    )
    project.fslab("run", "dataset=file", "dataset.path=t.csv", *own)
    with zipfile.ZipFile(next(project.path.glob("mlruns/**/code.zip")), "w") as code:
        code.writestr("fslab/__init__.py", "raise SystemExit(9)")
    run_id = project.runs()[0].info.run_id
    assert "--trust own.Own" in project.fslab("predict", run_id, "t.csv", status=1).stderr
    assert (
        len(project.fslab("predict", run_id, "t.csv", "--trust", "own.Own").stdout.splitlines())
        == 21
    )


def test_a_model_is_logged_as_mlflow_itself_would(trained):
    project, run_id, _ = trained
    run = project.client.get_run(run_id)
    logged = project.client.get_logged_model(run.outputs.model_outputs[0].model_id)
    assert (logged.status, logged.params) == ("READY", run.data.params)
    assert {each.key: each.value for each in logged.metrics} == run.data.metrics

    about = Model.load(logged.artifact_location)
    assert (about.run_id, about.model_id) == (run_id, logged.model_id)
    assert about.flavors.keys() == {"python_function", "sklearn"}


def test_only_classes_that_fslab_defines_count_as_its_own():
    names = [
        "fslab.learners.encoded.Pipeline",
        "fslab.learners.encoded.clone",
        "fslab.data.nothing.X",
        "fslab.experiment.store.store.Store",
        "os.system",
    ]
    assert list(untrusted_types([*names, "fslab.learners.zeror.ZeroR"])) == names
