"""``fslab ui``."""

import os
import socket
import sys
from collections.abc import Sequence

from fslab.cli import parser_for
from fslab.errors import redact, require
from fslab.experiment.store.location import Location

_HOST = "127.0.0.1"


def main(argv: Sequence[str]) -> None:
    parser = parser_for("ui")
    parser.add_argument("--port", type=int, default=5000)
    port, where = parser.parse_args(argv).port, Location.current()
    if where.is_server:
        print(f"The runs are on a server, which has its own UI: {redact(where.uri)}")
        return
    with socket.socket() as probe:
        require(probe.connect_ex((_HOST, port)), f"Port {port} is in use. Choose one with --port.")

    from fslab.experiment.store.recovery import open_store

    open_store(create=True)
    address = f"http://{_HOST}:{port}/#/experiments?workflowType=machine_learning"
    print(f"The MLflow UI will be at {address} in a moment. Ctrl-C stops it.", flush=True)
    environment = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": where.uri,  # not an argument, which `ps` would show
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",  # or the server fetches a price list
        "PYTHONWARNINGS": "ignore",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # seven processes that a UI does not need
    }
    options = ["--host", _HOST, "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    quiet = ["--uvicorn-opts", "--log-level warning"]
    os.execve(
        sys.executable, [sys.executable, "-m", "mlflow", "server", *options, *quiet], environment
    )
