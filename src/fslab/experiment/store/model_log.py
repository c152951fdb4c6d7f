"""Logging a packed model to a run. The model is never loaded, so none of its code runs."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow import MlflowClient
from mlflow.entities import LoggedModelOutput
from mlflow.models import Model

from fslab.experiment.running.record import PackedModel


def log_model(
    client: MlflowClient,
    experiment_id: str,
    run_id: str,
    name: str,
    model: PackedModel,
    params: Mapping[str, str],
    tags: Mapping[str, str],
) -> str:
    """Log the model under a name, and return its id.

    MLflow finds ``runs:/RUN_ID/model`` only by the name "model" or among the run's own files, so
    the run gets a copy.
    """
    name = re.sub("[/:.%\"']", "_", name.replace("/", " "))
    logged = client.create_logged_model(experiment_id, name, run_id, dict(tags), dict(params))
    model_id: str = logged.model_id
    with TemporaryDirectory() as folder:
        for file, content in model.items():
            Path(folder, file).parent.mkdir(exist_ok=True)
            Path(folder, file).write_bytes(content)
        about = Model.load(folder)
        about.run_id, about.model_id = run_id, model_id
        about.save(Path(folder, "MLmodel"))
        client.log_model_artifacts(model_id, folder)
        client.log_artifacts(run_id, folder, "model")
    client.finalize_logged_model(model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])
    return model_id
