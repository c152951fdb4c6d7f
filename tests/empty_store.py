"""MLflow's migrations run once in a process, and later stores start as copies of their result.

A command that has an interpreter of its own runs them as a user's does.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fslab.experiment.store import database
from fslab.experiment.store.database import OWN_TAG, migrate

_OWN = {OWN_TAG: "true"}  # only such a store is relocated to its folder


@cache
def content():
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        migrate(path := Path(folder, "mlflow.db"), _OWN)
        return path.read_bytes()


def reuse():
    database.migrate = lambda path, tags: (
        path.write_bytes(content()) if tags == _OWN else migrate(path, tags)
    )
