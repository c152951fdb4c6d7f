"""Where the package keeps its files. Quick commands use this, so it imports nothing slow."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
BUILTIN = PACKAGE / "data" / "builtin"

_SUFFIX = ".arff.gz"


def builtin_names() -> list[str]:
    """The names of the tables that ship with the package."""
    return sorted(path.name.removesuffix(_SUFFIX) for path in BUILTIN.glob(f"*{_SUFFIX}"))


def builtin_path(name: str, folder: Path = BUILTIN) -> Path:
    """A built-in table's file, in the package or in a folder of copies."""
    return folder / f"{name}{_SUFFIX}"


def cache_folder(part: str) -> Path:
    """A part of the user's cache, which ``FSLAB_CACHE`` moves."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("FSLAB_CACHE") or user_cache_path("fslab")) / part
