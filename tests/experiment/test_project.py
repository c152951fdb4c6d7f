"""``fslab init``, and DVC in the project that it makes."""

import pytest
import yaml

from fslab.data import load
from fslab.experiment.config.build import build_dataset
from fslab.experiment.config.compose import compose
from fslab.experiment.store.runs import finished_runs
from fslab.experiment.store.store import Store


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_table(path):
    X, y = load("iris")
    X.assign(**{"${kind}": y, "note": 1}).to_csv(path, index=False)


def test_dvc_obeys_a_new_projects_params(project, fslab):
    write_table(project.path / "my flowers.csv")
    for module in ("select", "random"):
        (project.path / f"{module}.py").write_text("raise SystemExit('not the standard module')")
    (project.path / ".gitignore").write_text("secret")
    project.without_workers()
    project.env["DVC_SITE_CACHE_DIR"] = str(project.path / ".dvc/tmp/site")
    for role in ("AUTHOR", "COMMITTER"):
        project.env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
    project.fslab(
        "init", "my flowers.csv", "--target", "${kind}", "dataset.drop=[note]", "cv.folds=2"
    )
    assert (project.path / ".gitignore").read_text().startswith("secret\n")
    dataset = build_dataset(compose([]))
    assert (dataset.y.name, dataset.X.shape) == ("${kind}", (150, 4))

    params = yaml.safe_load((project.path / "params.yaml").read_text())
    params |= {"seed": 3, "grid": {"selector": ["ig"], "learner": ["nb", "zeror"]}}
    (project.path / "params.yaml").write_text(yaml.safe_dump(params))
    project.call("dvc", "repro")
    project.call("dvc", "exp", "run", "--temp", "-S", "seed=7", "study")
    assert [run.data.params["seed"] for run in project.runs()] == ["3", "3", "7", "7"]
    assert (project.path / "reports/index.html").exists()
    assert [run.job.settings["seed"] for run in finished_runs(Store(), "my-flowers")] == [3, 3]
    assert "mlflow" not in project.call("git", "status", "--short").stdout


@pytest.mark.parametrize(
    ("present", "target", "message"),
    [
        ("params.yaml", "note", "replaces nothing"),
        ("reports/t.csv", "note", "replaces nothing"),
        ("other.txt", "nite", "Did you mean 'note'"),
    ],
)
def test_a_refusal_changes_nothing(fslab, tmp_path, present, target, message):
    write_table(tmp_path / "t.csv")
    (tmp_path / present).parent.mkdir(exist_ok=True)
    (tmp_path / present).write_text("mine: 1")
    before = contents(tmp_path)
    assert message in fslab("init", "t.csv", "--target", target, status=1).err
    assert contents(tmp_path) == before
