"""Reading runs from the store."""

from typing import Any

import pandas as pd

from fslab.experiment.store.store import Store

#: Marks the runs of a study with the code and shared settings that made them.
SETUP_TAG = "fslab.setup"


def read_runs(store: Store, experiment: str, status: str = "FINISHED") -> pd.DataFrame:
    """fslab's runs in an experiment, oldest first; for a study, those of its latest set-up.

    The columns are ``run_id``, each metric, each param (``param.NAME`` where a metric has
    the name too), and each ``fslab.`` tag as ``tag.NAME``.
    """
    found, rows, page = store.client.get_experiment_by_name(experiment), [], None
    while found:
        page = store.client.search_runs(
            [found.experiment_id],
            f"attributes.status = '{status}'",
            max_results=5000,
            order_by=["attributes.end_time ASC"],
            page_token=page and page.token,
        )
        setup = found.tags.get(SETUP_TAG)
        rows += [
            _flat(run)
            for run in page
            if "fslab.version" in run.data.tags and run.data.tags.get(SETUP_TAG, setup) == setup
        ]
        if not page.token:
            break
    return pd.DataFrame(rows)


def _flat(run: Any) -> dict[str, Any]:
    data = run.data
    params = {
        f"param.{k}" if k == "cost" or k in data.metrics else k: v for k, v in data.params.items()
    }
    tags = {
        f"tag.{k.removeprefix('fslab.')}": v for k, v in data.tags.items() if k.startswith("fslab.")
    }
    return {"run_id": run.info.run_id, **params, **tags, **data.metrics}
