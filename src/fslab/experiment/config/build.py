"""From a job's settings to its dataset, selector and learner."""

import inspect
from pkgutil import resolve_name
from typing import Any

from sklearn.base import BaseEstimator

from fslab.data.dataset import Dataset
from fslab.errors import InputError, require, unknown
from fslab.experiment.config.job import Job
from fslab.selection.base import Reducer


def instantiate(node: Any) -> Any:
    """Call each ``_target_`` with the settings beside it, from the inside out.

    Hydra's own function would resolve the user's text again, and is a hundred times slower.
    """
    if isinstance(node, list):
        return [instantiate(each) for each in node]
    if not isinstance(node, dict) or "_target_" not in node:
        return node
    try:
        target = resolve_name(node["_target_"])
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {node['_target_']}: {error}") from None
    settings = {k: instantiate(v) for k, v in node.items() if k not in ("_target_", "space")}
    known = inspect.signature(target).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in known.values()):
        for name in settings.keys() - known.keys():
            raise unknown(f"{target.__name__} setting", name, known)
    return target(**settings)


def build_dataset(job: Job) -> Dataset:
    return instantiate(job.settings["dataset"])


def build_learner(job: Job) -> Any:
    return _seeded(instantiate(job.settings["learner"]), job)


def build_selector(job: Job) -> Reducer:
    selector = instantiate(job.settings["tuning" if job.tuned else "selector"])
    require(isinstance(selector, Reducer), f"{selector!r} is not one of fslab's selectors.")
    return _seeded(selector.set_params(space=job.space) if job.tuned else selector, job)


def _seeded(estimator: BaseEstimator, job: Job) -> Any:
    """Give the job's seed to every part that has none, such as a user's own classifier."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, job.settings["seed"]))
