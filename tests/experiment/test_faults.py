"""What goes wrong around a run must lose nothing."""

import json
import os
import resource
import signal
import socket
import sys

import psutil

from tests.commands import FSLAB, Project, artifact, free_port, wait_for


def test_ctrl_c_kills_the_run_and_keeps_finished_ones(project):
    endless = "search=exhaustive", "selector.max_evaluations=100000000"
    sweep = "-m", "dataset=weather-nominal,sonar", "selector=wrapper", "learner=knn", *endless
    process = project.start(*FSLAB, "run", *sweep, process_group=0)
    wait_for(lambda: project.count("FINISHED") == 1 and project.count("RUNNING") == 1)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 130 and "Traceback" not in errors and "weather-nominal" in output
    assert (project.count("FINISHED"), project.count("KILLED")) == (1, 1)


def test_a_killed_sweep_leaves_no_process_behind(project):
    process = project.start(*FSLAB, "run", "-m", "dataset=iris", "seed=range(8)", "learner=rf")
    wait_for(lambda: project.count("FINISHED"))
    children = psutil.Process(process.pid).children()
    process.kill()
    process.communicate(timeout=60)  # returns once all that share its output have ended
    assert children


def test_a_store_that_refuses_runs_says_so_before_the_work(project):
    project.fslab("run", "dataset=iris", "experiment=gone", "log_model=false")
    project.client.delete_experiment(project.runs()[0].info.experiment_id)
    (line,) = project.fslab("run", "experiment=gone", status=1).stderr.splitlines()
    assert "'gone' was deleted" in line


def test_a_model_that_cannot_be_registered_keeps_its_run(project):
    (project.path / "select.py").write_text("raise SystemExit('not the standard module')")
    script = "import sys; from fslab.cli import main; sys.exit(main())"
    sweep = "run", "-m", "dataset=iris", "register='a/b',fine"
    done = project.call(sys.executable, "-P", "-c", script, *sweep, status=1)
    assert "is logged, but not registered" in done.stderr and "1 failed" in done.stdout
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
    )
    processes = [project.start(*FSLAB, *sweep) for _ in range(8)]
    outputs = [process.communicate(timeout=400) for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    assert len(project.runs()) == 16


def test_after_a_full_disk_the_store_opens_and_the_study_resumes(project):
    def run_with_room(n_bytes):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, n_bytes))

        return project.fslab("study", "grid", "n_jobs=1", status=1, preexec_fn=limit)

    (project.path / "conf/study").mkdir(parents=True)
    (project.path / "conf/study/grid.yaml").write_text("grids: [{seed: [1, 2, 3, 4, 5, 6, 7, 8]}]")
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
