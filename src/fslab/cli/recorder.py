"""Writes runs to MLflow while the next ones are computed.

Importing MLflow takes as long as importing scikit-learn, and writing a small run takes longer
than computing it. A process of its own does both on another core.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from fslab.cli import prepare_process
from fslab.errors import InputError, explain
from fslab.experiment.config.job import Job
from fslab.experiment.running.record import Failure, Record

_STOPPING = (signal.SIGINT, signal.SIGTERM)


class Recorder:
    """Takes one run at a time, and returns at once. The executor has a single worker."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self.opened = executor, False

    def open(self, jobs: Sequence[Job]) -> None:
        """Make sure that the store will take these jobs' runs, before any work is spent on them."""
        opening = self._executor.submit(_open, {str(job.settings["experiment"]) for job in jobs})
        self.opened = True
        import_module(
            "fslab.experiment.running.packing"
        )  # the wait is about as long as these imports
        if any(job.keeps_model for job in jobs):
            import_module("skops.io")
        opening.result()

    def start(self, job: Job) -> None:
        self._executor.submit(_start, job)

    def end(self, outcome: Record | Failure | None) -> Future[str | Failure]:
        """End the run that was started last. The future has its id, or why it was not written."""
        return self._executor.submit(_end, outcome)


@contextmanager
def recorder_thread() -> Iterator[Recorder]:
    """For a job of a launcher, whose other jobs have the other cores."""
    with ThreadPoolExecutor(1) as executor:
        yield Recorder(executor)


@contextmanager
def recorder_process() -> Iterator[Recorder]:
    """The process writes all that it was given before it ends, even after Ctrl-C."""
    with _sheltering():
        executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        executor.submit(_prepare)
    recorder = Recorder(executor)
    with executor:
        try:
            yield recorder
        finally:
            if not recorder.opened:  # a mistake in the settings does not wait for the imports
                for child in multiprocessing.active_children():
                    child.kill()


@contextmanager
def _sheltering() -> Iterator[None]:
    """A Python that starts in here ignores Ctrl-C, and takes no user's select.py for its own."""
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in _STOPPING}
    before, os.environ["PYTHONSAFEPATH"] = os.environ.get("PYTHONSAFEPATH", ""), "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before
        for number, handler in handlers.items():
            signal.signal(number, handler)


# What follows runs in the executor's worker. MLflow's errors leave it as text, since not all of
# them can be unpickled.

_current: Any = None


def _prepare() -> None:
    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    prepare_process()
    import_module("fslab.experiment.store.tracking")


@cache
def _store() -> Any:
    from fslab.experiment.store.store import Store

    return Store(create=True)


def _open(experiments: set[str]) -> None:
    try:
        for name in experiments:
            _store().experiment_id(name)
    except Exception as error:
        raise InputError(explain(error)) from error


def _start(job: Job) -> None:
    from fslab.experiment.store.tracking import TrackedRun

    global _current
    try:
        _current = TrackedRun(_store(), job)
    except Exception as error:
        _current = Failure.of(error)
    if job.tuned:
        import_module("fslab.tuning.storage")  # now, while there is nothing else to do


def _end(outcome: Record | Failure | None) -> str | Failure:
    try:
        return _current if isinstance(_current, Failure) else _current.end(outcome)
    except Exception as error:
        return Failure.of(error)
