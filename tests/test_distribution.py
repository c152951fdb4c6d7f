"""The project as it reaches a user: a wheel, a fresh clone under DVC, a kernel cache."""

import json
import shutil
import sys

import yaml

from fslab.paths import builtin_names
from tests.commands import FSLAB, ROOT, artifact


def test_a_wheel_runs_outside_the_checkout(project):
    python = sys.executable, "-m"
    project.call(*python, "build", "--wheel", "--no-isolation", "--outdir", "dist", str(ROOT))
    shutil.unpack_archive(next(project.path.glob("dist/*.whl")), project.path / "site", "zip")
    project.env["PYTHONPATH"] = str(project.path / "site")
    where = project.call(
        sys.executable, "-c", "from fslab.experiment.config.sources import CONF; print(CONF)"
    )
    assert where.stdout.strip() == str(project.path / "site/fslab/conf")
    project.call(*FSLAB, "run", "-m", "dataset=iris,vote", "selector=none", "learner=zeror")
    assert len(project.runs()) == 2


def test_dvc_reproduces_a_fresh_clone(project):
    for name in ("src", "conf"):  # with the compiled kernels, to save time
        shutil.copytree(ROOT / name, project.path / name)
    (project.path / ".dvc").mkdir()
    for name in (
        ".dvc/config",
        ".dvc/.gitignore",
        ".dvcignore",
        ".gitignore",
        "dvc.yaml",
        "dvc.lock",
        "params.yaml",
    ):
        shutil.copy(ROOT / name, project.path / name)
    project.without_workers()
    project.env["DVC_SITE_CACHE_DIR"] = str(project.path / ".dvc/tmp/site")
    for command in (
        "init",
        "config user.name test",
        "config user.email test@example.org",
        "add .",
        "commit -m clone",
    ):
        project.call("git", *command.split())

    project.call("dvc", "repro", "grid")
    outputs = yaml.safe_load((project.path / "dvc.lock").read_text())["stages"]["data"]["outs"]
    md5 = {each["path"]: each["md5"] for each in outputs}
    assert len(project.runs()) == 12
    for run in project.runs():
        assert run.inputs.dataset_inputs[0].dataset.digest == md5[run.data.params["dataset.path"]]
    metrics = project.call("dvc", "metrics", "show", "--json", "reports/grid.json").stdout
    assert '"cells": 12' in json.dumps(json.loads(metrics))
    assert "Running stage" not in project.call("dvc", "repro", "grid").stdout

    project.call(sys.executable, "-m", "src.run", "dataset=iris")
    project.call("dvc", "exp", "run", "--temp", "-S", "seed=7", "grid")
    assert [run.data.params["seed"] for run in project.runs()].count("7") == 12
    assert all(artifact(run, "selection.json").exists() for run in project.runs())

    params = project.path / "params.yaml"
    params.write_text(params.read_text().replace("profile: default", "profile: full"))
    assert "Running stage" not in project.call("dvc", "repro", "grid").stdout
    project.call("dvc", "repro", "-f", "grid")
    assert "iris/cfs/nb" in [run.info.run_name for run in project.runs()]


def test_the_data_stage_names_every_built_in_table():
    outs = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]["data"]["outs"]
    assert outs == [f"data/builtin/{name}.arff.gz" for name in builtin_names()]


def test_the_library_imports_without_the_platform(project):
    script = "import sys, fslab.selection, fslab.tuning; print(*sys.modules)"
    loaded = set(project.call(sys.executable, "-c", script).stdout.split())
    assert not loaded & {"mlflow", "hydra", "dvc", "optuna", "matplotlib"}
