"""From overrides to a job, by Hydra. This module imports nothing slow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf

from fslab.errors import InputError, require, unknown
from fslab.experiment.config.job import GROUPS, Job
from fslab.experiment.config.overrides import for_hydra, section_of
from fslab.experiment.config.resolve import resolve
from fslab.experiment.config.sources import CONF, files, folders, register_sources
from fslab.paths import builtin_names

#: A composed config, unresolved, and the name that was chosen in each group.
Composed = tuple[dict[str, Any], dict[str, str]]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn Hydra's pages of error into a line."""
    try:
        yield
    except HydraException as error:
        if isinstance(error, MissingConfigException) and error.options:
            group, _, name = str(error.missing_cfg_file).rpartition("/")
            raise unknown(group, name, [e for e in error.options if e[0] != "_"]) from error
        text = str(error).split("\n\nConfig search path")[0] or str(error.__cause__)
        if text.startswith("Ambiguous value"):
            text = f"{text.splitlines()[0]}\nAdd -m to sweep over several values."
        raise InputError(
            ". ".join(each.strip(" .") for each in text.splitlines() if each.strip())
        ) from error


def current_job(config: DictConfig) -> Job:
    """The job that Hydra is running."""
    overrides = OmegaConf.to_container(HydraConfig.get().overrides.task)
    return resolve(*_unpacked(config), overrides)  # type: ignore[arg-type]


def compose(overrides: Sequence[str]) -> Job:
    """The job that ``fslab run`` makes of these overrides."""
    return resolve(*_ask_hydra(overrides), overrides)


def _ask_hydra(overrides: Sequence[str]) -> Composed:
    register_sources()
    with plain_errors(), hydra.initialize_config_dir(str(CONF), "fslab", version_base="1.3"):
        config = hydra.compose("config", for_hydra(overrides, folders()), return_hydra_config=True)
    HydraConfig.instance().set_config(config)  # for ${hydra:...}
    return _unpacked(config)


def _unpacked(config: DictConfig) -> Composed:
    runtime = HydraConfig.get().runtime
    roots = [Path(each.path) for each in runtime.config_sources if each.schema == "file"]
    for group in GROUPS:  # of two files with one name, Hydra would silently take the package's
        file = f"{group}/{runtime.choices.get(group)}.yaml"
        versions = {(root / file).read_bytes() for root in roots if (root / file).is_file()}
        require(len(versions) < 2, f"conf/{file} has the name of one of fslab's own. Rename it.")
    plain: Any = OmegaConf.to_container(config)
    plain.pop("hydra", None)
    return plain, dict(runtime.choices)


class Composer:
    """Composes a study's cells, by asking Hydra once for each dataset, method and learner."""

    _PARTS = (("dataset",), ("selector", "search", "tuning"), ("learner",))

    def __init__(self) -> None:
        self._composed: dict[tuple[str, ...], Composed] = {}
        self._builtin = set(builtin_names()) - set(files("dataset"))

    def __call__(self, overrides: Sequence[str]) -> Job:
        rest = [each for each in overrides if section_of(each) not in GROUPS]
        plain, _ = self._ask([])
        config, chosen = map(dict, self._ask(rest))
        separable = all(config.get(group) == plain.get(group) for group in GROUPS)
        for part in self._PARTS:
            own, own_chosen = self._part([each for each in overrides if section_of(each) in part])
            separable &= all(own.get(key) == plain.get(key) for key in {*own, *plain} - set(part))
            config |= {group: own.get(group, {}) for group in part}
            chosen |= {group: own_chosen[group] for group in part}
        if not separable or "${hydra:" in repr(config):  # a config reaches beyond its own group
            return compose(overrides)
        return resolve(config, chosen, overrides)

    def _part(self, overrides: list[str]) -> Composed:
        """Built-in tables differ only in their path, so the default one stands for them all."""
        name = overrides[0].removeprefix("dataset=") if len(overrides) == 1 else ""
        config, chosen = self._ask([])
        if not {name, chosen["dataset"]} <= self._builtin:
            return self._ask(overrides)
        return config | {"dataset": config["dataset"] | {"path": name}}, chosen | {"dataset": name}

    def _ask(self, overrides: list[str]) -> Composed:
        if (key := tuple(overrides)) not in self._composed:
            self._composed[key] = _ask_hydra(overrides)
        return self._composed[key]
