"""Tables: reading them, encoding them and splitting them."""

from fslab.data.folds import WekaKFold
from fslab.data.loading import builtin_names, load
from fslab.data.table import Table

__all__ = ["Table", "WekaKFold", "builtin_names", "load"]
