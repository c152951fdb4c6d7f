"""CSV, TSV and their kin.

Arrow reads a large, regular file. Python's ``csv`` reads any other, and knows line numbers.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import compute

from fslab.data.io.readers.base import (
    NOMINAL,
    NUMERIC,
    Column,
    Contents,
    Options,
    check_memory,
    check_size,
)
from fslab.data.io.readers.cells import split_columns
from fslab.data.io.readers.inference import TextColumns, infer_columns, missing_marks
from fslab.data.io.readers.layout import (
    HEAD_ROWS,
    Row,
    count_footer,
    fill_names,
    find_layout,
    find_names,
    is_filled,
    read_rows,
)
from fslab.data.io.readers.values import CODE
from fslab.errors import InputError

#: Below this size, the general reader is as quick.
LARGE_BYTES = 2**18
#: The separator is sniffed from the first lines, cut to this length if they are longer.
_SNIFF_LINES, _SNIFF_WIDTH = 60, 2000
_SEPARATORS, _NEARLY_ALL = ",;\t|", 0.8
_SINGLE_QUOTED = re.compile(r"(?:^|[,;\t| ])'[^'\n]*[^',;\t|\n]'(?:$|[,;\t| ])", re.M)
#: After this many columns have turned out not to be numbers, all are read as text.
_RETRIES = 3
#: The first rows, up to about this many cells, show which columns to try as numbers.
_SAMPLE_CELLS = 100_000


class _Irregular(Exception):
    """The file needs the general reader."""


def read_delimited(text: bytes, options: Options) -> Contents:
    csv.field_size_limit(2**31 - 1)
    if hint := re.match(rb'"?sep=([,;\t|])"?\n', text):  # Excel's way to name the separator
        text = text[hint.end() - 1 :]
        options = replace(options, separator=options.separator or hint[1].decode())
    separator, quote = _sniff(text, options.separator or _trained_separator(text, options))
    options = replace(options, separator=separator)
    check_size(n_lines := text.count(b"\n"), 1)
    if len(text) >= LARGE_BYTES and separator != " ":
        with suppress(pa.ArrowInvalid, _Irregular):
            return _read_regular(text, n_lines, quote, options)._replace(separator=separator)
    rows = list(_rows(io.BytesIO(text), separator, quote))
    if options.usual is not None and all(len(cells) == 1 for _, cells in rows):
        rows = list(_rows(io.BytesIO(text.rstrip(b"\n")), separator, quote, blank_lines=True))
    return read_rows(rows, options, "Line")._replace(separator=separator)


def _trained_separator(text: bytes, options: Options) -> str | None:
    """In a model's new file, the separator that gives its columns. Sniffing fails on one column."""
    if options.usual is None:
        return None
    lines = [line.decode().strip() for line in islice(io.BytesIO(text), HEAD_ROWS)]
    usual = options.usual.get("separator")
    # For a single column, use a separator that the file lacks, so that no cell is split.
    for each in sorted(_SEPARATORS + (usual or ""), key=lambda each: each in "".join(lines)):
        if find_names(list(csv.reader(lines, delimiter=each)), options) is not None:
            return each
    return usual if options.usual.get("header") is False and usual and usual in lines[0] else None


def _sniff(text: bytes, separator: str | None) -> tuple[str, str]:
    """The separator and the quote."""
    lines = [line.decode() for line in islice(io.BytesIO(text), _SNIFF_LINES) if line.strip()]
    # A separator shows on nearly every line, the header too, where a decimal comma does not.
    counts = {each: sum(each in line for line in lines) for each in separator or _SEPARATORS}
    candidates = [each for each, n in counts.items() if n > _NEARLY_ALL * max(counts.values())]
    if not candidates:
        candidates = [separator or (" " if all(" " in each.strip() for each in lines) else ",")]
    check_size(1, max((line.count(candidates[0]) for line in lines), default=0))
    sample = "".join(line[:_SNIFF_WIDTH].rstrip("\n") + "\n" for line in lines)
    single_quotes = _SINGLE_QUOTED.search(sample)
    if len(candidates) == 1 and not single_quotes:
        return candidates[0], '"'

    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=candidates)
    if dialect is None or dialect.delimiter not in candidates:
        return max(candidates, key=lines[0].count), '"'
    return dialect.delimiter, "'" if single_quotes and dialect.quotechar == "'" else '"'


def _rows(
    stream: io.BytesIO, separator: str, quote: str, blank_lines: bool = False
) -> Iterator[Row]:
    """The rows, each with the line on which it starts."""
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        for line in stream:
            yield line.decode().strip() + "\n" if separator == " " else line.decode()
        ended = True

    reader = csv.reader(lines(), delimiter=separator, quotechar=quote, skipinitialspace=True)
    start, n_rows = 1, 0
    for cells in reader:
        if ended:
            raise InputError(f"Line {start}: a quote is never closed.")
        if blank_lines or cells:
            n_rows += 1
            check_size(n_rows, len(cells))
            yield start, cells
        start = reader.line_num + 1


def _read_regular(text: bytes, n_lines: int, quote: str, options: Options) -> Contents:
    separator = str(options.separator)

    def filled_rows() -> Iterator[Row]:
        return (row for row in _rows(io.BytesIO(text), separator, quote) if is_filled(row[1]))

    rows = filled_rows()
    head = list(islice(rows, 5))
    width = max((len(cells) for _, cells in head), default=1)
    head += islice(rows, min(10 * HEAD_ROWS, _SAMPLE_CELLS // width))
    header, start, notes = find_layout(head, options)
    names, sample = fill_names(header), [cells for _, cells in head[start:]]
    check_memory(n_lines, len(names))
    if {len(cells) for cells in sample} != {len(names)}:
        raise _Irregular

    numeric, decimal = _plain_numbers(names, sample, options)
    options = replace(options, decimal=decimal)
    offset = sum(map(len, islice(io.BytesIO(text), head[start][0] - 1)))
    body = _body(text, offset, quote, options)
    if options.usual is not None and (len(names) == 1 or head[start][0] > head[start - 1][0] + 1):
        raise _Irregular  # it may have blank rows, which a model predicts for
    columns = _split(body, numeric, quote, options)
    # Arrow has read any code as a number. That is rare, so the text is searched for one.
    if (whole := _whole_columns(columns, names, options)) and _has_code(body, separator):
        numeric = [each and j not in whole for j, each in enumerate(numeric)]
        columns = _split(body, numeric, quote, options)
    if "\n" in str(columns[-1][-1]):
        raise _Irregular  # perhaps a quote that is never closed

    def where(row: int) -> str:
        return f"Line {next(islice(filled_rows(), start + row, None))[0]}"

    contents = infer_columns(names, columns, options, where)
    frame, spelling = contents.frame, dict.fromkeys(names, Column(NUMERIC, decimal))
    margins = [name for name, given in zip(names, header, strict=True) if not given]
    frame = frame.drop(columns=[name for name in margins if frame[name].isna().all()])
    return contents._replace(frame=frame, notes=notes, spelling=spelling | dict(contents.spelling))


def _whole_columns(columns: list, names: list[str], options: Options) -> set[int]:
    """The columns that start with whole numbers, and whose type is not given."""
    floats = [j for j, each in enumerate(columns) if isinstance(each, np.ndarray)]
    start = np.array([columns[j][:HEAD_ROWS] for j in floats], ndmin=2)
    whole = ~(np.floor(start) < start).any(axis=1)
    return {
        j for j, each in zip(floats, whole, strict=False) if each and not options.kind(names[j])
    }


def _has_code(body: bytes | memoryview, separator: str) -> bool:
    edge, ends = f'[\\n{re.escape(separator)} "]', pa.py_buffer(np.array([0, len(body)], np.int64))
    text = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(body)])  # no copy
    return compute.match_substring_regex(text, f"(?:^|{edge})(?:{CODE})(?:$|{edge})")[0].as_py()


def _body(text: bytes, offset: int, quote: str, options: Options) -> bytes | memoryview:
    """The rows from the offset on, if Arrow would read them as the general reader does."""
    separator = str(options.separator)
    if f" {quote}".encode() in text and re.search(f"[\n{separator}] ++{quote}".encode(), text):
        raise _Irregular
    tail = text[max(offset, len(text) - _SNIFF_WIDTH) :].decode(errors="ignore").split("\n")
    last = [(i, line.split(separator)) for i, line in enumerate(tail)]
    if count_footer([row for row in last if is_filled(row[1])], 2):
        raise _Irregular
    empty_row = re.compile(rb"\n[ %s]++(?=\n|\Z)" % re.escape(separator.encode()))
    if options.usual is None and empty_row.search(text, offset):
        return empty_row.sub(b"", text[offset:])
    return memoryview(text)[offset:]


def _split(body: bytes | memoryview, numeric: list[bool], quote: str, options: Options) -> list:
    """The columns, as numbers where that was expected and holds for every row."""
    numeric = numeric.copy()
    split = partial(
        split_columns,
        body,
        nulls=missing_marks(options)[1],
        decimal=options.decimal or ".",
        delimiter=options.separator,
        quote_char=quote,
        newlines_in_values=True,
    )
    for _ in range(_RETRIES):
        try:
            return split(numeric)
        except pa.ArrowInvalid as error:
            if not (column := re.match(r"In CSV column #(\d+)", str(error))):
                raise
            numeric[int(column[1])] = False
    return split([False] * len(numeric))


def _plain_numbers(
    names: list[str], sample: list, options: Options
) -> tuple[list[bool], str | None]:
    """Which columns Arrow can be expected to read as numbers, and the decimal mark if known."""
    cells = pa.chunked_array([np.array(sample, object).T.ravel()], pa.string())
    columns = [cells.slice(j * len(sample), len(sample)) for j in range(len(names))]
    text = TextColumns(names, columns, options)
    mark = text.decimal or ("" if options.separator == ";" else ".")
    plain = text.gap | text.words.str.fullmatch(f"[-+]?[0-9{mark}]+(?:[eE][-+]?[0-9]+)?").to_numpy()
    numeric = plain[text.codes].all(axis=1) & text.fits[mark or "."]
    numeric &= ~text.gap[text.codes].all(axis=1)
    numeric &= [options.kind(name) != NOMINAL for name in names]
    if any(each.decimal not in (None, mark) for each in options.trained.values()):
        return [False] * len(names), options.decimal  # ambiguous cells are read as in training
    return numeric.tolist(), text.decimal
