"""Dates and times as people and spreadsheets spell them."""

import re

import numpy as np
import pandas as pd

from fslab.data.io.readers.base import ISO, Options
from fslab.data.io.readers.cells import AmbiguousCell
from fslab.errors import InputError

#: What could be a date: a year of four digits or two, a month and a day, in any order.
DATE_SHAPE = (
    r"(?:(?:[0-9]{1,4}[-/. ]{1,2}(?:[0-9]{1,2}|[A-Za-z]{3,9})|[A-Za-z]{3,9} [0-9]{1,2})"
    r"[-/., ]{1,2}[0-9]{1,4}|[0-9]{1,2}[A-Za-z]{3}[0-9]{2,4})(?:,?[ T:][0-9]{1,2}:[0-9].*)?"
)
#: What is surely a date, in whatever language or format: a day, a month and a full year.
SURE_DATE = (
    r"(?:\pL{2,9}[.,]* )?(?:(?:[0-3]?[0-9](?:st|nd|rd|th)?[-/. ]+(?:[0-3]?[0-9]|\pL{3,9})"
    r"|\pL{3,9}\.? [0-3]?[0-9](?:st|nd|rd|th)?)[-/., ]+(?:19|20)[0-9]{2}"
    r"|(?:19|20)[0-9]{2}[-/.年] ?[01]?[0-9][-/.月] ?[0-3]?[0-9]日?)(?:,?[ T][0-9]{1,2}:[0-9].*)?"
)
_DAYS = [
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y"),
    *("%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d%b%Y", "%d%b%y", "%Y-%m-%d"),
]
#: Any cell may add one of these to its day: Excel leaves the time out at midnight.
_TIMES = [
    *(" %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S %z"),
    *(" %H:%M:%S %Z", ", %H:%M", ", %H:%M:%S", ":%H:%M:%S"),
]
#: ``strptime`` puts a year of two digits between 1969 and 2068. Past this one, that is doubtful.
_LAST_LIKELY_YEAR = 2040
_NO_DATE = np.datetime64("NaT", "us")


def parse_dates(words: pd.Series, date_format: str) -> np.ndarray:
    """Each word as a time, in UTC if it names a zone; NaT if it is not in the format."""
    words = words.mask(words.isin(["now", "today"]))  # pandas would parse it as now
    try:
        dates = pd.to_datetime(words, format=date_format, errors="coerce", utc=True)
    except ValueError, re.error:
        raise InputError(f"{date_format!r} is not a date format.") from None
    return dates.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)


def read_dates(
    cells: pd.Series, options: Options, trained: str | None
) -> tuple[np.ndarray, str] | None:
    """A column's dates and their format, or None if most cells are not dates in one format."""
    codes, distinct = pd.factorize(cells)
    words, known = pd.Series(distinct, dtype="str"), codes >= 0
    iso = words.str.match("[0-9]{4}-[0-9]{2}-[0-9]")
    given = options.date_format or trained
    if iso.all():
        formats = [ISO]
    elif given and not np.isnat(_parse(words, given)).all():
        formats = [given]
    else:
        shaped = words[words.str.fullmatch(DATE_SHAPE)]
        sample = shaped[:: 1 + len(shaped) // 20]
        formats = [each for each in [ISO, *_DAYS] if not np.isnat(_parse(sample, each)).all()]
    readings = {each: np.append(_parse(words, each), _NO_DATE) for each in formats}
    wrong = {each: np.isnat(dates[codes]) & known for each, dates in readings.items()}
    best = min(wrong, key=lambda each: wrong[each].sum(), default=None)
    if best is None or (2 * wrong[best].sum() >= known.sum() and not trained):
        return None
    if wrong[best].any():
        raise AmbiguousCell.stray(wrong[best], f"a date in the format {best!r}", options)
    dates = readings[best][codes]
    for other, others in readings.items():
        if not wrong[other].any() and (differ := (dates != others[codes]) & known).any():
            advice = f"Give dataset.date_format, as {best!r} or {other!r}."
            raise AmbiguousCell(differ, "could have the day or the month first", advice)
    if "%y" in best:
        dates = _in_century(dates, options.first_year, np.append(~iso, False)[codes])
    return dates, best


def _parse(words: pd.Series, day: str) -> np.ndarray:
    """The words that are in the format, with or without a time, and those in ISO 8601."""
    dates = np.full(len(words), _NO_DATE)
    timed = (
        [] if re.search("%[HIMSfpXc]", day) else [day.replace(ISO, "%Y-%m-%d") + t for t in _TIMES]
    )
    shapes = {day: ""} | dict.fromkeys(timed, ":") | {ISO: "^[0-9]{4}-[0-9]{2}-"}
    for each, shape in shapes.items():
        if (left := np.isnat(dates)).any():
            left[left] = words[left].str.contains(shape)
            dates[left] = parse_dates(words[left], each)
    return dates


def _in_century(dates: np.ndarray, first_year: int | None, short: np.ndarray) -> np.ndarray:
    """The dates, with the ``short`` years moved into the century that starts at ``first_year``."""
    months = dates.astype("M8[M]")
    years = np.where(short, months.astype(np.int64) // 12 + 1970, 0)
    if first_year is not None:
        shift = np.where(short, first_year + (years - first_year) % 100 - years, 0)
        return dates - months + (months + (12 * shift).astype("m8[M]"))
    if (late := years > _LAST_LIKELY_YEAR).any():
        year = years[late.argmax()]
        advice = "Give the earliest year that two digits can mean, as in dataset.first_year=1930."
        raise AmbiguousCell(late, f"could be in {year - 100} or {year}", advice)
    return dates
