"""Naive Bayes on nominal and numeric columns."""

from fslab.learners.naive_bayes.estimator import NaiveBayes

__all__ = ["NaiveBayes"]
