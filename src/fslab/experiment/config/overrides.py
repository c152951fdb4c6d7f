"""The user's ``KEY=VALUE`` words, in Hydra's grammar."""

import re
from collections.abc import Iterable
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from fslab.errors import InputError
from fslab.paths import builtin_names

#: Stands in for the key ``experiment`` where Hydra would take that for a config group.
EXPERIMENT_NAME = "experiment_name"

#: Keys whose value is one piece of the user's text, which need not follow Hydra's grammar.
_TEXT_KEYS = tuple(f"dataset.{key}" for key in ("path", "test", "target", "group", "time", "sheet"))
#: Text that Hydra reads as text without quotes.
_PLAIN = re.compile(r"(?!(null|true|false|inf|nan)$)[a-z_/][\w./-]*", re.ASCII | re.IGNORECASE)


def key_of(override: str) -> str:
    """The dotted key that an override sets."""
    return override.partition("=")[0].lstrip("+~").rpartition("@")[2]


def section_of(override: str) -> str:
    """The top-level key that an override changes."""
    return key_of(override).partition(".")[0]


def last_of_each(overrides: Iterable[str]) -> list[str]:
    """The overrides without those that a later one replaces."""
    return list({key_of(each): each for each in overrides}.values())


def quoted(text: str) -> str:
    """Text as a value in an override, whatever characters it has."""
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def as_value(value: object) -> str:
    """A number, text or list as a value in an override, with quotes only where it needs them."""
    if isinstance(value, list):
        return f"[{','.join(map(as_value, value))}]"
    return quoted(value) if isinstance(value, str) and not _PLAIN.fullmatch(value) else str(value)


def table_overrides(table: str, target: str | None) -> list[str]:
    """The overrides for a built-in table's name or a file's path."""
    own = ["dataset=file", f"dataset.path={as_value(table)}"]
    words = [f"dataset={table}"] if table in builtin_names() else own
    return words if target is None else [*words, f"dataset.target={as_value(target)}"]


def for_hydra(overrides: Iterable[str], folders: Iterable[Path] = ()) -> list[str]:
    """The overrides as Hydra needs them, given the folders in which it looks for configs."""
    parser, result = OverridesParser.create(), []
    presets = [each / "experiment" for each in folders if (each / "experiment").is_dir()]
    for override in overrides:
        key, _, value = override.partition("=")
        try:
            parsed = parser.parse_override(override)
        except HydraException:
            if key not in _TEXT_KEYS:
                hint = "Write KEY=VALUE, with quotes around text that has special characters."
                raise InputError(f"Cannot understand the setting {key!r}. {hint}") from None
            parsed = parser.parse_override(override := f"{key}={quoted(value)}")
        result += _experiment(parsed, presets) if key == "experiment" and presets else [override]
    return result


def _experiment(override: Override, presets: list[Path]) -> list[str]:
    """``experiment=NAME`` names the MLflow experiment, and applies a preset of that name."""
    value = str(override.input_line).partition("=")[2]
    names = list(override.sweep_string_iterator()) if override.is_sweep_override() else [value]
    if any((folder / f"{name}.yaml").is_file() for folder in presets for name in names):
        return [
            f"+experiment={value}",
            f"++{EXPERIMENT_NAME}=${{hydra:runtime.choices.experiment}}",
        ]
    return [f"++{EXPERIMENT_NAME}={value}"]
