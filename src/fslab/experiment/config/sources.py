"""Where settings come from: the package's configs, and the user's ./conf and ./params.yaml."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf

from fslab.errors import InputError, explain, require
from fslab.experiment.config.job import GROUPS
from fslab.paths import PACKAGE, builtin_names

#: A wheel has the configs inside the package; a checkout has them at its root.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
PARAMS = Path("params.yaml")


def folders() -> list[Path]:
    """The package's configs, and the user's own in ./conf."""
    own = Path("conf").resolve()
    return [CONF, own] if own.is_dir() and own != CONF.resolve() else [CONF]


def files(group: str) -> dict[str, Path]:
    """A config group's files, by name. The user's own come before the package's."""
    found = (path for folder in folders() for path in (folder / group).glob("[!_]*.yaml"))
    return dict(sorted({path.stem: path for path in found}.items()))


def choices(group: str) -> list[str]:
    return [*files(group), *(builtin_names() if group == "dataset" else ())]


def read_yaml(path: Path) -> dict[str, Any]:
    """A file of settings, with its interpolations unresolved."""
    try:
        content: Any = OmegaConf.to_container(OmegaConf.load(path))
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read {path}. {explain(error)}") from None
    require(isinstance(content, dict), f"{path} must hold keys and their values.")
    return content


def params() -> dict[str, Any]:
    """The package's params.yaml, in which each key of the user's replaces its namesake."""
    return read_yaml(CONF.parent / PARAMS) | (read_yaml(PARAMS) if PARAMS.is_file() else {})


def register_sources() -> None:
    """Tell Hydra of the built-in tables, and of the working directory's own settings."""
    _register_package()
    ConfigStore.instance().store("_params", _project_config(), "project", package="_global_")


class _OwnConfigs(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in folders()[1:]:
            search_path.append("fslab", f"file://{folder}")


@cache
def _register_package() -> None:
    Plugins.instance().register(_OwnConfigs)
    for name in builtin_names():
        node = {"defaults": ["file", "_self_"], "path": name}
        ConfigStore.instance().store(name, node, group="dataset")


def _project_config() -> dict[str, Any]:
    """``params`` as a config. Keys that are not fslab's belong to other stages of the pipeline."""
    found, chosen = params(), []
    known = {"seed", "cv", *read_yaml(CONF / "config.yaml")} - {"defaults", "hydra"}
    # This config comes last, so repeating the package's values would undo those of a preset.
    known -= {key for key, value in read_yaml(CONF.parent / PARAMS).items() if found[key] == value}
    for group in (each for each in GROUPS if each in found):
        if found[group] in choices(group):
            chosen.append({f"override /{group}": found[group]})
        else:
            message = f"{PARAMS}: `{group}` is ignored, as it is not a name from `fslab list`."
            logging.getLogger("fslab").warning(message)
    return {"defaults": ["_self_", *chosen]} | {key: found[key] for key in found if key in known}


def description(path: Path) -> str:
    """The comment on a config file's first line."""
    first = path.read_text(encoding="utf-8").partition("\n")[0]
    return first[1:].strip() if first.startswith("#") else ""
