"""RIPPER (Cohen, 1995), by stage: conditions, rules, description length, covering, predicting."""

from fslab.learners.ripper.estimator import RIPPER

__all__ = ["RIPPER"]
