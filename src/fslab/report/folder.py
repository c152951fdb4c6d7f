"""The report's files, which replace only what an earlier report wrote."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from fslab.data.io.writing import write_table
from fslab.errors import InputError, require
from fslab.report.drawing import MARK

#: A CSV file has no room for a mark, so the digests of those written are kept beside them.
_LEDGER = "tables/.fslab-report.json"
#: The mark stands within this many bytes of the start of a page or a picture.
_HEAD = 1024


class Folder:
    """Where a report goes. With ``force``, it replaces any file in its way."""

    def __init__(self, root: Path, *, force: bool = False) -> None:
        self.root, self._force = root, force
        try:
            self._digests = dict(json.loads((root / _LEDGER).read_bytes()))
        except (OSError, ValueError, TypeError):
            self._digests = {}

    def check(self, name: str, draft: Path | None = None) -> None:
        """Refuse a file that is not a report's, unless it says what ``draft`` says anyway."""
        path = self.root / name
        if self._force or not os.path.lexists(path):
            return
        require(
            path.is_file() and self._is_ours(name, path.read_bytes(), draft),
            f"{path} exists, and is not as `fslab report` left it. "
            "Choose another --output, or pass --force to replace it.",
        )

    def write(self, files: Mapping[str, bytes | pd.DataFrame]) -> None:
        """Write all of the files, or none if one is refused."""
        try:
            (self.root / "tables").mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".fslab-", dir=self.root) as temporary:
                self._write(files, Path(temporary))
        except OSError as error:
            raise InputError(f"Cannot write to {self.root}: {error.strerror or error}.") from None

    def _write(self, files: Mapping[str, bytes | pd.DataFrame], drafts: Path) -> None:
        (drafts / "tables").mkdir()
        digests = dict(self._digests)
        for name, content in files.items():
            if isinstance(content, bytes):
                (drafts / name).write_bytes(content)
            else:
                write_table(content, drafts / name)
                digests[name] = _digest((drafts / name).read_bytes())
            self.check(name, drafts / name)
        (drafts / _LEDGER).write_text(json.dumps(digests, indent=1, sort_keys=True) + "\n")
        for name in (*files, _LEDGER):
            (drafts / name).replace(self.root / name)

    def _is_ours(self, name: str, content: bytes, draft: Path | None) -> bool:
        if not name.endswith(".csv"):
            return MARK.encode() in content[:_HEAD]
        return self._digests.get(name) == _digest(content) or (
            draft is not None and draft.read_bytes() == content
        )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
