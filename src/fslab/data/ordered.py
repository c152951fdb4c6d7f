"""The types of pandas and Arrow whose values have an order, and those values as numbers."""

from collections.abc import Callable
from datetime import time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from fslab.errors import InputError

#: In seconds, since a difference has the finer unit, and nanoseconds span only 584 years.
_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("s")
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


def without_arrow(column: pd.Series) -> pd.Series:
    """A column of an Arrow type in the nearest of pandas' own types."""
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column
    return pa.array(column).to_pandas().rename(column.name)


def is_ordered(column: pd.Series) -> bool:
    """Whether a column holds numbers, dates, times of day, durations, periods or intervals."""
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {column.name!r}.")
    return column.dtype.kind in "fiu" or _kind(column) in {*_NUMBERS, *_CONVERSIONS}


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column as floats. Time is counted in seconds, and may be given as ISO 8601 text."""
    if column.dtype.kind in "fiub":
        return column.to_numpy(np.float64, na_value=np.nan)
    if convert := _CONVERSIONS.get(_kind(column)):
        return np.asarray(convert(column), np.float64)
    cells = column.astype(object)
    numbers = np.array(pd.to_numeric(cells, errors="coerce"), np.float64)
    if (words := np.isnan(numbers) & (cells.notna() & (cells != "")).to_numpy()).any():
        dates = pd.to_datetime(
            cells[words].astype(str), format="ISO8601", errors="coerce", utc=True
        )
        if dates.isna().any():
            word = cells[words][dates.isna()].iloc[0]
            raise InputError(f"Column {cells.name!r} is numeric, but holds {word!r}.")
        numbers[words] = _dates(dates)
    return numbers


def _kind(column: pd.Series) -> str:
    """What pandas calls the cells. Among objects, it would count NaT as one of them."""
    return infer_dtype(column.dropna() if column.dtype == object else column)


def _dates(column: pd.Series) -> pd.Series:
    return (pd.to_datetime(column, utc=True) - _EPOCH).dt.total_seconds()


def _durations(column: pd.Series) -> pd.Series:
    return pd.to_timedelta(column).dt.total_seconds()


def _times_of_day(column: pd.Series) -> pd.Series:
    def seconds(cell: time) -> float:
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6

    return column.map(seconds, na_action="ignore").fillna(np.nan)


def _periods(column: pd.Series) -> pd.Series:
    return _dates(pd.Series(pd.PeriodIndex(column).start_time))


def _intervals(column: pd.Series) -> np.ndarray:
    """The midpoints; or the finite end, where the other is infinite."""
    intervals = pd.IntervalIndex(column)
    left, right = (as_numbers(pd.Series(each)) for each in (intervals.left, intervals.right))
    return np.where(np.isinf(left), right, np.where(np.isinf(right), left, left / 2 + right / 2))


_CONVERSIONS: dict[str, Callable[[pd.Series], Any]] = {
    "date": _dates,
    "datetime": _dates,
    "datetime64": _dates,
    "timedelta": _durations,
    "timedelta64": _durations,
    "time": _times_of_day,
    "period": _periods,
    "interval": _intervals,
}
