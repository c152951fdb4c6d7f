"""RIPPER (Cohen, 1995), in stages: coding, growing, description length, covering, predicting."""

from fslab.learners.ripper.estimator import RIPPER

__all__ = ["RIPPER"]
