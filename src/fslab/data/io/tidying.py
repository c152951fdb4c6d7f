"""The steps from a file's columns to a task's features and labels."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from fslab.data.io.readers.base import assemble
from fslab.data.ordered import as_numbers
from fslab.errors import require


def as_features(X: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The features with dates as seconds and infinities as NaN, and how many were infinite."""
    for name in X.columns[[each.kind == "M" for each in X.dtypes.tolist()]]:
        X[name] = as_numbers(X[name])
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
            codes = np.append(old.array.codes, codes)
            columns[name] = pd.Categorical.from_codes(codes, values, old.cat.ordered)
        else:
            columns[name] = np.append(as_numbers(old), as_numbers(new))
    return assemble(frame.columns.tolist(), [columns[name] for name in frame.columns]), n_unseen


def complete(column: pd.Series) -> pd.Series:
    n_blank = int(column.isna().sum())
    require(not n_blank, f"Every row needs a {column.name!r}, but it is missing in {n_blank:,}.")
    return column


def as_times(column: pd.Series) -> pd.Series:
    """A column that orders the rows, as values that sort in that order."""
    if not isinstance(complete(column).dtype, pd.CategoricalDtype):
        return column
    labels = column.astype(str)
    if labels.str.fullmatch("[0-9]+").all():
        return labels.map(int)
    # Months and quarters such as 2024-03 and 2024Q1 sort as text. Other words do not.
    wrong = labels[~labels.str.fullmatch(r"\d{4}-(\d\d|W\d\d)|\d{4}-?Q\d")]
    require(
        wrong.empty,
        f"The time column {column.name!r} must hold numbers or dates, not "
        f"{wrong.head(1).tolist()}. Give dataset.date_format, such as '%d.%m.%Y'.",
    )
    return labels
