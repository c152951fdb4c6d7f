"""Numbers and dates as people and spreadsheets spell them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from fslab.errors import InputError

_PLAIN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)"
#: Besides the other mark, spaces of several widths and apostrophes separate thousands.
_GROUPING = " \u00a0\u202f\u2009'’"
_UNIT = "[$€£¥₹%][ \u00a0\u202f]?|[ \u00a0\u202f]?[$€£¥₹%]"

#: What could be a date: a year of four digits or two, a month and a day, in any order.
DATE_SHAPE = (
    r"(?:[0-9]{1,4}[-/. ]{1,2}(?:[0-9]{1,2}|[A-Za-z]{3,9})|[A-Za-z]{3,9} [0-9]{1,2})"
    r"[-/., ]{1,2}[0-9]{1,4}(?:[ T][0-9]{1,2}:[0-9].*)?"
)
_DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"),
    *("%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y"),
    *("%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y"),
    *("%b %d, %Y", "%B %d, %Y"),
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
DATE_FORMATS = [day + time for day in _DAYS for time in _TIMES]


def parse_numbers(words: pd.Series) -> np.ndarray:
    """Each word as the nearest float; NaN if it is not a plain number."""
    numbers = words.where(words.str.fullmatch(_PLAIN, case=False))
    return pa.array(numbers, pa.large_string()).cast(pa.float64()).to_numpy(zero_copy_only=False)


def parse_formatted(words: pd.Series, decimal: str) -> np.ndarray:
    """As ``parse_numbers``, with a decimal mark, grouped thousands, currencies and percentages."""
    other = "," if decimal == "." else "."
    full_width = words.str.contains("[０-９]")
    bare = words.mask(full_width, words[full_width].str.normalize("NFKC"))
    bare = bare.str.replace("−", "-").str.replace(_UNIT, "", regex=True)
    bare = bare.str.replace(r"^\(([0-9]+[.,][0-9.,]+)\)$", r"-\1", regex=True)  # accounting
    bare = bare.str.replace(r"^([0-9][0-9.,]*)-$", r"-\1", regex=True)  # SAP
    gap = f"[{other}{_GROUPING}]"
    grouped = bare.str.fullmatch(
        rf"[+-]?[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+(?:{re.escape(decimal)}[0-9]*)?"
    )
    bare = bare.mask(grouped, bare[grouped].str.replace(gap, "", regex=True))
    bare = bare.mask(bare.str.contains(other, regex=False)).str.replace(decimal, ".")
    return parse_numbers(bare)


def parse_dates(words: pd.Series, date_format: str) -> np.ndarray:
    """Each word as a time, in UTC if it names a zone; NaT if it is not in the format."""
    words = words.mask(words.isin(["now", "today"]))  # pandas would read the clock
    try:
        dates = pd.to_datetime(words, format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error):
        raise InputError(f"{date_format!r} is not a date format.") from None
    return dates.dt.tz_localize(None).to_numpy("datetime64[us]")
