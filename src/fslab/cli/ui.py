"""``fslab ui``."""

import multiprocessing
import os
import runpy
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

import psutil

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
    from fslab.experiment.store.view import opening_page

    store = open_store(create=True)
    address = f"http://{_HOST}:{port}/{opening_page(store)}"
    print(f"The MLflow UI will be at {address} in a moment. Ctrl-C stops it.", flush=True)
    os.environ |= {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, which `ps` would show
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",  # otherwise the server downloads LLM prices
        "PYTHONWARNINGS": "ignore",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # seven processes that a UI does not need
    }
    options = ["--host", _HOST, "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    quiet = ["--uvicorn-opts", "--log-level warning"]
    server = multiprocessing.get_context("spawn").Process(target=_serve, args=([*options, *quiet],))
    server.start()
    try:
        server.join()
    except KeyboardInterrupt:
        _kill(psutil.Process().children(recursive=True))
    else:
        require(server.exitcode == 0, "The MLflow server stopped with an error.")


def _serve(options: list[str]) -> None:
    """Run ``mlflow server``, which starts a process of its own, while ``fslab ui`` lives."""
    Thread(target=_end_with_parent, daemon=True).start()
    sys.argv[1:] = ["server", *options]
    with suppress(KeyboardInterrupt):
        runpy.run_module("mlflow", run_name="__main__")


def _end_with_parent() -> None:
    """For a parent that is killed outright, and so cannot end its children."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _kill([*psutil.Process().children(recursive=True), psutil.Process()])


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
