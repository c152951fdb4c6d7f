import os

import pytest

from tests.commands import Project

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles the package anew


@pytest.fixture
def project(tmp_path):
    """An empty folder in which to run commands."""
    return Project(tmp_path)
