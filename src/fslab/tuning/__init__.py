"""Tuning of a selector's settings with Optuna."""

from fslab.data.stored import publish
from fslab.tuning.selector import TunedSelector

__all__ = ["TunedSelector"]

publish(__name__)
