"""Tables: reading them, encoding them and splitting them."""

from fslab.data.dataset import Dataset, fetch_openml_dataset, read_dataset
from fslab.data.dense import DenseEncoding
from fslab.data.discretize import Cuts
from fslab.data.folds import Fold, WekaKFold
from fslab.data.io.loading import load, read_table
from fslab.data.io.writing import write_table
from fslab.data.schema import Schema
from fslab.data.stored import Format, publish
from fslab.data.synthetic import make_dataset
from fslab.data.table import Table
from fslab.paths import builtin_names

__all__ = [
    "Dataset",
    "Table",
    "WekaKFold",
    "builtin_names",
    "fetch_openml_dataset",
    "load",
    "make_dataset",
    "read_dataset",
    "read_table",
    "write_table",
]

# The records of fitted state, which a stored model names as it does the estimators.
publish(__name__, Cuts, DenseEncoding, Fold, Format, Schema, WekaKFold)
