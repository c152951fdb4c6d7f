"""``fslab study``: sharing, resuming, failing, and running on a cluster."""

import sys
from contextlib import ExitStack, chdir

import pandas as pd

from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.compose import Composer
from fslab.experiment.running.run import run
from fslab.experiment.store.runs import finished_runs
from fslab.experiment.store.store import Store
from fslab.experiment.store.tracking import TrackedRun
from fslab.experiment.studies.cells import Study
from fslab.experiment.studies.papers import comparison, findings
from tests.commands import FSLAB, Project, free_port, kill_tree, listening, wait_for

GRID = """
set: [log_model=false, log_pictures=false]
grids:
  - dataset: [iris, labor, zoo, glass]
    selector: [cfs, ig selector.k=2, gr]
    learner: [nb, c45]
"""

#: The methods that draw random numbers, for classes and for numbers.
SEEDED_GRID = """
set: [log_model=false, log_pictures=false, cv.folds=2]
grids:
  - dataset: [labor, auto-mpg]
    selector: [auto, boruta, rfe, permutation, stability, svm_rfe]
    learner: gbm learner.n_estimators=10
  - dataset: [labor, auto-mpg]
    selector: [wrapper search=genetic, wrapper search=tabu, wrapper search=ant_colony]
    learner: knn
    seed: [1, 2]
"""


def define(project, text):
    (project.path / "conf/study").mkdir(parents=True, exist_ok=True)
    (project.path / "conf/study/mine.yaml").write_text(text)


def cells(project):
    return sorted(run.data.tags["fslab.cell"] for run in project.runs())


def test_only_cells_with_the_same_data_and_settings_are_skipped(project):
    table = project.path / "t.csv"
    table.write_text("x,y\n" + "1,a\n2,b\n" * 10)
    define(
        project, "grids: [{dataset: [iris, file dataset.path=t.csv, file dataset.path=gone.csv]}]"
    )
    done = project.fslab("study", "mine", "n_jobs=1", status=1)
    assert "1 failed, 2 finished" in done.stdout and "gone.csv" in done.stderr
    assert project.client.get_experiment_by_name("mine") and len(project.runs("FAILED")) == 1

    table.write_text("x,y\n" + "1,a\n2,b\n" * 11)
    assert "1 done before, 1 failed, 1 finished" in project.fslab("study", "mine", status=1).stdout
    assert (
        "done before" not in project.fslab("study", "mine", "seed=2", "n_jobs=1", status=1).stdout
    )


def test_a_study_replaces_its_own_files_and_no_others(fslab, project):
    (table := project.path / "mine.csv").write_text(text := "x,y\n" + "1,a\n2,b\n" * 10)
    define(project, "grids: [{dataset: file dataset.path=mine.csv, log_model: false}]")
    assert "mine.csv exists" in fslab("study", "mine", "--output", ".", status=1).err
    assert table.read_text() == text
    for seed in (1, 2):
        fslab("study", "mine", f"seed={seed}")
        assert pd.read_csv("reports/mine.csv")["seed"].tolist() == [seed]


def test_two_dvc_experiments_at_once_each_keep_their_own_seed(fslab, project, monkeypatch):
    """Each works in a copy of the project, and both log to the main store."""
    monkeypatch.setenv("DVC_ROOT", str(project.path))
    for seed in (7, 8):
        (copy := Project(project.path / str(seed))).path.mkdir()
        define(copy, "grids: [{dataset: iris, log_model: false}]")
        (copy.path / "params.yaml").write_text(f"seed: {seed}")
    end = TrackedRun.end

    def overtaken(run, result):
        monkeypatch.setattr(TrackedRun, "end", end)
        with chdir("../8"):
            fslab("study", "mine")
        assert project.count("RUNNING") == 1
        return end(run, result)

    monkeypatch.setattr(TrackedRun, "end", overtaken)
    with chdir("7"):
        fslab("study", "mine")
    for folder, seeds in (("7", [7]), ("8", [8]), (".", [8, 7])):
        with chdir(folder):
            assert [run.job.settings["seed"] for run in finished_runs(Store(), "mine")] == seeds
    assert [pd.read_csv(f"{seed}/reports/mine.csv")["seed"].item() for seed in (7, 8)] == [7, 8]


def test_a_killed_study_resumes(project):
    define(project, GRID)
    process = project.start(*FSLAB, "study", "mine")
    wait_for(lambda: project.count("FINISHED") >= 2)
    process.kill()
    process.communicate(timeout=60)  # returns once its workers have ended too
    before = project.count("FINISHED")
    assert f"{before} done before" in project.fslab("study", "mine").stdout
    assert len(cells(project)) == len(set(cells(project))) == 24 and not project.runs("RUNNING")
    assert before < 24
    # Two learners report one selection, unless the kill came between them.
    assert len({run.data.metrics["select_seconds"] for run in project.runs()}) < 20


def test_a_cluster_gives_the_local_results_although_a_worker_dies(project):
    define(project, SEEDED_GRID)
    project.fslab("study", "mine", "n_jobs=1", "--output", "local")
    server, port, python = free_port(), free_port(), (sys.executable, "-m")
    scheduler = f"tcp://127.0.0.1:{port}"
    project.env |= {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }
    loopback = "--host", "127.0.0.1"
    quiet = *loopback, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:

        def serve(*command):
            return stack.enter_context(project.serving(*python, *command))

        store = "--backend-store-uri", "sqlite:///server.db", "--workers", "1"
        serve("mlflow", "server", *loopback, "--port", str(server), *store)
        serve("dask", "scheduler", *quiet, "--port", str(port))
        workers = [
            serve("dask", "worker", scheduler, *quiet, "--nthreads=1", "--no-nanny") for _ in "ab"
        ]
        wait_for(lambda: listening(server) and listening(port))
        project.env["MLFLOW_TRACKING_URI"] = f"http://127.0.0.1:{server}"
        study = project.start(
            *FSLAB, "study", "mine", "--scheduler", scheduler, "--output", "remote"
        )
        wait_for(lambda: project.runs() or study.poll() is not None)
        kill_tree(workers[0])
        assert len(project.runs()) < 24
        output = study.communicate(timeout=300)
        assert study.returncode == 0, output
        assert len(cells(project)) == len(set(cells(project))) == 24
    local, remote = ((project.path / each / "mine.csv").read_text() for each in ("local", "remote"))
    assert local == remote


def test_the_papers_figures_are_reproduced():
    """Those that Weka reproduces with its deterministic learners."""
    compose, datasets, tables = Composer(), {}, []
    for study in map(Study, ["amarnath", "ozturk", "shilbayeh"]):
        runs = []
        for row, cells in study.published():
            if row["weka_agrees"] == "yes" and row["learner"] in ("nb", "id3", "c45", "part"):
                job = compose(cells["paper"].overrides)
                if row["dataset"] not in datasets:
                    datasets[row["dataset"]] = build_dataset(job), {}
                metrics = run(job, *datasets[row["dataset"]]).metrics
                runs += [{"tag.cell": cell.key, **metrics} for cell in cells.values()]
        tables.append(comparison(study, pd.DataFrame(runs)))
    found = findings(pd.concat(tables))
    assert found["exact_cells"] == 244 and found["exact_cells_reproduced"] >= 0.9 * 244
