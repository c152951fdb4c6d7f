"""The short ways to a table: features and target, or a whole file."""

import os
from typing import Any

import pandas as pd

from fslab.data.dataset import read_dataset
from fslab.data.io.readers.base import Options
from fslab.data.io.readers.formats import read_file
from fslab.data.io.sources import locate


def load(
    source: str | os.PathLike | pd.DataFrame, target: str | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Load a table's features and target.

    Parameters
    ----------
    source : str, path or frame
        A built-in table's name, a path, a URL, or a frame of pandas, Polars or Arrow.
    target : str, optional
        The column to predict. By default the last, or the one that a KEEL file names.
    **options
        As for ``read_dataset``, which also tells what was set aside and why.

    Returns
    -------
    X : DataFrame
        Nominal columns are categorical and numeric ones float64. NaN marks a missing value.
    y : Series
        Categorical, or float64 for regression.
    """
    dataset = read_dataset(source, target, **options)
    return dataset.X, dataset.y


def read_table(
    path: str | os.PathLike, *, sha256: str | None = None, **options: Any
) -> pd.DataFrame:
    """Read every row and column of a file, as floats, categoricals and datetimes.

    The options are those of ``read_dataset`` that say how to read a file. A column that
    ``types`` makes nominal keeps its exact text, and so does one whose type is in doubt.
    ``types`` may name columns that the file lacks, and ``other_type`` is for those that it
    does not name.
    """
    settings = Options.of(**options, strict=False)
    source = locate(path, sha256)
    return read_file(source.path, settings, source.name).frame
