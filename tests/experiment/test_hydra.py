"""``fslab run`` is a Hydra application: Hydra's features work, and the user's folder is obeyed."""

import functools

import mlflow
import pytest

from fslab.data import load
from fslab.errors import InputError
from fslab.experiment.config.build import build_dataset, build_learner
from fslab.experiment.config.compose import Composer, compose
from fslab.experiment.store.document import logged_job
from fslab.experiment.store.runs import finished_runs
from fslab.experiment.store.store import Store

QUICK = "dataset=iris", "cv.folds=2", "log_model=false"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in the working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


def logged(experiment="Default"):
    return [run.job for run in finished_runs(Store(), experiment)]


def test_jobs_that_change_directory_use_the_users_paths_and_store(fslab, write, tmp_path):
    write("t.csv", "x,y\n" + "1,a\n2,b\n" * 10)
    write(
        "noting.py",
        "from sklearn.dummy import DummyClassifier\n"
        "def learner():\n"
        "    open('note', 'w').close()\n"
        "    return DummyClassifier()",
    )
    write("conf/learner/noting.yaml", "_target_: noting.learner")
    job = "dataset=file", "dataset.path=t.csv", "learner=noting", "log_model=false"
    fslab("run", "-m", *job, "seed=1,2", "hydra.job.chdir=true")
    assert [each.settings["seed"] for each in logged()] == [1, 2]
    assert sorted(path.parent.name for path in tmp_path.glob("multirun-*/*/note")) == ["0", "1"]


def test_a_config_in_another_folder_makes_a_sweep(fslab, write, tmp_path):
    write("more/learner/guess.yaml", "_target_: fslab.learners.ZeroR")
    write(
        "more/sweep.yaml",
        "defaults: [config, _self_]\n"
        "seed: ${hydra:job.num}\n"
        "hydra: {mode: MULTIRUN, sweeper: {params: {learner: 'nb,guess'}}}",
    )
    fslab("run", "-cd", "more", "-cn", "sweep", *QUICK)
    assert [(job.learner, job.settings["seed"]) for job in logged()] == [("nb", 0), ("guess", 1)]
    assert not list(tmp_path.glob("multirun*"))


def test_hydras_resolver_works_in_a_study():
    job = Composer()(["selector=ig", "register=${hydra:runtime.choices.selector}"])
    assert job.settings["register"] == "ig"


def test_presets_stand_beside_the_experiments_name(fslab, write, monkeypatch):
    write("conf/experiment/seven.yaml", "# @package _global_\nseed: 7")
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "ambient")
    for words, name, seed in (
        (["experiment=plain"], "plain", 1),
        (["experiment=seven"], "seven", 7),
        (["+experiment=seven", "experiment=both"], "both", 7),
        (["+experiment=seven"], "ambient", 7),
    ):
        fslab("run", *QUICK, *words)
        assert [job.settings["seed"] for job in logged(name)] == [seed]


def test_instantiation_is_hydras(write):
    write(
        "conf/learner/piped.yaml",
        """
_target_: sklearn.pipeline.make_pipeline
_convert_: partial
_args_:
  - _target_: sklearn.feature_selection.SelectKBest
    score_func:
      {_target_: sklearn.feature_selection.mutual_info_classif, _partial_: true, n_neighbors: 2}
  - _target_: sklearn.naive_bayes.GaussianNB
    priors: [0.5, 0.5]
""",
    )
    scores, bayes = build_learner(compose(["learner=piped"]))
    assert isinstance(scores.score_func, functools.partial)
    assert scores.score_func.keywords == {"n_neighbors": 2}
    assert type(bayes.priors) is list


@pytest.mark.parametrize(
    ("word", "message"),
    [("+learner.depth=2", "'depth'"), ("learner._target_=fslab.learners.Nope", "Nope")],
)
def test_a_wrong_class_or_setting_is_the_users_error(word, message):
    with pytest.raises(InputError, match=message):
        build_learner(compose([word]))


def test_names_that_mean_something_in_a_config_stay_names(write):
    write("t.csv", "x,regression,${seed},y\n" + "1,1,1,a\n2,2,2,b\n" * 10)
    data = "dataset=file", "dataset.path=t.csv"
    job = compose([*data, "dataset.drop=['${seed}']", "dataset.types={regression:nominal}"])
    assert build_dataset(job).X.dtypes.astype(str).to_dict() == {
        "x": "float64",
        "regression": "category",
    }


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("fslab run learner=mi", "learner=mine"),
        ("fslab run cv.fo", "cv.folds="),
        ("fslab s", "study"),
    ],
)
def test_tab_completion(fslab, write, monkeypatch, line, offered):
    write("conf/learner/mine.yaml", "_target_: fslab.learners.ZeroR")
    assert fslab("run", "-sc", "install=bash").out.endswith("hydra_bash_completion fslab\n")
    monkeypatch.setenv("COMP_LINE", line)
    assert offered in fslab("-sc", "query=bash").out.split()


def test_params_in_the_working_directory_are_obeyed(write):
    write("params.yaml", "seed: 7\ncv: {folds: 3}\nmetric: f1\nselector: wrapper\ntrain: {rate: 1}")
    job = compose(["cv.repeats=2"])
    assert job.settings["seed"] == 7 and job.settings["cv"] == {"folds": 3, "repeats": 2}
    assert (job.settings["metric"], job.method) == ("f1", "wrapper+forward")
    assert "train" not in job.settings
    assert compose(["seed=2", "selector=ig"]).settings["seed"] == 2


def test_a_config_has_settings_for_each_task(write):
    write(
        "conf/learner/both.yaml",
        "{_target_: a, k: 1, classification: {c: 2}, regression: {_target_: b, k: 5}}",
    )
    job = compose(["learner=both", "selector=wrapper"])
    for task, expected in (
        ("classification", {"_target_": "a", "k": 1, "c": 2}),
        ("regression", {"_target_": "b", "k": 5}),
    ):
        settings = job.for_task(task).settings
        assert settings["learner"] == settings["selector"]["evaluator"]["learner"] == expected
    asked = compose(["learner=both", "learner.k=3"]).for_task("regression")
    assert asked.settings["learner"]["k"] == 3


def test_a_sweep_over_both_tasks_skips_what_has_no_meaning(fslab, project):
    quick = "cv.folds=2", "log_model=false", "selector=none"
    fslab("run", "-m", "dataset=iris,auto-mpg", *quick)
    assert [job.learner for job in logged()] == ["nb", "linear"]
    printed = fslab("run", "-m", "dataset=auto-mpg", "learner=nb,knn", *quick)
    assert "Skipped auto-mpg/none/nb" in printed.err and "1 skipped" in printed.out
    assert logged()[-1].settings["learner"]["_target_"].endswith("KNNRegressor")
    refusal = fslab("run", "dataset=auto-mpg", "learner=nb", *quick, status=1).err.splitlines()[-1]
    assert refusal.startswith("Error: ") and "linear" in refusal
    assert [project.count(each) for each in ("FINISHED", "FAILED", "KILLED")] == [3, 0, 0]
    assert "knows only classification" in fslab("recommend", "auto-mpg", status=1).err
    assert "auto-mpg: its target is numeric" in fslab("knowledge", "add").err


def test_a_scikit_learn_selector_needs_only_a_yaml_file(fslab, write):
    write(
        "conf/selector/best.yaml",
        "_target_: sklearn.feature_selection.SelectKBest\n"
        "score_func: {_target_: sklearn.feature_selection.f_classif, _partial_: true}\n"
        "k: 1\n"
        "space: {k: [1, 2]}",
    )
    job = "dataset=iris", "selector=best", "cv.folds=2"
    fslab("run", *job, "register=best")
    fslab("run", *job, "tuning=optuna", "tuning.n_trials=2", "log_model=false")
    plain, tuned = finished_runs(Store(), "Default")
    assert plain.metrics["n_selected"] == 1 and tuned.job.tuned
    model = mlflow.sklearn.load_model("models:/best/1")
    assert model.score(*load("iris")) > 0.9


def test_a_run_gives_back_its_settings_with_their_types(fslab, write):
    names = [f"column {number}" for number in range(600)]  # more than one tag holds
    write("t.csv", ",".join(["x", *names, "7"]) + f"\n1{',0' * 600},a\n2{',0' * 600},b" * 10)
    words = "dataset=file", "dataset.path=t.csv", "dataset.target='7'", f"dataset.drop={names}"
    fslab("run", *words, "log_model=false")
    assert logged() == [compose([*words, "log_model=false"]).for_task("classification")]


def test_a_run_of_the_first_release_has_typed_settings_too():
    tags = {"fslab.method": "cfs+genetic tuned", "fslab.overrides": '["seed=2", "dataset.dro'}
    names = {"dataset": "file", "selector": "cfs", "search": "genetic", "learner": "nb"}
    params = names | {
        **{"tuning": "optuna", "tuning.n_trials": "25", "search.space": "{'population': [8, 9]}"},
        **{"dataset.path": "t.csv", "dataset.target": "7", "dataset.group": "None"},
        **{"seed": "2", "least_cost": "False", "metric": "f1", "best.search.population": "8"},
    }
    job = logged_job(tags, params)
    assert [job.settings[key] for key in ("seed", "least_cost", "metric")] == [2, False, "f1"]
    assert [job.settings["dataset"][key] for key in ("target", "group")] == ["7", None]
    assert (job.method, job.overrides) == ("cfs+genetic tuned", ("seed=2",))
