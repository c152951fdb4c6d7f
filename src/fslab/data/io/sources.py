"""Finding the file behind a built-in name, a path or a URL."""

import os
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from fslab.data.io.readers.remote import digest, download, is_url
from fslab.errors import InputError, public, require, unknown
from fslab.paths import BUILTIN, builtin_names, builtin_path


class Source(NamedTuple):
    path: Path
    name: str  #: safe to print and to log


def builtin_index() -> pd.DataFrame:
    """A row for each built-in table: its name, size, origin and family."""
    return pd.read_csv(BUILTIN / "index.tsv", sep="\t", keep_default_na=False)


def locate(source: str | os.PathLike, sha256: str | None = None) -> Source:
    """The local file for a source, downloaded if need be and checked against ``sha256``."""
    require(isinstance(source, str | os.PathLike), f"Give a file's path, not {source!r}.")
    name = str(source)
    if is_url(source):
        require(sha256, f"{public(name)} needs its checksum: give dataset.sha256.")
        return Source(download(name, str(sha256)), public(name))
    path = builtin_path(name) if source in builtin_names() else Path(os.path.expanduser(name))  # noqa: PTH111
    try:
        if not path.is_file():
            require(not path.exists(), f"{name} is not a regular file.")
            siblings = [Path(name).with_name(each.name) for each in path.parent.glob("*.*")]
            raise unknown("file or built-in table", name, [*builtin_names(), *siblings])
        if sha256 and (found := digest(path, "sha256")) != str(sha256).lower():
            raise InputError(f"{name} has the sha256 {found}, not {sha256}.")
    except OSError as error:
        raise InputError(f"Cannot read {name}. {error.strerror}.") from None
    return Source(path, name)
