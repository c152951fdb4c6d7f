"""Metrics and misclassification cost, shared by wrappers, tuning and evaluation."""

from fslab.metrics.cost import Cost, cost_matrix
from fslab.metrics.definitions import Metric, Scoring, get_metric
from fslab.metrics.formulas import Truth
from fslab.metrics.scorer import Scorer

__all__ = ["Cost", "Metric", "Scorer", "Scoring", "Truth", "cost_matrix", "get_metric"]
