"""Reading runs from the store, each with its typed settings.

runs = finished_runs(store, "khan")
runs[0].job.settings["cv"]["folds"], runs[0].job.tuned, runs[0].metrics["gain"]
as_frame(runs)[["selector.k", "tag.method", "gain"]]
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from fslab.errors import require
from fslab.experiment.config.job import Job, flatten
from fslab.experiment.config.sources import params
from fslab.experiment.store import document
from fslab.experiment.store.store import Store

#: Marks the runs of a study with the code and shared settings that made them.
SETUP_TAG = "fslab.setup"


class StoredRun(NamedTuple):
    """A finished run, whichever version of fslab logged it."""

    run_id: str
    job: Job  #: its settings, with the types that they had in the config
    metrics: dict[str, float]
    tags: dict[str, str]  #: fslab's own, without the prefix ``fslab.``
    best: dict[str, str]  #: what tuning chose, as text


class FailedRun(NamedTuple):
    run_id: str
    name: str
    error: str


def finished_run(store: Store, run_id: str | None) -> StoredRun:
    """The run whose id begins so, or else the latest that finished."""
    run = store.get_run(run_id) if run_id else latest_run(store)
    require(run, "There are no finished runs here. Make one with `fslab select` or `fslab run`.")
    require("fslab.version" in run.data.tags, f"fslab did not make the run {run_id}.")
    state = f"The run {run.info.run_name} is {run.info.status}. {run.data.tags.get('error', '')}"
    require(run.info.status == "FINISHED", state)
    return _stored(run)


def latest_run(store: Store) -> Any:
    """MLflow's record of the last of fslab's runs to finish, or None."""
    ids = [each.experiment_id for each in _pages(store.client.search_experiments)]
    condition = "attributes.status = 'FINISHED' AND tags.`fslab.version` != ''"
    found = store.client.search_runs(ids, condition, max_results=1, order_by=["end_time DESC"])
    return next(iter(found), None)


def failed_runs(store: Store, experiment: str, finished: Iterable[StoredRun]) -> list[FailedRun]:
    """The latest failure of each job that is not among the finished ones."""
    ids = [store.client.get_experiment_by_name(experiment).experiment_id]
    done = {run.job.name for run in finished}
    failed = {
        run.info.run_name: FailedRun(run.info.run_id, run.info.run_name, run.data.tags["error"])
        for run in search_runs(store, ids, "attributes.status = 'FAILED'")
        if "error" in run.data.tags
    }
    return [each for name, each in failed.items() if name not in done]


def finished_runs(store: Store, experiment: str, *, every_setup: bool = False) -> list[StoredRun]:
    """fslab's runs in an experiment, oldest first.

    Of a study's runs, these are the latest set-up's that was run with the params.yaml here. If
    none was, they are the latest for each params.yaml, as those of several DVC experiments are.
    """
    if (found := store.client.get_experiment_by_name(experiment)) is None:
        return []
    latest = {key: value for key, value in found.tags.items() if key.startswith(SETUP_TAG)}
    shown = {latest[own]} if (own := _setup_key()) in latest else set(latest.values())
    return [
        _stored(run)
        for run in search_runs(store, [found.experiment_id], "attributes.status = 'FINISHED'")
        if every_setup or run.data.tags.get(SETUP_TAG) in (None, *shown)
    ]


def as_frame(runs: Iterable[StoredRun]) -> pd.DataFrame:
    """A row for each run.

    The columns are ``run_id``; ``run``, the `StoredRun`; the config name in each group; each
    setting, typed, under its dotted key (``param.NAME`` for ``cost``, and where a metric has the
    name too); ``best.*``; each tag as ``tag.NAME``; and each metric. As always in pandas, a setting
    that only some runs have is NaN in the others.
    """
    rows = []
    for run in runs:
        run_id, job, metrics, tags, best = run
        settings = {
            f"param.{key}" if key == "cost" or key in metrics else key: value
            for key, value in (job.chosen | job.flat_settings() | best).items()
        }
        tagged = {f"tag.{name}": text for name, text in tags.items()}
        rows.append({"run_id": run_id, "run": run, **settings, **tagged, **metrics})
    return pd.DataFrame(rows)


def mark_setup(store: Store, experiment: str, setup: str) -> None:
    """Note the set-up with which a study is being run."""
    store.client.set_experiment_tag(store.experiment_id(experiment), _setup_key(), setup)


def search_runs(store: Store, experiment_ids: list[str] | None, condition: str) -> Iterator[Any]:
    """MLflow's records of fslab's runs, oldest first; by default those of all experiments."""
    if experiment_ids is None:
        experiment_ids = [each.experiment_id for each in _pages(store.client.search_experiments)]
    found = _pages(
        store.client.search_runs,
        experiment_ids=experiment_ids,
        filter_string=condition,
        order_by=["attributes.end_time ASC"],
    )
    return (run for run in list(found) if "fslab.version" in run.data.tags)


def _pages(search: Any, **query: Any) -> Iterator[Any]:
    page = search(**query)
    yield from page
    while page.token:
        page = search(**query, page_token=page.token)
        yield from page


def _setup_key() -> str:
    deciding = {key: value for key, value in flatten(params()) if key != "profile"}
    text = json.dumps(deciding, sort_keys=True, default=str)
    return f"{SETUP_TAG}.{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _stored(run: Any) -> StoredRun:
    data = run.data
    tags = {
        key.removeprefix("fslab."): text
        for key, text in data.tags.items()
        if key.startswith("fslab.") and not key.startswith(document.TAG)
    }
    if document.TAG not in data.tags and "cell" in tags:  # 0.1.0 added the study's own settings
        tags["cell"] = tags["cell"].partition(" log_model=false")[0]
    best = {key: text for key, text in data.params.items() if key.startswith("best.")}
    job = document.logged_job(data.tags, data.params)
    tags.setdefault("metric", job.settings["metric"])  # 0.1.0 had no "auto" to settle
    return StoredRun(run.info.run_id, job, data.metrics, tags, best)
