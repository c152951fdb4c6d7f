"""Set-up for a worker that a budget may end. Apart, so that the worker imports no MLflow."""

from threading import RLock

from tqdm import tqdm


def prepare_to_be_killed() -> None:
    """tqdm's own lock is a semaphore, which a killed process would leak."""
    tqdm.set_lock(RLock())
