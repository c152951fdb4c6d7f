"""Where runs are stored. This module imports nothing slow."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fslab.errors import InputError, redact

#: Seconds to wait for a server. MLflow would go on retrying for minutes.
_PATIENCE = 4


class Location(NamedTuple):
    """The project's folder, and the tracking URI."""

    root: Path
    uri: str

    @classmethod
    def current(cls) -> "Location":
        """``dvc exp run`` may work in a folder that it then discards, and names the real one."""
        root = Path(os.environ.get("DVC_ROOT") or Path.cwd()).resolve()
        default = f"sqlite:///{(root / 'mlflow.db').as_posix()}"
        return cls(root, os.environ.get("MLFLOW_TRACKING_URI") or default)

    @property
    def database(self) -> Path:
        return self.root / "mlflow.db"

    @property
    def is_default(self) -> bool:
        scheme, _, path = self.uri.partition(":///")
        return scheme == "sqlite" and Path(path).resolve() == self.database

    @property
    def is_server(self) -> bool:
        return urlsplit(self.uri).scheme in ("http", "https")

    @property
    def lock_file(self) -> Path:
        scheme, _, path = self.uri.partition(":///")
        if scheme == "sqlite":
            return Path(f"{path}.lock")
        digest = hashlib.sha256(f"{Path.home()} {redact(self.uri)}".encode()).hexdigest()
        return Path(tempfile.gettempdir()) / f"fslab-{digest[:16]}.lock"

    @property
    def optuna_storage(self) -> str:
        return f"sqlite:///{(self.root / 'optuna.db').as_posix()}"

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
