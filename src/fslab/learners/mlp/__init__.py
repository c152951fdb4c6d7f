"""A multilayer perceptron, trained one row at a time."""

from fslab.learners.mlp.estimator import MLP

__all__ = ["MLP"]
