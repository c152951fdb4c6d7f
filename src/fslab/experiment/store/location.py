"""Where runs are stored. This module imports nothing slow."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from fslab.errors import InputError, redact

#: Seconds to wait for a server. MLflow would go on retrying for minutes.
_PATIENCE = 4


def sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/: ')}"


class Location(NamedTuple):
    """The project's folder, and the tracking URI."""

    root: Path
    uri: str

    @classmethod
    def current(cls) -> Location:
        """``dvc exp run`` may work in a folder that it then discards, and names the real one."""
        root = Path(os.environ.get("DVC_ROOT") or Path.cwd()).resolve()
        return cls(root, os.environ.get("MLFLOW_TRACKING_URI") or sqlite_uri(root / "mlflow.db"))

    @property
    def database(self) -> Path | None:
        """The store's file, if the URI names a SQLite file and nothing more."""
        scheme, _, path = self.uri.partition(":///")
        is_file = scheme == "sqlite" and "?" not in path and path != ":memory:"
        return Path(unquote(path)).resolve() if is_file else None

    @property
    def is_default(self) -> bool:
        return self.database == (self.root / "mlflow.db").resolve()

    @property
    def is_server(self) -> bool:
        return urlsplit(self.uri).scheme in ("http", "https")

    @property
    def lock_file(self) -> Path:
        if self.database:
            return Path(f"{self.database}.lock")
        digest = hashlib.sha256(f"{Path.home()} {redact(self.uri)}".encode()).hexdigest()
        return Path(tempfile.gettempdir()) / f"fslab-{digest[:16]}.lock"

    @property
    def optuna_storage(self) -> str:
        return sqlite_uri(self.root / "optuna.db")

    def require_reachable(self) -> None:
        """Fail within seconds if a tracking server does not answer. Any answer will do."""
        if not self.is_server:
            return
        import requests

        try:
            requests.get(f"{self.uri.rstrip('/')}/health", timeout=_PATIENCE)
        except requests.exceptions.SSLError:
            return  # it is there, and MLflow has its own settings for certificates
        except requests.RequestException:
            raise InputError(f"The MLflow server {redact(self.uri)} does not answer.") from None
