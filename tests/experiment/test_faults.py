"""What goes wrong around a run must lose nothing."""

import json
import os
import resource
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import requests

from fslab.experiment.store.recovery import UNLOGGED
from fslab.experiment.store.tracking import TrackedRun
from tests.commands import FSLAB, Project, artifact, free_port, kill_tree, listening, wait_for

ENDLESS = "selector=wrapper", "search=exhaustive", "selector.max_evaluations=100000000"


def test_ctrl_c_kills_the_run_and_keeps_finished_ones(project):
    sweep = "-m", "dataset=weather-nominal,sonar", "learner=knn", *ENDLESS
    process = project.start(*FSLAB, "run", *sweep, process_group=0)
    wait_for(lambda: project.count("FINISHED") == 1 and project.count("RUNNING") == 1)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 130 and "Traceback" not in errors and "weather-nominal" in output
    assert (project.count("FINISHED"), project.count("KILLED")) == (1, 1)


def test_ctrl_c_while_a_run_is_written_loses_nothing(fslab, project, monkeypatch):
    end = TrackedRun.end

    def interrupted(run, result):
        if project.count("FINISHED") == 2:
            signal.raise_signal(signal.SIGINT)
        return end(run, result)

    monkeypatch.setattr(TrackedRun, "end", interrupted)
    fslab("run", "-m", "dataset=iris", "seed=range(4)", "log_model=false", status=130)
    assert [project.count(each) for each in ("FINISHED", "RUNNING", "KILLED")] == [3, 0, 0]


def test_after_kill_9_no_worker_lives_and_no_run_stays_running(fslab, project):
    launcher = "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"  # one of which is left idle
    process = project.start(
        *FSLAB, "run", "-m", "dataset=sonar", "learner=knn", *ENDLESS, *launcher
    )
    wait_for(lambda: project.count("RUNNING"))
    released = project.client.create_run("0", tags={"fslab.version": "0.1.0"})
    foreign = project.client.create_run("0")
    fslab("report", status=1)
    assert [run.info.run_id for run in project.runs("KILLED")] == [released.info.run_id]
    assert len(psutil.Process(process.pid).children()) >= 2
    process.kill()
    process.communicate(timeout=60)  # returns once all that share its output have ended
    fslab("report", status=1)
    assert [run.info.run_id for run in project.runs("RUNNING")] == [foreign.info.run_id]


def test_a_server_that_dies_loses_no_run(fslab, project, monkeypatch):
    port, database = free_port(), f"sqlite:///{project.path}/server.db"
    project.env |= {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_DISABLE_TELEMETRY": "1"}
    address = "--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--no-serve-artifacts"
    command = sys.executable, "-m", "mlflow", "server", *address, "--backend-store-uri", database
    with project.serving(*command) as server, monkeypatch.context() as patch:
        wait_for(lambda: listening(port))
        wait_for(lambda: requests.get(f"http://127.0.0.1:{port}/health").ok)
        end, ended = TrackedRun.end, []

        def dying(run, result):
            if ended:
                kill_tree(server)
            ended.append(run)
            return end(run, result)

        patch.setattr(TrackedRun, "end", dying)
        sweep = "run", "-m", "dataset=iris", "seed=1,2,3"
        printed = fslab(*sweep, status=1, store=f"http://127.0.0.1:{port}")
    assert "does not answer" in printed.err and "2 not logged" in printed.out
    assert len(ended) == 2  # the last job did not wait for the server again

    assert fslab("register", ended[0].id, "first", store=database).err.count("Logged iris") == 2
    project.env["MLFLOW_TRACKING_URI"] = database
    assert [run.data.params["seed"] for run in project.runs()] == ["1", "2", "3"]
    assert all(run.outputs.model_outputs for run in project.runs()) and not project.runs("RUNNING")
    assert not list((project.path / UNLOGGED).glob("*.json"))


def test_a_result_whose_receipt_was_lost_is_logged_once(fslab, project, monkeypatch):
    end = TrackedRun.end
    with monkeypatch.context() as patch:
        patch.setattr(TrackedRun, "end", lambda run, result: end(run, result) / 0)
        fslab("run", "dataset=iris", "log_model=false", status=1)
    (kept,) = (project.path / UNLOGGED).glob("*.json")
    assert json.loads(kept.read_text())["record"]["metrics"]["accuracy"] == 0.96
    fslab("run", "dataset=iris", "log_model=false", "seed=2")
    assert [run.data.params["seed"] for run in project.runs()] == ["1", "2"] and not kept.exists()


def test_a_store_that_refuses_runs_says_so_before_the_work(project):
    project.fslab("run", "dataset=iris", "experiment=gone", "log_model=false")
    project.client.delete_experiment(project.runs()[0].info.experiment_id)
    (line,) = project.fslab("run", "experiment=gone", status=1).stderr.splitlines()
    assert "'gone' was deleted" in line


def test_a_model_that_cannot_be_registered_keeps_its_run(fslab, project):
    printed = fslab("run", "-m", "dataset=iris", "register='a/b',fine", status=1)
    assert "is logged, but not registered" in printed.err and "1 failed" in printed.out
    assert project.count("FINISHED") == 2


def test_eight_sweeps_at_once_on_an_empty_store_lose_no_run(project):
    sweep = (
        "run",
        "-m",
        "dataset=iris",
        "selector=none",
        "learner=zeror",
        "seed=1,2",
        "experiment=new",
        "log_pictures=false",
    )
    with ThreadPoolExecutor(8) as pool:  # each thread waits for a process of its own
        list(pool.map(lambda _: project.fslab(*sweep), range(8)))
    assert len(project.runs()) == 16


def test_after_a_full_disk_the_store_opens_and_the_study_resumes(project):
    def run_with_room(n_bytes):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, n_bytes))

        return project.fslab("study", "grid", "n_jobs=1", status=1, preexec_fn=limit)

    (project.path / "conf/study").mkdir(parents=True)
    (project.path / "conf/study/grid.yaml").write_text(
        "grids: [{seed: [1, 2, 3, 4, 5, 6, 7, 8], log_pictures: false}]"
    )
    assert "Cannot open the MLflow store" in run_with_room(100_000).stderr
    project.fslab("run", "dataset=iris")
    assert "Error" in run_with_room((project.path / "mlflow.db").stat().st_size + 20_000).stderr
    project.fslab("study", "grid", "n_jobs=1")
    assert len(project.runs()) == 1 + 8


def test_a_moved_project_keeps_its_artifacts_and_models(tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "t.csv").write_text("x,y\n" + "1,a\n2,b\n" * 10)
    Project(old).fslab("run", "dataset=file", "dataset.path=t.csv", "register=mine")
    moved = Project(old.rename(tmp_path / "new place"))
    for model in ("models:/mine/1", moved.runs()[0].info.run_id):
        assert moved.fslab("predict", model, "t.csv").stdout.splitlines()[1].startswith("a,a,")
    assert json.loads(artifact(moved.runs()[0], "selection.json").read_text())["selected"] == ["x"]
    assert not old.exists()


def test_a_server_that_is_down_or_silent_fails_before_the_work_and_hides_credentials(project):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port in (free_port(), silent.getsockname()[1]):
            project.env["MLFLOW_TRACKING_URI"] = f"http://ann:s3cret@127.0.0.1:{port}"
            done = project.fslab("run", status=1)
            assert (
                done.stderr
                == f"Error: The MLflow server http://127.0.0.1:{port} does not answer.\n"
            )


def test_credentials_in_a_data_url_are_never_kept(project):
    url = f"http://ann:s3cret@127.0.0.1:{free_port()}/t.csv?token=s3cret"
    project.env["XDG_CACHE_HOME"] = str(project.path / "cache")
    data = "dataset=file", f"dataset.path={url}", f"dataset.sha256={'a' * 64}"
    done = project.fslab("run", "-m", *data, status=1)
    stored = b"".join(each.read_bytes() for each in project.path.rglob("*") if each.is_file())
    assert b"/t.csv" in stored and b"s3cret" not in stored
    assert "s3cret" not in done.stdout + done.stderr
