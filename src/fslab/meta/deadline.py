"""Work that can be stopped at a deadline. It needs a process, as a kernel cannot be interrupted."""

from collections.abc import Callable
from time import monotonic
from typing import Any, Self

from joblib.externals.loky import ProcessPoolExecutor

from fslab.experiment.running.processes import end_with, identity


class TimedWorker:
    """A process that has ``budget`` seconds, and is stopped at the end of the ``with`` block."""

    def __init__(self, budget: float) -> None:
        self._deadline = monotonic() + budget

    def __enter__(self) -> Self:
        self._executor = ProcessPoolExecutor(1, initializer=end_with, initargs=(identity(),))
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(kill_workers=True)

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - monotonic(), 0)

    def call[T](self, function: Callable[..., T], *arguments: Any, patient: bool = False) -> T:
        """Raise ``TimeoutError`` at the deadline, unless ``patient``."""
        if not (patient or self.seconds_left):
            raise TimeoutError
        future = self._executor.submit(function, *arguments)
        return future.result(None if patient else self.seconds_left)
