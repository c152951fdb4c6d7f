"""The steps from a file's columns to a task's features and labels."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from fslab.data.io.readers.base import assemble
from fslab.data.io.readers.cells import categorical
from fslab.data.io.readers.values import as_seconds
from fslab.data.schema import as_text
from fslab.errors import InputError


def as_classes(column: pd.Series) -> pd.Categorical:
    """A target without gaps as labels. Whole numbers are labels; other numbers are refused."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    codes, values = pd.factorize(column)
    odd = [v for v in values.tolist() if not (isinstance(v, float) and v.is_integer())]
    if odd:
        raise InputError(
            f"The target {column.name!r} is continuous, with values such as {odd[0]}, and fslab "
            "predicts classes. Name another with dataset.target, cut it into classes, or make "
            "it nominal in dataset.types if its values are labels."
        )
    return categorical(codes, np.array([as_text(value) for value in values], object))


def as_numbers(X: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The features with dates as seconds and infinities as NaN, and how many were infinite."""
    for name in X.columns[[each.kind == "M" for each in X.dtypes.tolist()]]:
        X[name] = as_seconds(X[name])
    numbers = X.select_dtypes(np.float64)
    infinite = np.isinf(numbers.to_numpy())
    if infinite.any():
        names = numbers.columns[infinite.any(axis=0)]
        X.loc[:, names] = numbers[names].replace([np.inf, -np.inf], np.nan)
    return X, int(infinite.sum())


def append_rows(
    frame: pd.DataFrame, more: pd.DataFrame, growing: Collection[str]
) -> tuple[pd.DataFrame, int]:
    """Append rows with the same columns, and count the cells lost to new nominal values.

    Only the ``growing`` columns gain values. Elsewhere a new value becomes missing, as it does
    in prediction, since even the number of values would influence a fit.
    """
    plain = frame.columns[(frame.dtypes == np.float64) & (more.dtypes == np.float64)]
    columns = dict(zip(plain, np.vstack([frame[plain], more[plain]]).T, strict=True))
    n_unseen = 0
    for name in frame.columns.drop(plain):
        old, new = frame[name], more[name]
        if isinstance(old.dtype, pd.CategoricalDtype):
            values = old.cat.categories
            if name in growing:
                values = values.append(new.cat.categories.difference(values))
            codes = new.cat.set_categories(values).array.codes
            n_unseen += int((codes < 0).sum() - new.isna().sum())
            columns[name] = pd.Categorical.from_codes(np.append(old.array.codes, codes), values)
        else:
            columns[name] = np.append(as_seconds(old), as_seconds(new))
    return assemble(frame.columns.tolist(), [columns[name] for name in frame.columns]), n_unseen
