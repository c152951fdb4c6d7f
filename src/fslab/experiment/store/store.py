"""The MLflow store: opening it safely, and reading runs from it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from typing import Any

import mlflow
import pandas as pd
from filelock import FileLock
from mlflow.exceptions import MlflowException

from fslab.errors import InputError, explain, redact, require
from fslab.experiment.store.database import create_database, relocate
from fslab.experiment.store.location import Location


class Store:
    """The store that ``MLFLOW_TRACKING_URI`` names, or else mlflow.db and mlruns/ here.

    Parameters
    ----------
    create : bool
        Whether to make the default store if there is none.
    """

    def __init__(self, *, create: bool = False) -> None:
        self.location = where = Location.current()
        where.require_reachable()
        require(
            create or not where.is_default or where.database.exists(),
            f"There are no runs here: {where.database} does not exist.",
        )
        mlflow.set_tracking_uri(where.uri)
        self._experiments: dict[str, str] = {}
        try:
            with self.lock():
                if where.is_default and not where.database.exists():
                    create_database(where.database)
                self.client = mlflow.MlflowClient(where.uri)
                self.client.search_experiments(max_results=1)
                self._relocate()
        except Exception as error:
            message = f"Cannot open the MLflow store {redact(where.uri)}. {explain(error)}"
            raise InputError(message) from error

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
                    found = self.client.get_experiment(self.client.create_experiment(name))
                    self._relocate()
                require(
                    found.lifecycle_stage == "active",
                    f"The experiment {name!r} was deleted: restore it, or run `mlflow gc`.",
                )
                if "mlflow.experimentKind" not in found.tags:  # or the UI opens on its LLM pages
                    kind = "mlflow.experimentKind", "custom_model_development"
                    self.client.set_experiment_tag(found.experiment_id, *kind)
            self._experiments[name] = found.experiment_id
        return self._experiments[name]

    def experiment_names(self) -> list[str]:
        return sorted(each.name for each in self.client.search_experiments())

    def get_run(self, run_id: str) -> Any:
        try:
            return self.client.get_run(run_id)
        except MlflowException:
            raise InputError(f"There is no run {run_id!r} in this store.") from None

    def register(self, run_id: str, name: str) -> str:
        """Add a run's model to the registry under a name, and return the new version's URI."""
        outputs = self.get_run(run_id).outputs.model_outputs
        require(outputs, f"The run {run_id} has no model.")
        with self.lock(), redirect_stderr(StringIO()):  # MLflow reports each step there
            made = mlflow.register_model(f"models:/{outputs[0].model_id}", name)
        return f"models:/{name}/{made.version}"

    def read_json(self, run_id: str, name: str) -> Any:
        """One of a run's artifacts, such as ``selection.json``."""
        return json.loads(self._read_text(run_id, name))

    def read_csv(self, run_id: str, name: str) -> pd.DataFrame:
        """One of a run's tables, such as ``margin_curve.csv``."""
        return pd.read_csv(StringIO(self._read_text(run_id, name)))

    def _read_text(self, run_id: str, name: str) -> str:
        return mlflow.artifacts.load_text(f"{self.get_run(run_id).info.artifact_uri}/{name}")

    def _relocate(self) -> None:
        if self.location.is_default:
            relocate(self.location.database)
