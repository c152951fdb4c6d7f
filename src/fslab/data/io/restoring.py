"""Columns that another program has read, restored to what fslab's readers make of them.

pandas and JSON lose part of a cell: the label NA becomes NaN, 007 becomes 7, and a date becomes
milliseconds. What training saw tells which value was meant. Where it cannot, the column is refused.
"""

import re
import unicodedata
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fslab.data.io.readers.base import DATE, NUMERIC, Column, Options
from fslab.data.io.readers.inference import FORMULA_GUARD, NULLS, infer_columns, missing_marks
from fslab.data.io.readers.values import as_seconds, marked_missing
from fslab.data.schema import as_text
from fslab.errors import InputError, require

#: The labels that ``pandas.read_csv`` turns into NaN.
_LOST_LABELS = frozenset([*NULLS, "None"])
#: The units in which a date may come as a number, in parts of a second.
_TIME_UNITS = np.array([1, 1e3, 1e6, 1e9])
_DAY_IN_MILLISECONDS, _YEAR_IN_SECONDS = 86_400_000, 31_557_600


def bare(text: str) -> str:
    """Text with composed accents, and without the spaces, quotes and guard that pandas leaves."""
    text = re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", unicodedata.normalize("NFC", text).strip())
    return re.sub(r"\r?\n", " ", re.sub(FORMULA_GUARD, r"\1", text)).strip()


def _meaning(text: str) -> float | str:
    """What is left of a label after another reader has taken it for a number or a boolean."""
    text = bare(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return float(text)
    return text.lower() if text.lower() in ("true", "false") else text


def restore_labels(cells: pd.Series, column: Column, options: Options) -> pd.Categorical:
    """A nominal column with training's labels. Those that training never saw come last."""
    alike, blanks = defaultdict(list), missing_marks(options)[0]
    for label in column.labels:
        alike[_meaning(label)].append(label)

    def refuse(cell: str, meanings: list[str]) -> InputError:
        return InputError(
            f"In column {cells.name!r}, {cell} could stand for {' or '.join(meanings)}. Send the "
            "column as text, with '' for a missing value, as pandas.read_csv gives it with "
            "dtype=str and keep_default_na=False."
        )

    def label_of(value: Any) -> str | None:
        text = as_text(value)
        found = alike.get(_meaning(text), [])
        if isinstance(value, str) and (text in found or text.strip() in found):
            return text if text in found else text.strip()
        if text.strip() in blanks:
            return blank
        if len(found) > 1 and not isinstance(value, str):
            raise refuse(text, [repr(each) for each in found])
        return found[0] if len(found) == 1 else text.strip()

    # Where training had one such label as NA and no missing value, the two are the same thing.
    lost = [] if column.missing_share is None else sorted(_LOST_LABELS & set(column.labels))
    blank = lost[0] if len(lost) == 1 and not column.missing_share else None
    intact = isinstance(cells.dtype, pd.CategoricalDtype) or (lost and cells.isin(lost).any())
    if lost and not blank and not intact and cells.hasnans:
        raise refuse("NaN", [*map(repr, lost), "a missing value"])
    try:
        codes, values = pd.factorize(cells)
    except TypeError:
        raise InputError(f"Column {cells.name!r} must hold single values, not lists.") from None
    texts = [*map(label_of, values.tolist()), blank]
    categories = pd.Index([*column.labels, *texts], dtype="str").dropna().unique()
    return pd.Categorical.from_codes(categories.get_indexer(texts)[codes], categories)


def restore_numbers(columns: list[pd.Series], options: Options) -> list[np.ndarray]:
    """Columns of numbers or dates as floats. Their text is read as a file's would be."""
    numbers, texts = [], {}
    for at, cells in enumerate(columns):
        if cells.dtype.kind in "mM":
            numbers.append(as_seconds(cells))
            continue
        if cells.dtype.kind not in "fiub":
            cells = cells.astype(object)
            is_text = np.array([not pd.api.types.is_number(each) for each in cells.tolist()])
            words = cells.where(is_text).map(str, na_action="ignore")
            texts[at] = pa.chunked_array([words.to_numpy(object, na_value=None)], pa.string())
            cells = cells.mask(is_text)
        values = marked_missing(cells.to_numpy(np.float64, na_value=np.nan), options.missing)
        column = options.trained[cells.name]
        if column.kind == NUMERIC and cells.dtype.kind == "f":
            _check_thousands(values, column, cells.name)
        numbers.append(_in_seconds(values, column, cells))
    if texts:
        names = [columns[at].name for at in texts]
        read = infer_columns(names, list(texts.values()), options, lambda row: f"Row {row + 1}")
        for at, (_, cells) in zip(texts, read.frame.items(), strict=True):
            values = as_seconds(cells)
            if cells.dtype.kind == "f":
                values = marked_missing(values, options.missing)
                values = _in_seconds(values, options.trained[cells.name], cells)
            numbers[at] = np.where(np.isnan(values), numbers[at], values)
    return numbers


def _distance(values: np.ndarray, span: tuple[float, ...]) -> np.ndarray:
    return np.abs(values - np.clip(values, *span))


def _check_thousands(values: np.ndarray, column: Column, name: str) -> None:
    """Refuse floats that may be thousands: where 15.485 meant 15485, pandas reads a fraction."""
    if not column.span:
        return
    small = values[(np.abs(values) >= 1) & (np.abs(values) < 1000)]
    wrong = _distance(1000 * small, column.span) < _distance(small, column.span)
    if (wrong := wrong | (column.whole & (small % 1 != 0))).any():
        value = small[wrong][0]
        raise InputError(
            f"In column {name!r}, {value:g} could stand for {1000 * value:g}, since points grouped "
            "thousands in training. Send the column as text, or read it with "
            "pandas.read_csv(..., decimal=',', thousands='.')."
        )


def _in_seconds(values: np.ndarray, column: Column, cells: pd.Series) -> np.ndarray:
    """Dates that came as numbers, in the unit that brings them closest to training's dates."""
    known = values[np.isfinite(values)]
    if column.kind != DATE or not column.span or not known.size:
        return values
    distances = np.median(_distance(known / _TIME_UNITS[:, None], column.span), axis=1)
    unit = _TIME_UNITS[distances.argmin()]
    if not distances[1] and cells.dtype.kind == "i" and not (known % _DAY_IN_MILLISECONDS).any():
        unit = 1e3  # near 1970, either unit gives dates like training's
    in_1970 = np.median(np.abs(known)) / unit < _YEAR_IN_SECONDS  # as Excel's day numbers would be
    require(
        not in_1970 or distances.min() < 10 * _YEAR_IN_SECONDS,
        f"Column {cells.name!r} holds dates, and {known[0]:.15g} is not one. Send them as text.",
    )
    return values / unit
