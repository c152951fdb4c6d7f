"""From a job's settings to its dataset, selector and learner."""

from typing import Any
from urllib.parse import quote

import hydra
from hydra.errors import InstantiationException
from sklearn.base import BaseEstimator

from fslab.data.dataset import Dataset
from fslab.errors import InputError
from fslab.experiment.config.job import Job, map_text
from fslab.learners.boosters import CATBOOST, LIGHTGBM, XGBOOST
from fslab.selection import as_selector
from fslab.selection.base import Reducer


def build_dataset(job: Job) -> Dataset:
    return _build(job.settings["dataset"])


def build_learner(job: Job) -> Any:
    """None stands for the learner that the selector chooses."""
    learner = _build(job.settings["learner"])
    return None if learner is None else _seeded(learner, job)


def build_selector(job: Job) -> Reducer:
    if not job.tuned:
        return _seeded(as_selector(_build(job.settings["selector"])), job)
    tuner = _build(job.settings["tuning"])
    selector = as_selector(tuner.selector)
    prefix = "" if selector is tuner.selector else "estimator__"
    space = {prefix + name: domain for name, domain in job.space.items()}
    return _seeded(tuner.set_params(selector=selector, space=space), job)


def _build(settings: dict[str, Any]) -> Any:
    """Hydra's ``instantiate``, with plain lists and dicts by default, and errors in one line."""
    try:
        return hydra.utils.instantiate({"_convert_": "all"} | map_text(_literal, _bare(settings)))
    except InstantiationException as error:
        cause = error.__cause__ or error
        if getattr(cause.__cause__, "name", None) in (LIGHTGBM, XGBOOST, CATBOOST):
            fix = "In fslab's folder, run: pip install '.[boosters]'"
            raise InputError(f"{cause.__cause__}. {fix}") from error
        if isinstance(cause, ImportError | TypeError):  # a wrong _target_, or a wrong setting
            raise InputError(" ".join(str(cause).split())) from error
        raise cause from cause.__cause__


def _bare(node: Any) -> Any:
    """The settings without each estimator's ``space``, which is for tuning."""
    if not isinstance(node, dict) or "_target_" not in node:
        return node
    return {key: _bare(value) for key, value in node.items() if key != "space"}


def _literal(text: str) -> Any:
    """Resolved text that looks unresolved goes in as a call, whose result Hydra leaves alone."""
    if "${" not in text and text != "???":
        return text
    return {"_target_": "urllib.parse.unquote", "_args_": [quote(text)]}


def _seeded(estimator: BaseEstimator, job: Job) -> Any:
    """Give the job's seed to every part that has none, such as a user's own classifier."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, job.settings["seed"]))
