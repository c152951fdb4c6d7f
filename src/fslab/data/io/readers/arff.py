"""Weka's ARFF format, dense or sparse, and KEEL's dialect of it.

Arrow splits a plain body at its commas. Any other body is first rewritten, line by line, into
a form that Arrow can split.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fslab.data.io.readers.arff_header import (
    VALUE,
    Attribute,
    Header,
    quote,
    read_header,
    split_at_spaces,
    tokenize,
    unquote,
)
from fslab.data.io.readers.base import (
    DATE,
    NOMINAL,
    NUMERIC,
    Contents,
    Options,
    assemble,
    check_memory,
)
from fslab.data.io.readers.cells import Words, categorical, split_columns
from fslab.data.io.readers.dates import parse_dates
from fslab.data.io.readers.values import parse_numbers
from fslab.errors import InputError, require

#: ARFF's mark for a missing value, KEEL's, and an empty cell.
_MISSING = ("?", "<null>", "")
#: Separates the cells of rewritten lines: ASCII's unit separator.
_UNIT = "\x1f"

_COMMENT_LINE = re.compile(rb"^[ \t]*%.*", re.M)
_SPARSE_ENTRY = re.compile(rf"\s*+([0-9]{{1,9}})\s++({VALUE})\s*+,?")
_ONE_VALUE = re.compile(rf"\s*+(?:{VALUE})?\s*+")


def read_arff(text: bytes, options: Options) -> Contents:
    header = read_header(text)
    attributes = [_retyped(each, options.kind(each.name)) for each in header.attributes]
    body = text[header.n_bytes :]
    check_memory(body.count(b"\n"), len(attributes))
    numbers, (codes, words) = _split(body, header, [each.kind == NUMERIC for each in attributes])

    tokens = words.str.strip()
    texts = pd.Series([unquote(token) for token in tokens.tolist()], dtype="str")
    blank = tokens.isin(_MISSING).to_numpy()
    missing = blank
    if options.missing is not None:
        missing = ((tokens == "") | texts.isin(options.missing)).to_numpy()
    labels = np.where(missing, np.array(None), texts.to_numpy(object))
    floats = parse_numbers(texts)
    not_a_number = np.isnan(floats) & (texts.str.lower() != "nan").to_numpy()

    columns, text_columns = [], iter(codes)
    for j, attribute in enumerate(attributes):
        if j in numbers:
            columns.append(numbers[j])
            continue
        cells = next(text_columns)
        column: Any
        if attribute.kind == NUMERIC:
            column = floats[cells]
            wrong = not_a_number[cells]
        elif attribute.kind == DATE:
            column = parse_dates(texts.iloc[cells], attribute.date_format)
            wrong = np.isnat(column)
        else:
            values = attribute.values
            if options.missing is not None and values:
                marks = labels[cells[blank[cells]]].tolist()
                kept = dict.fromkeys([*values, *filter(None, marks)])
                values = tuple(each for each in kept if each not in options.missing)
            column = categorical(cells, labels, values)
            wrong = column.codes < 0
        if (wrong := wrong & ~blank[cells] & ~missing[cells]).any():
            row = int(wrong.argmax())
            line = next(islice(_lines(body, header), row, None))[0]
            raise InputError(f"Line {line}: {_mismatch(attribute, texts[cells[row]])}")
        columns.append(column)
    return Contents(assemble([each.name for each in attributes], columns), header.output)


def _retyped(attribute: Attribute, kind: str | None) -> Attribute:
    if kind in (None, attribute.kind) or (kind, attribute.kind) == (NUMERIC, DATE):
        return attribute
    return Attribute(attribute.name, str(kind))


def _mismatch(attribute: Attribute, text: str) -> str:
    expected = {NUMERIC: "a number", NOMINAL: "a declared value", DATE: "a date as declared"}
    return f"{text[:40]!r} is not {expected[attribute.kind]}, in column {attribute.name!r}."


def _split(body: bytes, header: Header, numeric: list[bool]) -> tuple[dict[int, np.ndarray], Words]:
    """The columns that were read as numbers, by position, and the rest as words."""

    def split(lines: bytes, delimiter: str, numeric: list[bool]) -> tuple[dict, Words]:
        columns = split_columns(lines, numeric, _MISSING, delimiter=delimiter, quote_char=False)
        numbers = {j: each for j, each in enumerate(columns) if numeric[j]}
        return numbers, Words.of([each for j, each in enumerate(columns) if not numeric[j]])

    if len(numeric) > 1:  # with one column, a line of spaces would pass for a row
        with suppress(pa.ArrowInvalid):
            plain = _COMMENT_LINE.sub(b"", body) if b"%" in body else body
            numbers, words = split(plain, ",", numeric)
            if all(map(_ONE_VALUE.fullmatch, words.words.tolist())):
                return numbers, words
    rewritten = b"".join(_dense_lines(body, header))
    with suppress(pa.ArrowInvalid):
        return split(rewritten, _UNIT, numeric)
    return split(rewritten, _UNIT, [False] * len(numeric))


def _lines(body: bytes, header: Header) -> Iterator[tuple[int, str]]:
    """The lines that hold a row, with their numbers."""
    for number, raw in enumerate(io.BytesIO(body), header.n_lines + 1):
        if (line := raw.decode().strip()) and line[0] != "%":
            yield number, line


def _dense_lines(body: bytes, header: Header) -> Iterator[bytes]:
    # What a sparse row leaves out is zero, which in a nominal column is the first value.
    zeros = [
        quote(each.values[0]) if each.values else "0" if each.kind == NUMERIC else "?"
        for each in header.attributes
    ]
    for number, line in _lines(body, header):
        try:
            require(_UNIT not in line, "it holds a control character.")
            cells = _sparse_row(line, zeros) if line[0] == "{" else _dense_row(line, len(zeros))
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
        yield (_UNIT.join(cells) or "?").encode() + b"\n"


def _without_weight(tokens: list[str]) -> list[str]:
    if len(tokens) < 4 or tokens[-3] != "{" or tokens[-1] != "}":
        return tokens
    require(
        re.fullmatch(r"1(\.0*)?", tokens[-2]),
        f"the row has the weight {tokens[-2][:40]}, and weights in files are not supported. "
        "Remove them, or repeat the rows.",
    )
    return tokens[: -4 if tokens[-4] == "," else -3]


def _dense_row(line: str, width: int) -> list[str]:
    tokens = _without_weight(tokenize(line))
    require("{" not in tokens and "}" not in tokens, "a value with a brace needs quotes.")
    cells = [token for token in tokens if token != ","]
    if len(cells) != width or len(tokens) not in (width, 2 * width - 1):
        if "," in tokens:  # an empty cell is missing, and a comma may end the line
            cells = [""]
            for token in tokens:
                require(token == "," or not cells[-1], f"a comma must precede {token[:40]!r}.")
                if token == ",":
                    cells.append("")
                else:
                    cells[-1] = token
            cells = cells[:width] if cells[width:] == [""] else cells
        else:
            cells = split_at_spaces(tokens)
    require(len(cells) == width, f"it has {len(cells)} values, but {width} are declared.")
    return cells


def _sparse_row(line: str, zeros: list[str]) -> list[str]:
    cells, seen, at = zeros.copy(), set(), 1
    while entry := _SPARSE_ENTRY.match(line, at):
        index, at = int(entry[1]), entry.end()
        if index >= len(cells) or index in seen:
            raise InputError(f"index {index} comes twice, or is past the last attribute.")
        seen.add(index)
        cells[index] = entry[2]
    require(
        _without_weight(tokenize(line[at:])) == ["}"],
        f"expected an index and a value, or a closing brace, at {line[at : at + 40]!r}.",
    )
    return cells
