"""Processes: who owns a run, and workers that end with their parent."""

import os
import socket
import threading
import time
from functools import cache, partial
from typing import Any

import psutil
from hydra.experimental.callback import Callback


def identity(pid: int | None = None) -> str:
    """Names a process, by default this one. Its start tells it from a later one with its id."""
    process = psutil.Process(pid)
    return f"{process.pid} {process.create_time() - psutil.boot_time():.1f} {socket.gethostname()}"


def has_ended(process: str) -> bool | None:
    """Whether the process of an `identity` is gone; None if it is on another machine."""
    pid, _, host = process.split(" ", 2)
    if host != socket.gethostname():
        return None
    try:
        zombie = psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        return zombie or identity(int(pid)) != process
    except psutil.Error:
        return True


@cache
def end_with(parent: str) -> None:
    """End this process once its parent is gone, even if that was killed."""

    def watch() -> None:
        while not has_ended(parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def tie_workers() -> None:
    """From now on, joblib's worker processes end with this one."""
    from joblib import register_parallel_backend
    from joblib.parallel import LokyBackend

    tied = partial(LokyBackend, initializer=end_with, initargs=(identity(),))
    register_parallel_backend("loky", tied)


class TiedWorkers(Callback):
    """`tie_workers` for Hydra's joblib launcher."""

    def on_multirun_start(self, config: Any, **_: Any) -> None:
        if config.hydra.runtime.choices["hydra/launcher"] == "joblib":
            tie_workers()
