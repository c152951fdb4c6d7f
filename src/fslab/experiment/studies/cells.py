"""A study's file, and the cells that it stands for."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from fslab.errors import require, unknown
from fslab.experiment.config import sources

PROFILES = ("default", "full")
PUBLISHED = Path(__file__).with_name("published.csv")

_KEYS = ("about", "citation", "paper", "grids", "set", "rules")
_RULE_KEYS = ("when", "set", "profile", "note")


@dataclass(frozen=True)
class Cell:
    """One run of a study."""

    key: str  #: its place in the grid
    overrides: tuple[str, ...]
    profile: str
    notes: tuple[str, ...]


class Study:
    """The file conf/study/NAME.yaml, whose format docs/studies.md describes."""

    def __init__(self, name: str) -> None:
        if name not in (files := sources.files("study")):
            raise unknown("study", name, files)
        own = sources.read_yaml(files[name])
        _require_known(own, _KEYS)
        context = OmegaConf.create(sources.params() | own)  # for interpolations such as ${grid}
        merged: Any = {key: _resolved(context, key) for key in own}
        self.name, self.paper = name, merged.get("paper")
        self.about = str(merged.get("about") or sources.description(files[name]))
        self.citation = str(merged.get("citation") or "")
        self._grids, self._set, self._rules = (merged.get(key, []) for key in _KEYS[3:])
        require(self.paper or self._grids, f"The study {name} has no grids.")
        for rule in self._rules:
            _require_known(rule, _RULE_KEYS)

    def cells(self, profile: str) -> list[Cell]:
        """The different cells of a profile, in order."""
        if profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        cells = [self._cell(axes) for grid in self._grids for axes in _combinations(grid)]
        cells += [cell for _, both in self.published() for cell in both.values()]
        return list(dict.fromkeys(each for each in cells if each.profile in ("default", profile)))

    def published(self) -> Iterator[tuple[dict[str, str], dict[str, Cell]]]:
        """Each figure of the paper whose data is known, with its cell under each protocol."""
        with PUBLISHED.open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["paper"] == self.paper]
        for row in (each for each in rows if each["dataset"]):
            axes = {name: [row[name]] for name in ("dataset", "selector", "learner")}
            axes["selector"] += [
                f"selector.{key}={row[key]}" for key in ("k", "margin") if row[key]
            ]
            if row["search"]:
                axes["search"] = ["ranker" if row["search"] == "margin" else row["search"]]
            yield (
                row,
                {each: self._cell(axes | {"protocol": [each]}) for each in ("paper", "nested")},
            )

    def _cell(self, axes: Mapping[str, list[str]]) -> Cell:
        """Each axis has a value, and then any overrides that come with it."""
        overrides = [
            each for key, (value, *more) in axes.items() for each in (f"{key}={value}", *more)
        ]
        rules = [rule for rule in self._rules if _applies(rule.get("when", {}), axes)]
        return Cell(
            " ".join(overrides),
            (*overrides, *self._set, *(each for rule in rules for each in rule.get("set", []))),
            "full" if any(rule.get("profile") == "full" for rule in rules) else "default",
            tuple(rule["note"] for rule in rules if "note" in rule),
        )


def _resolved(context: DictConfig, key: str) -> Any:
    value = context[key]
    return OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value


def _require_known(node: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for key in node.keys() - set(known):
        raise unknown("study key", key, known)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _combinations(grid: Mapping[str, Any]) -> Iterator[dict[str, list[str]]]:
    def words(entry: Any) -> list[str]:
        return list(map(str, entry)) if isinstance(entry, list) else str(entry).split()

    for entries in product(*map(_listed, grid.values())):
        yield dict(zip(grid, map(words, entries), strict=True))


def _applies(when: Mapping[str, Any], axes: Mapping[str, list[str]]) -> bool:
    return all(key in axes and axes[key][0] in map(str, _listed(when[key])) for key in when)
