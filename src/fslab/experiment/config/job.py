"""A job: the resolved settings of one run, as plain data."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import yaml
from omegaconf import MissingMandatoryValue, OmegaConf

from fslab.errors import InputError, redact, require, require_count

GROUPS = ("dataset", "selector", "search", "learner", "tuning")

#: Settings that say how a run is carried out and filed, and cannot change its result.
_CLERICAL = ("n_jobs", "experiment", "register")
#: Keys of params.yaml that are for studies.
_NOT_FOR_JOBS = ("profile", "grid")
#: Settings that hold names from the user's table. A name like ${oc.env:HOME} is only a name.
_VERBATIM = {
    *("target", "drop", "types", "group", "time", "sheet", "missing"),
    *("start", "keep", "feature_groups", "cost", "positive"),
}


@dataclass(frozen=True)
class Job:
    """What to run.

    Attributes
    ----------
    settings : dict
        The config, with every interpolation resolved.
    chosen : dict
        The config name in each group, such as ``{"selector": "cfs"}``.
    overrides : tuple of str
        What the user wrote.
    """

    settings: dict[str, Any]
    chosen: dict[str, str]
    overrides: tuple[str, ...]

    @classmethod
    def resolve(
        cls, config: dict[str, Any], chosen: Mapping[str, str], overrides: Sequence[str]
    ) -> "Job":
        """Make a job of a composed, unresolved config."""
        config = {key: deepcopy(each) for key, each in config.items() if key not in _NOT_FOR_JOBS}
        config = {group: {} for group in GROUPS} | config
        for section in (config, config["dataset"], config["selector"]):
            section.update({key: _escaped(section[key]) for key in _VERBATIM & section.keys()})
        if config["least_cost"]:
            require(config["cost"], "least_cost needs a cost matrix: set cost.")
            wrapped = {"learner": config["learner"], "cost": "${cost}"}
            config["learner"] = {"_target_": "fslab.learners.MinimumCost", **wrapped}
        try:
            settings: Any = OmegaConf.to_container(
                OmegaConf.create(config), resolve=True, throw_on_missing=True
            )
        except MissingMandatoryValue as error:
            raise InputError(f"dataset={chosen['dataset']} needs {error.full_key}=...") from None
        require_count("seed", settings["seed"], 0)
        require(isinstance(settings["n_jobs"], int), "n_jobs must be a whole number.")
        names = {group: chosen[group] for group in GROUPS}
        if names["selector"] == "none":
            names["search"], settings["search"] = "none", {}
        return cls(settings, names, tuple(overrides))

    @staticmethod
    def section(override: str) -> str:
        """The top-level key that an override changes."""
        return key_of(override).partition(".")[0]

    @property
    def misfit(self) -> str | None:
        """Why the selector and the search make no sense together, if they do not."""
        selector, search = self.chosen["selector"], self.chosen["search"]
        if self._searches:
            return f"{selector} scores subsets, so it needs a search" if search == "none" else None
        if search not in ("ranker", "none"):
            return f"{selector} does not score subsets, so search={search} has nothing to ask it"
        return None

    @property
    def _searches(self) -> bool:
        return any(key.endswith("search._target_") for key, _ in flatten(self.settings["selector"]))

    @property
    def source(self) -> str:
        """The dataset's config name, or the name of its file."""
        name = self.chosen["dataset"]
        if name != "file":
            return name
        return (
            PurePath(redact(str(self.settings["dataset"]["path"]))).name.partition(".")[0] or name
        )

    @property
    def table(self) -> str:
        """The dataset, and whatever was changed in reading it."""
        return self._label(self.source, ("dataset",), ignoring=("dataset.path", "dataset.sha256"))

    @property
    def method(self) -> str:
        """The selector, its search, and whatever was changed in them."""
        name = self.chosen["selector"] + (f"+{self.chosen['search']}" if self._searches else "")
        return self._label(name + " tuned" * self.tuned, ("selector", "search", "tuning"))

    @property
    def learner(self) -> str:
        name = self.chosen["learner"] + " least_cost" * bool(self.settings["least_cost"])
        return self._label(name, ("learner",))

    @property
    def tuned(self) -> bool:
        """Whether tuning is asked for, and there is something to tune."""
        return bool(self.settings["tuning"] and self.space)

    @property
    def keeps_model(self) -> bool:
        return bool(self.settings["log_model"] or self.settings["register"])

    @property
    def space(self) -> dict[str, Any]:
        """What the selector's and the search's files offer for tuning."""
        selector = self.settings["selector"]
        of_search = (selector.get("search") or {}).get("space") or {}
        space = (selector.get("space") or {}) | {f"search__{k}": v for k, v in of_search.items()}
        return {name: domain for name, domain in space.items() if domain is not None}

    @property
    def name(self) -> str:
        """Such as ``vote/cfs/nb``."""
        name = "/".join([self.source, self.chosen["selector"], self.chosen["learner"]])
        return name + " (optimistic)" * (self.settings["protocol"] == "paper")

    def _label(self, name: str, sections: Sequence[str], ignoring: Sequence[str] = ()) -> str:
        changes = {
            key.lstrip("+").rpartition(".")[2]: value
            for key, _, value in (each.partition("=") for each in self.overrides)
            if self.section(key) in sections and key not in (*GROUPS, *ignoring)
        }
        return redact(" ".join([name, *(f"{key}={value}" for key, value in changes.items())]))

    def digest(self, *keys: str) -> str:
        """A digest of some settings; by default of all that can change the result."""
        keys = keys or tuple(key for key in self.settings if key not in _CLERICAL)
        part = {key: self.settings[key] for key in keys}
        if "dataset" in part:  # where a table lies does not matter: its content is hashed apart
            part["dataset"] = part["dataset"] | {"path": None}
        return hashlib.sha256(json.dumps(part, default=str).encode()).hexdigest()

    def to_yaml(self) -> str:
        """The settings as a config in which text stays text."""
        return redact(yaml.safe_dump(_escaped(self.settings), sort_keys=False, allow_unicode=True))


def key_of(override: str) -> str:
    """The dotted key that an override sets."""
    return override.partition("=")[0].lstrip("+~").rpartition("@")[2]


def last_of_each(overrides: Iterable[str]) -> list[str]:
    """The overrides without those that a later one replaces."""
    return list({key_of(each): each for each in overrides}.values())


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values. Names from the user's table never become keys."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and key not in (*_VERBATIM, "space", "class_weight"):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(r"\\?\$\{", r"\\${", value)
    if isinstance(value, dict):
        return {key: _escaped(each) for key, each in value.items()}
    return [_escaped(each) for each in value] if isinstance(value, list) else value
