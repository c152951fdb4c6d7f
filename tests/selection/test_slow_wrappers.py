import logging
import os

import numpy as np
from sklearn.naive_bayes import GaussianNB

from fslab import progress
from fslab.data import load
from fslab.selection import Forward, SubsetSelector, Wrapper
from fslab.selection.evaluators import inner_cv


def history(learner, n_jobs):
    selector = SubsetSelector(Wrapper(learner, max_repeats=1), Forward(), n_jobs=n_jobs)
    return selector.fit(*load("iris")).history_


def test_an_outside_learner_moves_to_processes_and_scores_the_same(tmp_path, monkeypatch):
    class Traced(GaussianNB):
        def fit(self, X, y):
            (tmp_path / str(os.getpid())).touch()
            return super().fit(X, y)

    here = history(Traced(), 2)
    monkeypatch.setattr(inner_cv, "_PROCESS_SECONDS", 0)
    assert history(Traced(), 1).equals(here)
    assert len(list(tmp_path.iterdir())) == 1
    assert history(Traced(), 2).equals(here)
    assert len(list(tmp_path.iterdir())) > 1

    class Unpicklable(GaussianNB):
        resource = (each for each in ())

    assert history(Unpicklable(), 2).equals(here)


def test_a_slow_step_is_announced_once_a_minute(monkeypatch):
    said = []
    monkeypatch.setattr(logging.getLogger("fslab"), "info", said.append)
    monkeypatch.setattr(progress, "_reminded_at", -np.inf)
    history(GaussianNB(), 1)
    assert not said
    monkeypatch.setattr(inner_cv, "_SLOW_BATCH", 0)
    history(GaussianNB(), 1)
    assert len(said) == 1
    assert said[0].startswith("The wrapper's next 20 fits of GaussianNB take about")
