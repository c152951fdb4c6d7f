"""Feature selectors, subset evaluators and searches."""

from fslab.selection.base import KeepAll

__all__ = ["KeepAll"]
