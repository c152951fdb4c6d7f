"""Ctrl-C while a kernel runs. A fault here is a crash, so the fits have a process of their own."""

import sys

import pytest

from fslab.experiment.running.record import Failure

SCRIPT = """
import _thread, signal, threading
import numpy as np
from fslab.experiment.running.record import Failure
from fslab.kernels.threads import using_threads
from fslab.learners import ID3, RIPPER, BFTree, GradientBoosting, RandomForest

signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
X = rng.random((3000, 20))
y = (X[:, 0] + rng.random(3000)).round().astype(int)
for learner in RandomForest(20), GradientBoosting(20), ID3(), RIPPER(), BFTree(n_folds=2):
    learner.fit(X, y)
    for trial in range(12):
        try:
            threading.Timer(0.01 + 0.003 * trial, _thread.interrupt_main).start()
            with using_threads(1 + trial % 2):
                while True:
                    try:
                        learner.fit(X, y)
                    except SystemError as error:
                        Failure.of(error)
                        raise
        except KeyboardInterrupt:
            print("interrupted")
"""


def test_ctrl_c_interrupts_a_fit_and_does_not_crash_the_process(project):
    assert project.call(sys.executable, "-c", SCRIPT).stdout.count("interrupted") == 60


def test_an_interrupt_that_numba_wrapped_is_not_a_failed_job():
    error = SystemError("a kernel returned a result with an exception set")
    assert "SystemError" in Failure.of(error).message
    error.__cause__ = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        Failure.of(error)
