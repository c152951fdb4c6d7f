"""Tuning of a selector's settings with Optuna."""

from fslab.tuning.selector import TunedSelector

__all__ = ["TunedSelector"]
