"""The MLflow store: opening it safely, and reading runs from it."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow
import pandas as pd
from filelock import FileLock
from mlflow.exceptions import MlflowException

from fslab.errors import InputError, explain, redact, require
from fslab.experiment.store.database import OWN_TAG, create_database, read_only_copy, relocate
from fslab.experiment.store.location import Location, sqlite_uri

#: The tag in which MLflow keeps the description of a run or an experiment.
DESCRIPTION_TAG = "mlflow.note.content"
_EXPERIMENT_DESCRIPTION = (
    "Feature-selection runs of fslab. A run's gain is its lead over the same learner on all "
    "features, n_selected is the number of features that it keeps, and its description has its "
    "answer and their names."
)


class Store:
    """The store that ``MLFLOW_TRACKING_URI`` names, or else mlflow.db and mlruns/ here.

    Parameters
    ----------
    create : bool
        Whether to make a SQLite store that does not exist.
    """

    def __init__(self, *, create: bool = False) -> None:
        self.location = where = Location.current()
        where.require_reachable()
        database = where.database
        require(
            create or not database or database.exists(),
            f"There are no runs here: {database} does not exist.",
        )
        self._experiments: dict[str, str] = {}
        self._own_tags = {OWN_TAG: "true"} if where.is_default else {}
        try:
            with ExitStack() as held:
                with suppress(OSError):  # a read-only folder has no lock file, and needs none
                    held.enter_context(self.lock())
                if database and not database.exists():
                    create_database(database, self._own_tags)
                self.uri = self._follow(database) if database else where.uri
                mlflow.set_tracking_uri(self.uri)
                self.client = mlflow.MlflowClient(self.uri)
                self.client.search_experiments(max_results=1)
        except Exception as error:
            message = f"Cannot open the MLflow store {redact(where.uri)}. {explain(error)}"
            raise InputError(message) from error

    def _follow(self, database: Path) -> str:
        """Relocate a database that has moved, and return the URI at which to open it.

        One that cannot be written is read through a copy.
        """
        try:
            relocate(database)
        except sqlite3.Error, OSError:
            with suppress(sqlite3.Error, OSError):  # then only the artifacts are out of reach
                self._scratch = TemporaryDirectory(ignore_cleanup_errors=True)
                return sqlite_uri(read_only_copy(database, Path(self._scratch.name)))
        return self.location.uri

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held around the writes in which MLflow's concurrent processes collide."""
        with FileLock(self.location.lock_file):
            yield

    def experiment_id(self, name: str) -> str:
        """The experiment's id. It is created if need be."""
        if name not in self._experiments:
            with self.lock():
                if (found := self.client.get_experiment_by_name(name)) is None:
                    made = self.client.create_experiment(name, tags=self._own_tags)
                    found = self.client.get_experiment(made)
                    if self.location.is_default:  # MLflow chose a folder in the working directory
                        relocate(self.location.root / "mlflow.db")
                require(
                    found.lifecycle_stage == "active",
                    f"The experiment {name!r} was deleted: restore it, or run `mlflow gc`.",
                )
                if "mlflow.experimentKind" not in found.tags:  # or the UI opens on its LLM pages
                    kind = "mlflow.experimentKind", "custom_model_development"
                    self.client.set_experiment_tag(found.experiment_id, *kind)
                if DESCRIPTION_TAG not in found.tags:
                    description = DESCRIPTION_TAG, _EXPERIMENT_DESCRIPTION
                    self.client.set_experiment_tag(found.experiment_id, *description)
            self._experiments[name] = found.experiment_id
        return self._experiments[name]

    def describe_experiment(self, name: str, text: str) -> None:
        """Put a text before the usual description, unless the user has changed that."""
        found = self.client.get_experiment(self.experiment_id(name))
        if found.tags[DESCRIPTION_TAG] == _EXPERIMENT_DESCRIPTION:
            text = f"{text.strip()}\n\n{_EXPERIMENT_DESCRIPTION}"
            self.client.set_experiment_tag(found.experiment_id, DESCRIPTION_TAG, text)

    def experiment_names(self) -> list[str]:
        return sorted(each.name for each in mlflow.search_experiments())

    def get_run(self, run_id: str) -> Any:
        """The run with this id, or the only one whose id begins so."""
        with suppress(MlflowException):
            return self.client.get_run(run_id)
        found = []
        if re.fullmatch("[0-9a-f]+", run_id):
            ids = [each.experiment_id for each in mlflow.search_experiments()]
            found = self.client.search_runs(
                ids, f"attributes.run_id LIKE '{run_id}%'", max_results=2
            )
        require(found, f"There is no run {run_id!r} in this store.")
        require(len(found) == 1, f"Several runs begin with {run_id!r}. Give more of the id.")
        return self.client.get_run(found[0].info.run_id)

    def register(self, run_id: str, name: str) -> str:
        """Add a run's model to the registry under a name, and return the new version's URI."""
        outputs = self.get_run(run_id).outputs.model_outputs
        require(outputs, f"The run {run_id} has no model.")
        with self.lock(), redirect_stderr(StringIO()):  # MLflow reports each step there
            made = mlflow.register_model(f"models:/{outputs[0].model_id}", name)
        return f"models:/{name}/{made.version}"

    def read_json(self, run_id: str, name: str) -> Any:
        """One of a run's artifacts, such as ``selection.json``."""
        return json.loads(self.read_text(run_id, name))

    def read_csv(self, run_id: str, name: str) -> pd.DataFrame:
        """One of a run's tables, such as ``margin_curve.csv``."""
        return pd.read_csv(StringIO(self.read_text(run_id, name)))

    def read_text(self, run_id: str, name: str) -> str:
        return mlflow.artifacts.load_text(f"{self.get_run(run_id).info.artifact_uri}/{name}")
