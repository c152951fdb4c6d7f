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
from pandas.api.types import infer_dtype, is_number

from fslab.data.io.readers.base import DATE, NUMERIC, Column, Options
from fslab.data.io.readers.inference import FORMULA_GUARD, NULLS, infer_columns, missing_marks
from fslab.data.io.readers.values import marked_missing
from fslab.data.ordered import as_numbers, is_ordered, without_arrow
from fslab.data.schema import as_text
from fslab.errors import InputError, require

#: The labels that ``pandas.read_csv`` turns into NaN.
_LOST_LABELS = frozenset([*NULLS, "None"])
#: The units in which a date may come as a number, in parts of a second.
_TIME_UNITS = np.array([1, 1e3, 1e6, 1e9])
_DAY_IN_MILLISECONDS = 86_400_000
#: In seconds: a year, a distance from 1970 that few dates have, and one that none has.
_YEAR = 31_557_600
_FAR_YEARS, _YEAR_10000 = 300 * _YEAR, 8030 * _YEAR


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
    for at, cells in enumerate(map(without_arrow, columns)):
        if cells.dtype.kind != "b" and not is_ordered(cells):  # JSON can mix text with numbers
            cells = cells.astype(object)
            is_text = ~cells.map(is_number).astype(bool)
            words = cells.where(is_text).map(str, na_action="ignore")
            texts[at] = pa.chunked_array([words.to_numpy(object, na_value=None)], pa.string())
            cells = cells.mask(is_text).astype(np.float64)
        numbers.append(_as_trained(cells, options))
        if cells.dtype.kind == "f":
            _check_thousands(numbers[at], options.trained[cells.name], cells.name)
    if texts:
        names = [columns[at].name for at in texts]
        read = infer_columns(names, list(texts.values()), options, lambda row: f"Row {row + 1}")
        for at, (_, cells) in zip(texts, read.frame.items(), strict=True):
            numbers[at] = np.where(cells.isna(), numbers[at], _as_trained(cells, options))
    return numbers


def _as_trained(cells: pd.Series, options: Options) -> np.ndarray:
    """A column as floats, without marks for a missing value, and with dates in seconds."""
    values, column = marked_missing(as_numbers(cells), options.missing), options.trained[cells.name]
    known, kind = values[np.isfinite(values)], infer_dtype(cells)
    if column.kind != DATE or not column.span or not known.size or kind.startswith(("date", "per")):
        return values
    # The unit is the first in which the numbers can be dates: a wrong one is off by millennia.
    sizes = np.abs(known) / _TIME_UNITS[:, None]
    usual = np.median(sizes, axis=1) <= max(_FAR_YEARS, *np.abs(column.span))
    unit = _TIME_UNITS[(usual & (sizes.max(axis=1) <= _YEAR_10000)).argmax()]
    # That fails only near 1970, where whole days in milliseconds are still unlikely as seconds.
    days = not (known % _DAY_IN_MILLISECONDS).any() and (kind == "integer" or np.ptp(known))
    if unit == 1 and days and not _distance(np.median(known) / 1e3, column.span):
        unit = 1e3
    require(  # Excel's day numbers, or 20230501, would fall in 1970
        np.median(np.abs(known)) / unit > _YEAR or _distance(0, column.span) < 10 * _YEAR,
        f"Column {cells.name!r} holds dates, and {known[0]:.15g} is not one. Send them as text.",
    )
    return values / unit


def _distance(values: Any, span: tuple[float, ...]) -> np.ndarray:
    return np.abs(values - np.clip(values, span[0], span[1]))


def _check_thousands(values: np.ndarray, column: Column, name: str) -> None:
    """Refuse floats that may be thousands: where 15.485 meant 15485, pandas reads a fraction."""
    if column.kind != NUMERIC or not column.span:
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
