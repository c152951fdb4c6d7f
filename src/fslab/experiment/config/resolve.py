"""From a composed config to a job: settings for the task, and interpolations resolved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from omegaconf import MissingMandatoryValue, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fslab.errors import InputError, require, require_count
from fslab.experiment.config.job import GROUPS, VERBATIM, Job, escaped
from fslab.experiment.config.overrides import EXPERIMENT_NAME, key_of, section_of

#: Any node of a config may hold, under one of these keys, settings for that task alone.
_TASKS = ("classification", "regression")
#: Keys of params.yaml that are for studies.
_NOT_FOR_JOBS = ("profile", "grid")
#: The learner's config when the user names none, and the learner that it is for each task.
_DEFAULT, _DEFAULT_LEARNERS = "_default", {"classification": "nb", "regression": "linear"}


def resolve(config: Mapping[str, Any], chosen: Mapping[str, str], overrides: Sequence[str]) -> Job:
    """Make a job of a composed, unresolved config. Its table will decide on the task."""
    for_classes, for_numbers = (_resolve(config, chosen, overrides, task) for task in _TASKS)
    return replace(for_classes, regression=for_numbers)


def _resolve(
    composed: Mapping[str, Any], chosen: Mapping[str, str], overrides: Sequence[str], task: str
) -> Job:
    names = {group: chosen[group] for group in GROUPS}
    config: dict[str, Any] = {group: {} for group in GROUPS} | {
        key: value for key, value in composed.items() if key not in _NOT_FOR_JOBS
    }
    if names["learner"] == _DEFAULT:
        learners = dict(config["learner"])
        numeric = learners.pop("numeric", {})
        adjusted = any(section_of(each) == "learner" for each in overrides)
        names["learner"] = _DEFAULT_LEARNERS["classification" if adjusted else task]
        config["learner"] = numeric if names["learner"] == "linear" else learners
    config = _for_task(config, task, {key_of(each) for each in overrides})
    config["experiment"] = config.pop(EXPERIMENT_NAME, config["experiment"])
    # A selector's cost and positive class are references to the job's.
    sections = (config, VERBATIM), (config["dataset"], VERBATIM)
    for section, keys in (*sections, (config["selector"], VERBATIM - {"cost", "positive"})):
        section.update({key: escaped(section[key]) for key in keys & section.keys()})
    if config["least_cost"]:
        require(config["cost"], "least_cost needs a cost matrix: set cost.")
        wrapped = {"learner": config["learner"], "cost": "${cost}"}
        config["learner"] = {"_target_": "fslab.learners.MinimumCost", **wrapped}
    try:
        settings: Any = OmegaConf.to_container(
            OmegaConf.create(config), resolve=True, throw_on_missing=True
        )
    except MissingMandatoryValue as error:
        group = section_of(str(error.full_key))
        owner = f"{group}={names[group]}" if group in names else "The job"
        raise InputError(f"{owner} needs {error.full_key}=...") from None
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None
    require_count("seed", settings["seed"], 0)
    require(isinstance(settings["n_jobs"], int), "n_jobs must be a whole number.")
    require(
        not isinstance(settings["experiment"], dict),
        "A file in conf/experiment/ must begin with the line `# @package _global_`.",
    )
    settings["experiment"] = str(settings["experiment"] or "Default")
    if names["selector"] == "none":
        names["search"], settings["search"] = "none", {}
    return Job(settings, names, tuple(overrides))


def _for_task(node: Any, task: str, fixed: Collection[str], path: str = "") -> Any:
    """A copy in which each node has the task's settings. The user's overrides are ``fixed``."""
    if isinstance(node, list):
        return [_for_task(each, task, fixed, f"{path}{at}.") for at, each in enumerate(node)]
    if not isinstance(node, dict):
        return node
    common = {key: value for key, value in node.items() if key not in _TASKS}
    return {
        key: value if key in VERBATIM else _for_task(value, task, fixed, f"{path}{key}.")
        for key, value in _merged(common, node.get(task) or {}, fixed, path).items()
    }


def _merged(base: dict, over: dict, fixed: Collection[str], path: str) -> dict:
    merged = dict(base)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merged(base[key], value, fixed, f"{path}{key}.")
        elif key not in base or f"{path}{key}" not in fixed:
            merged[key] = value
    return merged
