"""A job: the resolved settings of one run, as plain data."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

import yaml

from fslab.errors import redact
from fslab.experiment.config.overrides import section_of
from fslab.paths import builtin_names, builtin_path

GROUPS = ("dataset", "selector", "search", "learner", "tuning")

#: Settings that say how a run is carried out and filed, and cannot change its result.
_ADMINISTRATIVE = ("n_jobs", "experiment", "register", "log_pictures")
#: Settings that hold names from the user's table. A name like ${oc.env:HOME} is only a name.
VERBATIM = {
    *("target", "drop", "types", "group", "time", "sheet", "missing"),
    *("start", "keep", "feature_groups", "cost", "positive"),
}
#: Overrides that a run's name does without: it has them in another form, or they say nothing.
_UNNAMED = {
    *(*_ADMINISTRATIVE, "log_model", "explain", "protocol", "dataset", "selector", "learner"),
    *("dataset.path", "dataset.sha256", "cv.folds=auto", "tuning=none"),
}
#: A file's type, and its compression.
_EXTENSIONS = re.compile(r"(\.[a-z]\w*)?(\.(gz|bz2|xz|zip|zst))?$", re.IGNORECASE)
_MAX_NAME = 200
_REPEATS = re.compile(r"selector\.(.*\.)?(search|learner)\.|.*_target_$")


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
    regression : Job or None
        The job for a numeric target, until the table has shown which of the two is needed.
    """

    settings: dict[str, Any]
    chosen: dict[str, str]
    overrides: tuple[str, ...]
    regression: Job | None = field(default=None, repr=False)

    def for_task(self, task: str) -> Job:
        """The job with the settings for "classification" or for "regression"."""
        if task == "regression" and self.regression:
            return self.regression
        return replace(self, regression=None)

    def updated(self, **settings: Any) -> Job:
        """The job with other values for some top-level settings."""
        regression = self.regression and self.regression.updated(**settings)
        return replace(self, settings=self.settings | settings, regression=regression)

    def reading_from(self, folder: Path | None) -> Job:
        """The job, with a built-in table read from a folder of copies if one is given."""
        if folder is None or self.chosen["dataset"] not in builtin_names():
            return self
        path = builtin_path(self.chosen["dataset"], folder)
        return self.updated(dataset=self.settings["dataset"] | {"path": str(path)})

    @property
    def misfit(self) -> str | None:
        """Why the selector makes no sense with the search or the learner, if it does not."""
        selector, search = self.chosen["selector"], self.chosen["search"]
        if self.chosen["learner"] == "auto" and (selector != "auto" or self.settings["least_cost"]):
            asking = "least_cost" if selector == "auto" else f"selector={selector}"
            return f"{asking} needs a learner by name: only selector=auto chooses its own"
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
        file = PurePath(redact(str(self.settings["dataset"]["path"]))).name
        return _EXTENSIONS.sub("", file, count=1) or name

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
        """Such as ``vote/ig/nb k=4``: the main choices, and whatever else the user set."""
        words = ["/".join([self.source, self.chosen["selector"], self.chosen["learner"]])]
        for each in self.overrides:
            key, equals, value = each.lstrip("+").partition("=")
            if not {key, each} & _UNNAMED and section_of(each) != "hydra":
                words.append(key.rpartition(".")[2] + equals + value)
        name = redact(" ".join(words))[:_MAX_NAME]
        return name + " (optimistic)" * (self.settings["protocol"] == "paper")

    def _label(self, name: str, sections: Sequence[str], ignoring: Sequence[str] = ()) -> str:
        changes = {
            key.lstrip("+").rpartition(".")[2]: value
            for key, _, value in (each.partition("=") for each in self.overrides)
            if section_of(key) in sections and key not in (*GROUPS, *ignoring)
        }
        return redact(" ".join([name, *(f"{key}={value}" for key, value in changes.items())]))

    def digest(self, *keys: str) -> str:
        """A digest of some settings; by default of all that can change the result."""
        keys = keys or tuple(key for key in self.settings if key not in _ADMINISTRATIVE)
        part = {key: self.settings[key] for key in keys}
        if "dataset" in part:  # where a table lies does not matter: its content is hashed apart
            part["dataset"] = part["dataset"] | {"path": None}
        return hashlib.sha256(json.dumps(part, default=str).encode()).hexdigest()

    def flat_settings(self) -> dict[str, Any]:
        """The settings by dotted key. What stands under two keys is given once."""
        tuning = self.settings["tuning"] | {"selector": {}, "learner": {}}
        flat = flatten(self.settings | {"tuning": tuning})
        return {key: value for key, value in flat if not _REPEATS.match(key)}

    def to_yaml(self) -> str:
        """The settings as a config in which text stays text."""
        return redact(yaml.safe_dump(escaped(self.settings), sort_keys=False, allow_unicode=True))


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values. Names from the user's table never become keys."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and key not in (*VERBATIM, "space", "class_weight"):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def map_text(change: Callable[[str], Any], node: Any) -> Any:
    """A copy of nested settings, with each text value changed."""
    if isinstance(node, dict):
        return {key: map_text(change, each) for key, each in node.items()}
    if isinstance(node, list):
        return [map_text(change, each) for each in node]
    return change(node) if isinstance(node, str) else node


def escaped(node: Any) -> Any:
    """The settings with nothing in them that OmegaConf would take for an interpolation."""
    return map_text(lambda text: re.sub(r"\\?\$\{", r"\\${", text), node)
