import gc
import os
import sys

import pytest

from fslab.cli import main
from fslab.cli.console import start_logging
from tests.browser import launched
from tests.commands import Project

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles the package anew
# Two tests share the cores, so no idle thread may spin on one.
os.environ |= {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}
gc.set_threshold(100_000)  # as the command does


@pytest.fixture(scope="session", autouse=True)
def _migrate_once():
    from tests import empty_store

    empty_store.reuse()


@pytest.fixture
def project(tmp_path):
    """An empty folder in which to run commands."""
    return Project(tmp_path)


@pytest.fixture(scope="module")
def browser():
    with launched() as chromium:
        yield chromium


@pytest.fixture
def fslab(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in an empty folder, and give what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["fslab"])
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT"):
        monkeypatch.setenv(name, "")  # so that what MLflow sets is undone too

    def call(*words, status=0, store=""):
        start_logging.cache_clear()  # a process says each thing once
        os.environ["MLFLOW_TRACKING_URI"] = store
        returned, printed = main(words), capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return call
