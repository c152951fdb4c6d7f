"""Where the configs are, and how Hydra composes them. This module imports nothing slow."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf

from fslab.errors import InputError, require, unknown
from fslab.experiment.config.job import GROUPS, Job
from fslab.paths import PACKAGE, builtin_names

#: A wheel has the configs inside the package; a checkout has them at its root.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"

#: Keys whose value is one piece of the user's text, which need not follow Hydra's grammar.
_TEXT_KEYS = tuple(f"dataset.{key}" for key in ("path", "test", "target", "group", "time", "sheet"))


def folders() -> list[Path]:
    """The package's configs, and the user's own in ./conf."""
    own = Path("conf").resolve()
    return [CONF, own] if own.is_dir() and own != CONF.resolve() else [CONF]


def files(group: str) -> dict[str, Path]:
    """A config group's files, by name. The user's own come before the package's."""
    found = (path for folder in folders() for path in (folder / group).glob("[!_]*.yaml"))
    return dict(sorted({path.stem: path for path in found}.items()))


@cache
def _builtin() -> list[str]:
    """The built-in tables' names. Calling this makes each a choice of the group ``dataset``."""
    for name in (names := builtin_names()):
        node = {"defaults": ["file", "_self_"], "path": name}
        ConfigStore.instance().store(name, node, group="dataset")
    return names


def choices(group: str) -> list[str]:
    return [*files(group), *(builtin_names() if group == "dataset" else ())]


def quoted(text: str) -> str:
    """Text as a value in an override, whatever characters it has."""
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def checked(overrides: Iterable[str]) -> list[str]:
    """The overrides as Hydra needs them, once it is sure that they parse and name real configs."""
    parser, result = OverridesParser.create(), []
    _builtin()
    for override in overrides:
        key, _, value = override.partition("=")
        try:
            parsed = parser.parse_override(override)
        except HydraException:
            if key not in _TEXT_KEYS:
                hint = "Write KEY=VALUE, with quotes around text that has special characters."
                raise InputError(f"Cannot understand the setting {key!r}. {hint}") from None
            parsed = parser.parse_override(override := f"{key}={quoted(value)}")
        if key in GROUPS and not isinstance(parsed.value(), Glob):
            for name in parsed.sweep_string_iterator() if parsed.is_sweep_override() else [value]:
                if name.strip("'\"") not in choices(key):
                    raise unknown(key, name, choices(key))
                _require_unshadowed(f"{key}/{name}.yaml")
        result.append(override)
    return result


def _require_unshadowed(file: str) -> None:
    """Hydra would silently take the package's file instead of the user's."""
    versions = {(folder / file).read_bytes() for folder in folders() if (folder / file).exists()}
    require(len(versions) < 2, f"conf/{file} has the name of one of fslab's own. Rename it.")


def swept(overrides: Sequence[str]) -> list[tuple[str, ...]]:
    """The overrides of each job of a sweep, in Hydra's order."""
    axes = []
    for parsed, text in zip(
        OverridesParser.create().parse_overrides(list(overrides)), overrides, strict=True
    ):
        key, value = text.partition("=")[0], parsed.value()
        if isinstance(value, Glob):
            axes.append([f"{key}={name}" for name in value.filter(choices(key))])
        elif parsed.is_sweep_override():
            axes.append([f"{key}={each}" for each in parsed.sweep_string_iterator()])
        else:
            axes.append([text])
    return list(product(*axes))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn Hydra's pages of error into a line."""
    try:
        yield
    except HydraException as error:
        text = str(error).split("\n\nConfig search path")[0]
        if text.startswith("Ambiguous value"):
            text = f"{text.splitlines()[0]}\nAdd -m to sweep over several values."
        raise InputError(
            ". ".join(each.strip(" .") for each in text.splitlines() if each.strip())
        ) from error


def search_path() -> list[str]:
    """The override that lets Hydra find the user's own configs."""
    return [f"hydra.searchpath=[{quoted(f'file://{folder}')}]" for folder in folders()[1:]]


def params() -> Any:
    """The contents of params.yaml."""
    return OmegaConf.load(CONF.parent / "params.yaml")


def compose(overrides: Sequence[str]) -> Job:
    """The job that ``fslab run`` makes of these overrides."""
    return Job.resolve(*_ask_hydra(overrides), overrides)


def compose_sweep(overrides: Sequence[str]) -> list[Job]:
    """The jobs that ``fslab run -m`` makes of these overrides."""
    return list(map(Composer(), swept(overrides)))


def _ask_hydra(overrides: Sequence[str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The unresolved config, and the name that was chosen in each group."""
    arguments = checked(overrides) + search_path()
    with plain_errors(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        composed = hydra.compose("config", arguments, return_hydra_config=True)
    config: Any = OmegaConf.to_container(composed)
    return config, config.pop("hydra")["runtime"]["choices"]


class Composer:
    """Composes many jobs quickly, by asking Hydra once for each dataset, method and learner."""

    _PARTS = (("dataset",), ("selector", "search", "tuning"), ("learner",))

    def __init__(self) -> None:
        self._composed: dict[tuple[str, ...], tuple[dict[str, Any], dict[str, str]]] = {}

    def __call__(self, overrides: Sequence[str]) -> Job:
        rest = [each for each in overrides if Job.section(each) not in GROUPS]
        plain, _ = self._ask([])
        config, chosen = map(dict, self._ask(rest))
        separable = all(config.get(group) == plain.get(group) for group in GROUPS)
        for part in self._PARTS:
            own, own_chosen = self._part([each for each in overrides if Job.section(each) in part])
            separable &= all(own.get(key) == plain.get(key) for key in {*own, *plain} - set(part))
            config |= {group: own.get(group, {}) for group in part}
            chosen |= {group: own_chosen[group] for group in part}
        if not separable:  # a user's config reaches beyond its own group
            config, chosen = self._ask(list(overrides))
        return Job.resolve(config, chosen, overrides)

    def _part(self, overrides: list[str]) -> Any:
        """Built-in tables differ only in their path, so the default one stands for them all."""
        name = overrides[0].removeprefix("dataset=") if len(overrides) == 1 else ""
        config, chosen = self._ask([])
        if not {name, chosen["dataset"]} <= set(_builtin()) - set(files("dataset")):
            return self._ask(overrides)
        return config | {"dataset": config["dataset"] | {"path": name}}, chosen | {"dataset": name}

    def _ask(self, overrides: list[str]) -> Any:
        if (key := tuple(overrides)) not in self._composed:
            self._composed[key] = _ask_hydra(overrides)
        return self._composed[key]
