"""Classifiers that take nominal columns and missing values as they are."""

from fslab.learners.zeror import ZeroR

__all__ = ["ZeroR"]
