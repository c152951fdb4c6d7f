"""Where the store is made, how it follows its folder, and the UI on it."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing

import mlflow
import optuna
import psutil
import pytest

from fslab.errors import InputError
from fslab.experiment.store import database
from fslab.experiment.store.store import Store
from tests.commands import FSLAB, Project, free_port, kill_tree, listening, wait_for, working_in

#: Root may write anywhere, unless it gives up that right.
UNPRIVILEGED = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
ODD_NAME = "50%20 off? #1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A project with a tuned run, in a folder whose name means something else in a URI."""
    project = Project(tmp_path_factory.mktemp("parent") / ODD_NAME)
    project.path.mkdir()
    (project.path / "t.csv").write_text("x,z,y\n" + "1,1,a\n2,1,b\n1,2,a\n2,2,b\n" * 5)
    table = "dataset=file", "dataset.path=t.csv", "dataset.target=y", "cv.folds=2"
    tuned = "selector=ig", "tuning=optuna", "tuning.n_trials=2"
    project.fslab("run", *table, *tuned, "experiment=mine", "register=mine")
    return project


@pytest.fixture
def copied(original, tmp_path):
    return Project(shutil.copytree(original.path, tmp_path / "copy"))


def locations(store):
    return {each.name: each.artifact_location for each in store.client.search_experiments()}


def test_a_folder_with_an_odd_name_keeps_its_store_inside(original):
    assert [each.name for each in original.path.parent.iterdir()] == [ODD_NAME]
    assert list(original.path.glob("mlruns/1/*/artifacts/selection.json"))
    assert original.fslab("predict", "models:/mine/1", "t.csv").stdout.count("a,a,") == 10
    with working_in(original.path):
        assert len(optuna.get_all_study_names(Store().location.optuna_storage)) == 1
    assert (original.path / "optuna.db").stat().st_size


def test_a_copy_uses_its_own_artifacts_and_leaves_other_experiments_alone(copied):
    with working_in(copied.path):
        client = mlflow.MlflowClient("sqlite:///" + str(copied.path / "mlflow.db"))
        unmounted = str(copied.path.parent / "disk" / "mlruns" / "2")
        number = client.create_experiment("on a disk", unmounted)
        assert number == "2"
        client.create_run(number, tags={"fslab.version": "0.1.0"})  # fslab only logged to it
        assert locations(Store()) == {
            "Default": str(copied.path / "mlruns" / "0"),
            "mine": str(copied.path / "mlruns" / "1"),
            "on a disk": unmounted,
        }


def test_a_database_that_is_copied_alone_keeps_its_artifacts_where_they_are(original, tmp_path):
    shutil.copy(original.path / "mlflow.db", tmp_path)
    with working_in(tmp_path):
        assert locations(Store())["mine"] == (original.path / "mlruns" / "1").as_uri()


def test_a_store_opens_although_it_cannot_be_relocated(copied, monkeypatch):
    monkeypatch.setattr(database, "_PATH_COLUMNS", [("runs", "artifact_uri"), ("renamed", "x")])
    with working_in(copied.path):
        assert Store().experiment_names() == ["Default", "mine"]
    assert str(copied.path) not in copied.runs()[0].info.artifact_uri  # nor is it half done


def test_the_copy_of_a_read_only_store_takes_no_write_that_would_be_lost(copied, tmp_path):
    copy = database.read_only_copy(copied.path / "mlflow.db", tmp_path)
    with closing(sqlite3.connect(copy)) as file, pytest.raises(sqlite3.Error, match="readonly"):
        file.execute("DELETE FROM tags")


def test_a_read_only_store_is_reported_on_and_predicted_from(copied, original, tmp_path):
    (copied.path / "mlflow.db.lock").unlink(missing_ok=True)
    before = (copied.path / "mlflow.db").read_bytes()
    hidden = original.path.rename(original.path.with_name("hidden"))
    subprocess.run(["chmod", "-R", "a-w", copied.path], check=True)
    try:
        copied.call(*UNPRIVILEGED, *FSLAB, "report", "--output", str(tmp_path / "page"))
        said = copied.call(*UNPRIVILEGED, *FSLAB, "predict", "models:/mine/1", "t.csv")
    finally:
        subprocess.run(["chmod", "-R", "u+w", copied.path], check=True)
        hidden.rename(original.path)
    assert (tmp_path / "page" / "index.html").exists() and said.stdout.count("a,a,") == 10
    assert (copied.path / "mlflow.db").read_bytes() == before


def test_experiments_past_the_first_thousand_are_found(copied):
    with closing(sqlite3.connect(copied.path / "mlflow.db")) as file, file:
        file.executemany(
            "INSERT INTO experiments (name, artifact_location, lifecycle_stage, creation_time)"
            " VALUES (?, 's3://bucket', 'active', 4e12)",
            [[f"later {i}"] for i in range(1100)],
        )
    with working_in(copied.path):
        names = Store().experiment_names()
    assert len(names) == 1102 and "mine" in names


def test_a_creation_that_is_cut_short_leaves_no_store(tmp_path, monkeypatch):
    def half_copy(source, target):
        target.write_bytes(source.read_bytes()[:5000])
        raise OSError("No space left on device")

    with working_in(tmp_path):
        with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
            patch.setattr(shutil, "copyfile", half_copy)
            Store(create=True)
        assert not [each for each in tmp_path.iterdir() if each.suffix != ".lock"]
        assert Store(create=True).experiment_names() == ["Default"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_ui_shows_the_store_and_leaves_no_server_behind(copied, stop):
    port = free_port()
    ui, started = copied.start(*FSLAB, "ui", "--port", str(port)), []
    try:
        wait_for(lambda: listening(port) or ui.poll() is not None)
        started = psutil.Process(ui.pid).children(recursive=True)
        address = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get?experiment_id=1"
        with urllib.request.urlopen(address, timeout=200) as response:
            assert b'"mine"' in response.read()
        ui.send_signal(stop)
        errors = ui.communicate(timeout=60)[1]  # returns once all that share its output have ended
        assert not listening(port) and "Traceback" not in errors
    finally:
        kill_tree(ui)
        for process in started:
            if process.is_running():
                process.kill()


def test_the_printed_address_opens_on_the_latest_runs(copied, browser):
    port = free_port()
    ui = copied.start(*FSLAB, "ui", "--port", str(port))
    try:
        address = re.search(r"http\S+", ui.stdout.readline())[0]
        wait_for(lambda: listening(port))
        page = browser.new_page(viewport={"width": 1440, "height": 800})
        page.set_default_timeout(120_000)
        page.goto(address)
        (run := page.get_by_role("link", name="t/ig/nb")).wait_for()
        edge = page.get_by_role("grid").or_(page.get_by_role("treegrid")).first.bounding_box()
        for name in ("accuracy", "gain", "n_selected", "fslab.verdict"):
            box = page.get_by_role("columnheader", name=name).first.bounding_box()
            assert box["x"] + box["width"] <= edge["x"] + edge["width"], name
        run.click()
        page.get_by_text("With 1 of 2 features, accuracy is").wait_for(state="attached")
        ui.terminate()
        assert "Traceback" not in ui.communicate(timeout=60)[1]
    finally:
        kill_tree(ui)


def test_the_ui_has_a_page_to_open_on_in_a_read_only_store(copied):
    script = (
        "from fslab.experiment.store import store, view; print(view.opening_page(store.Store()))"
    )
    copied.fslab("show")  # the copy is relocated while it can still be written
    copied.call("chmod", "-R", "a-w", ".")
    try:
        page = copied.call(*UNPRIVILEGED, sys.executable, "-c", script).stdout.strip()
    finally:
        copied.call("chmod", "-R", "u+w", ".")
    assert page == "#/experiments/1/runs?workflowType=machine_learning"
