"""What a run's artifacts say. Each is None if the run has lost it, or never had it."""

from collections.abc import Callable
from typing import Any

from mlflow.exceptions import MlflowException

from fslab.evaluation.winner import Candidate
from fslab.experiment.running import predictions
from fslab.experiment.store.runs import StoredRun
from fslab.experiment.store.store import Store


def optional(read: Callable[[str, str], Any], run_id: str, name: str) -> Any:
    """``read`` is one of a store's methods, such as ``read_text``."""
    try:
        return read(run_id, name)
    except MlflowException, OSError:
        return None


def kept_features(store: Store, run_id: str) -> list[str] | None:
    selection = optional(store.read_json, run_id, "selection.json")
    return selection and selection["selected"]


def out_of_fold(store: Store, run: StoredRun) -> Candidate | None:
    """The run's predictions for its test rows."""
    text = optional(store.read_text, run.run_id, predictions.FILE)
    value = run.metrics.get(run.tags["metric"], float("nan"))
    return text and predictions.read_candidate(text, run.tags, run.job.settings["cost"], value)
