"""A command's output files, which replace only what fslab wrote before."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from fslab.data.io.writing import write_table
from fslab.errors import InputError, require

#: A file's mark stands within this many bytes of its start.
_HEAD = 1024
#: The digests of the files that have no mark, such as a report's tables.
_LEDGER = "tables/.fslab-report.json"


class Folder:
    """Where a command's files go.

    Parameters
    ----------
    marks : dict
        For some files' names, a regular expression that finds in such a file that it is fslab's.
    force : bool
        Whether to replace any file that is in the way.
    """

    def __init__(self, root: Path, marks: Mapping[str, str], *, force: bool = False) -> None:
        self.root, self._marks, self._force = root, marks, force
        try:
            self._digests = dict(json.loads((root / _LEDGER).read_bytes()))
        except OSError, ValueError, TypeError:
            self._digests = {}

    def check(self) -> None:
        """Refuse now, before any work, what `write` would refuse of the files with marks."""
        for name in self._marks:
            self._require_ours(name)

    def write(self, files: Mapping[str, bytes | pd.DataFrame]) -> list[Path]:
        """Write all of the files, or none if one is refused. Return their paths."""
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".fslab-", dir=self.root) as temporary:
                self._write(files, Path(temporary))
        except OSError as error:
            raise InputError(f"Cannot write to {self.root}: {error.strerror or error}.") from None
        return [self.root / name for name in files]

    def _write(self, files: Mapping[str, bytes | pd.DataFrame], drafts: Path) -> None:
        names, digests = list(files), {}
        for name, content in files.items():
            (drafts / name).parent.mkdir(exist_ok=True)
            if isinstance(content, bytes):
                (drafts / name).write_bytes(content)
            else:
                write_table(content, drafts / name)
            self._require_ours(name, draft := (drafts / name).read_bytes())
            if name not in self._marks:
                digests[name] = _digest(draft)
        if digests:
            ledger = json.dumps(self._digests | digests, indent=1, sort_keys=True)
            (drafts / _LEDGER).parent.mkdir(exist_ok=True)
            (drafts / _LEDGER).write_bytes(f"{ledger}\n".encode())
            names.append(_LEDGER)
        for name in names:
            (self.root / name).parent.mkdir(exist_ok=True)
            (drafts / name).replace(self.root / name)

    def _require_ours(self, name: str, draft: bytes | None = None) -> None:
        """Refuse a file that is not fslab's, unless it says what ``draft`` says anyway."""
        path = self.root / name
        if self._force or not os.path.lexists(path):
            return
        require(
            path.is_file() and self._is_ours(name, path.read_bytes(), draft),
            f"{path} exists, and is not as fslab left it. Move it away, or pass --force to "
            "replace it.",
        )

    def _is_ours(self, name: str, content: bytes, draft: bytes | None) -> bool:
        if name in self._marks:
            return bool(re.search(self._marks[name].encode(), content[:_HEAD]))
        return content == draft or self._digests.get(name) == _digest(content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
