"""CSV, TSV and their kin.

Arrow reads a large, regular file. Python's ``csv`` reads any other, and knows line numbers.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from fslab.data.readers.base import NOMINAL, Contents, Options, check_size
from fslab.data.readers.cells import split_columns
from fslab.data.readers.inference import TextColumns, infer_frame, missing_marks
from fslab.data.readers.layout import HEAD_ROWS, Row, fill_names, find_layout, is_filled, read_rows
from fslab.errors import InputError

#: Below this size, the general reader is as quick.
LARGE_BYTES = 2**18
#: The separator is sniffed from the first lines, cut to this length if they are longer.
_SNIFF_LINES, _SNIFF_BYTES = 60, 2**14
_SEPARATORS = ",;\t|"
#: The first rows, up to about this many cells, show which columns to try as numbers.
_SAMPLE_CELLS = 100_000


def read_delimited(text: bytes, options: Options) -> Contents:
    if hint := re.match(rb'"?sep=([,;\t|])"?\n', text):  # Excel's way to name the separator
        text = text[hint.end() - 1 :]
        options = replace(options, separator=options.separator or hint[1].decode())
    separator, quote = _sniff(text, options.separator)
    options = replace(options, separator=separator)
    if len(text) >= LARGE_BYTES and separator != " ":
        with suppress(pa.ArrowInvalid, _Irregular):
            return _read_regular(text, quote, options)
    return read_rows(list(_rows(io.BytesIO(text), separator, quote)), options, "Line")


class _Irregular(Exception):
    """The file needs the general reader."""


def _sniff(text: bytes, separator: str | None) -> tuple[str, str]:
    """The separator and the quote."""
    from clevercsv import Detector

    lines = [line.decode() for line in islice(io.BytesIO(text), _SNIFF_LINES) if line.strip()]
    sample = "".join(lines)
    if len(sample) > _SNIFF_BYTES:
        sample = "".join(lines[:1] + [line for line in lines[1:] if len(line) < 1000])
        sample = sample[:_SNIFF_BYTES]
    # A separator shows on nearly every line, the header too, where a decimal comma does not.
    counts = {each: sum(each in line for line in lines) for each in separator or _SEPARATORS}
    candidates = [each for each, n in counts.items() if n == max(counts.values()) and n]
    if not candidates:
        candidates = [separator or (" " if all(" " in each.strip() for each in lines) else ",")]
    if len(candidates) == 1 and "'" not in sample:
        return candidates[0], '"'
    dialect = Detector().detect(sample, delimiters=candidates)
    found = dialect.delimiter if dialect and dialect.delimiter in candidates else candidates[0]
    return found, "'" if dialect and dialect.quotechar == "'" else '"'


def _rows(stream: io.BytesIO, separator: str, quote: str) -> Iterator[Row]:
    """The rows that are not empty, each with the line on which it starts."""
    csv.field_size_limit(2**31 - 1)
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
        if is_filled(cells):
            n_rows += 1
            check_size(n_rows, len(cells))
            yield start, cells
        start = reader.line_num + 1


def _read_regular(text: bytes, quote: str, options: Options) -> Contents:
    separator = str(options.separator)
    rows = _rows(io.BytesIO(text), separator, quote)
    head = list(islice(rows, 5))
    width = max((len(cells) for _, cells in head), default=1)
    head += islice(rows, min(10 * HEAD_ROWS, _SAMPLE_CELLS // width))
    header, start, notes = find_layout(head, options.header)
    names, sample = fill_names(header), [cells for _, cells in head[start:]]
    check_size(text.count(b"\n"), len(names))
    padded_quotes = quote.encode() in text and f"{separator} {quote}".encode() in text
    if {len(cells) for cells in sample} != {len(names)} or padded_quotes:
        raise _Irregular

    numeric, decimal = _plain_numbers(names, sample, options)
    stream = io.BytesIO(text)
    offset = sum(map(len, islice(stream, head[start][0] - 1)))
    quoted = quote.encode() in text
    if quoted and text.count(quote.encode()) % 2:
        raise _Irregular
    columns = split_columns(
        memoryview(text)[offset:],
        numeric,
        missing_marks(options)[1],
        decimal or ".",
        delimiter=separator,
        quote_char=quote,
        newlines_in_values=quoted,
    )
    options = replace(options, decimal=decimal)

    def where(row: int) -> str:
        return (
            f"Line {next(islice(_rows(io.BytesIO(text), separator, quote), start + row, None))[0]}"
        )

    if re.search(rb"\n[ %s]+(?:\n|$)" % re.escape(separator.encode()), text):
        raise _Irregular  # a row of empty cells
    frame = infer_frame(names, columns, options, where)
    margins = [n for n, given in zip(names, header, strict=True) if not given]
    return Contents(frame.drop(columns=[n for n in margins if frame[n].isna().all()]), notes=notes)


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
    numeric &= [options.types.get(name) != NOMINAL for name in names]
    return numeric.tolist(), text.decimal
