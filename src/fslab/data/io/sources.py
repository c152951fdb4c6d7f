"""Finding the file behind a built-in name, a path or a URL."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from fslab.data.frames import is_frame
from fslab.data.io.readers.base import Options
from fslab.data.io.readers.formats import read_file
from fslab.data.io.readers.remote import digest, download, is_url
from fslab.errors import InputError, public, require, unknown
from fslab.paths import BUILTIN, builtin_names, builtin_path


class Source(NamedTuple):
    path: Any  #: a file, a folder of Parquet files, or a frame
    name: str  #: safe to print and to log
    ignored: Mapping[str, str] = {}  #: the columns that its publisher says are no features, and why

    def md5(self, frame: pd.DataFrame) -> str:
        """The digest of the file's bytes, or else of the ``frame`` that was read."""
        if isinstance(self.path, Path) and self.path.is_file():
            return digest(self.path, "md5")
        rows = pd.util.hash_pandas_object(frame, index=False).to_numpy()
        content = repr(frame.columns.tolist()).encode() + rows.tobytes()
        return hashlib.md5(content, usedforsecurity=False).hexdigest()


def builtin_index() -> pd.DataFrame:
    """A row for each built-in table: its name, size, origin and family."""
    return pd.read_csv(BUILTIN / "index.tsv", sep="\t", keep_default_na=False)


def is_weka_reference(X: pd.DataFrame, y: Any) -> bool:
    """Whether a table is one of the built-in tables of classes, whose folds are Weka's, or a copy:
    with its features' names, and its target's values."""
    index = builtin_index().query("classes > 0")
    for name in index["name"][(index["rows"] == len(X)) & (index["features"] <= X.shape[1])]:
        ours = read_file(builtin_path(name), Options(), name).frame
        same_names = ours.columns[:-1].tolist() == X.columns.tolist()
        if same_names and (pd.factorize(ours.iloc[:, -1])[0] == pd.factorize(y)[0]).all():
            return True
    return False


def locate(source: Any, sha256: str | None = None) -> Source:
    """The local file for a source, downloaded if need be and checked against ``sha256``."""
    if isinstance(source, Source):
        return source
    if is_frame(source):
        return Source(source, "the frame")
    require(isinstance(source, str | os.PathLike), f"Give a path or a frame, not {source!r:.80}.")
    name = str(source)
    if is_url(source):
        require(sha256, f"{public(name)} needs its checksum: give dataset.sha256.")
        return Source(download(name, str(sha256)), public(name))
    path = builtin_path(name) if source in builtin_names() else Path(os.path.expanduser(name))  # noqa: PTH111
    try:
        if path.is_dir() and not sha256 and _holds_parquet(path):
            return Source(path, name)
        if not path.is_file():
            require(not path.exists(), f"{name} is neither a file nor a folder of Parquet files.")
            siblings = [Path(name).with_name(each.name) for each in path.parent.glob("*.*")]
            raise unknown("file or built-in table", name, [*builtin_names(), *siblings])
        if sha256 and (found := digest(path, "sha256")) != str(sha256).lower():
            raise InputError(f"{name} has the sha256 {found}, not {sha256}.")
    except OSError as error:
        raise InputError(f"Cannot read {name}. {error.strerror}.") from None
    return Source(path, name)


def _holds_parquet(folder: Path) -> bool:
    """Whether the folder's first file is Parquet. Hidden files and _SUCCESS do not count."""
    for path in folder.rglob("[!._]*"):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"PAR1"
    return False
