"""The page of the MLflow UI to open on: the latest runs, with the columns that compare them."""

import json

from mlflow.exceptions import MlflowException

from fslab.experiment.store.runs import finished_runs, latest_run
from fslab.experiment.store.store import Store

#: MLflow keeps a view that a link can share in a tag of the experiment, under this prefix.
_VIEW_TAG, _VIEW = "mlflow.sharedViewState.", "fslab"
#: Narrow enough that all columns fit on a laptop.
_COLUMN_PIXELS = 90
_FOR_MODELS = "workflowType=machine_learning"


def opening_page(store: Store) -> str:
    """Store the view, and return the part of its address that follows the server's."""
    if (latest := latest_run(store)) is None:
        return f"#/experiments?{_FOR_MODELS}"
    experiment = store.client.get_experiment(latest.info.experiment_id)
    scores = sorted({run.tags["metric"] for run in finished_runs(store, experiment.name)})
    columns = [f"metrics.`{name}`" for name in (*scores, "gain", "n_selected")]
    columns.append("tags.`fslab.verdict`")
    widths = dict.fromkeys(columns, _COLUMN_PIXELS)
    view = json.dumps({"selectedColumns": columns, "columnOrder": columns, "columnWidths": widths})
    page = f"#/experiments/{experiment.experiment_id}/runs?{_FOR_MODELS}"
    try:
        store.client.set_experiment_tag(experiment.experiment_id, _VIEW_TAG + _VIEW, view)
    except MlflowException:  # a read-only store opens with MLflow's own columns
        return page
    return f"{page}&viewStateShareKey={_VIEW}"
