"""Numbers as people and spreadsheets spell them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

_PLAIN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)"
#: Besides the other mark, spaces of several widths and apostrophes separate thousands.
_GROUPING = " \u00a0\u202f\u2009'’"
_UNIT = "[$€£¥₹%][ \u00a0\u202f]?|[ \u00a0\u202f]?[$€£¥₹%]"

#: Floats hold every whole number up to this.
EXACT = 2**53
#: Digits that a float would not keep: leading zeros, or too many.
CODE = "0[0-9]+|[0-9]{17,}|9[0-9]{15}"


def parse_numbers(words: pd.Series) -> np.ndarray:
    """Each word as the nearest float; NaN if it is not a plain number."""
    numbers = words.where(words.str.fullmatch(_PLAIN, case=False))
    return pa.array(numbers, pa.large_string()).cast(pa.float64()).to_numpy(zero_copy_only=False)


def parse_formatted(words: pd.Series, decimal: str, percent: str | None = None) -> np.ndarray:
    """As ``parse_numbers``, with a decimal mark, grouped thousands, currencies and percentages."""
    other = "," if decimal == "." else "."
    full_width = words.str.contains("[０-９]")
    bare = words.mask(full_width, words[full_width].str.normalize("NFKC"))
    bare = bare.str.replace("−", "-").str.replace(_UNIT, "", regex=True)
    bare = bare.str.replace(r"^\(([0-9][0-9.,]*)\)$", r"-\1", regex=True)  # accounting
    bare = bare.str.replace(r"^([0-9][0-9.,]*)-$", r"-\1", regex=True)  # SAP
    gap = f"[{other}{_GROUPING}]"
    grouped = bare.str.fullmatch(
        rf"[+-]?[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+(?:{re.escape(decimal)}[0-9]*)?"
    )
    bare = bare.mask(grouped, bare[grouped].str.replace(gap, "", regex=True))
    bare = bare.mask(bare.str.contains(other, regex=False)).str.replace(decimal, ".")
    if percent != "number":  # an exponent keeps 7% exactly 0.07, which a division would not
        bare = bare.mask(shares := words.str.contains("[%％]"), bare[shares] + "e-2")
    return parse_numbers(bare)


def marked_missing(values: np.ndarray, marks: Sequence[str] | None) -> np.ndarray:
    """The numbers with NaN for each mark, such as -999, however it was spelled."""
    if not marks:
        return values
    return np.where(np.isin(values, parse_numbers(pd.Series(marks, dtype="str"))), np.nan, values)
