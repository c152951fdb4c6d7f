"""Columns of text cells: splitting lines into them, and finding their distinct words."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fslab.data.io.readers.base import Options
from fslab.kernels.threads import thread_count

#: Arrow pays for every column of every block, so wide tables get larger blocks.
_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN = 2**22, 2**13
#: Arrow also gives each column an index of the nulls, of 20 kB. Here that begins to count.
_WIDE = 2000


def split_columns(
    body: Any, numeric: Sequence[bool], nulls: Iterable[str], decimal: str = ".", **dialect: Any
) -> list[Any]:
    """Lines of UTF-8 as columns: float arrays where ``numeric``, and Arrow text elsewhere.

    Raises ``ArrowInvalid`` for a row of another length or a word among the numbers.
    """
    types = {str(j): pa.float64() if each else pa.string() for j, each in enumerate(numeric)}
    block_size = min(2**30, max(_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * len(types)))
    nulls = [space + each for each in nulls for space in ("", " ")]
    if len(types) > _WIDE:
        present = set(pa.array(np.frombuffer(body, np.uint8)).unique().to_pylist())
        nulls = [each for each in nulls if present.issuperset(each.encode())]
    table = csv.read_csv(
        pa.BufferReader(body if len(body) else b"\n"),
        csv.ReadOptions(
            column_names=list(types), block_size=block_size, use_threads=thread_count() > 1
        ),
        csv.ParseOptions(**dialect),
        csv.ConvertOptions(column_types=types, null_values=nulls, decimal_point=decimal),
    )
    numbers = iter(_as_block(table.select(np.flatnonzero(numeric).tolist())))
    columns = [next(numbers) if each else table.column(j) for j, each in enumerate(numeric)]
    del table
    pa.default_memory_pool().release_unused()
    return columns


def _as_block(table: pa.Table) -> np.ndarray:
    """Arrow's floats as one array of shape (columns, rows), with NaN for null."""
    block, start = np.empty((table.num_columns, table.num_rows)), 0
    for batch in table.to_batches() if block.size else ():
        tensor = batch.to_tensor(null_to_nan=True, row_major=False)
        block[:, start : start + len(batch)] = tensor.to_numpy().T
        start += len(batch)
    return block


class AmbiguousCell(Exception):
    """The first of some cells that keep a column from being numbers or dates.

    With advice, the column is refused. Without, it is nominal, and the summary says why.
    """

    def __init__(self, cells: np.ndarray, problem: str, advice: str = "") -> None:
        self.row, self.problem, self.advice = int(cells.argmax()), problem, advice

    @classmethod
    def stray(cls, cells: np.ndarray, expected: str, options: Options) -> AmbiguousCell:
        ways = ", list it in dataset.missing, or make the column nominal in dataset.types"
        advice = f"Correct it{' or leave it blank' if options.trained else ways}."
        return cls(cells, f"is not {expected}", advice)


class Words(NamedTuple):
    """Text columns as codes into their distinct words, so that each word is parsed once."""

    codes: np.ndarray  #: of shape (columns, rows)
    words: pd.Series

    @classmethod
    def of(cls, columns: Sequence[pa.ChunkedArray]) -> Words:
        cells = pa.chunked_array([part for each in columns for part in each.chunks], pa.string())
        encoded = cells.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
        encoded = encoded.combine_chunks()
        codes = encoded.indices.to_numpy().reshape(len(columns), len(columns[0]) if columns else 0)
        return cls(codes, pd.Series(encoded.dictionary.fill_null(""), dtype="str"))


@lru_cache(maxsize=256)
def nominal_type(values: tuple[str, ...]) -> pd.CategoricalDtype:
    """The type of a nominal column. Thousands of columns may share one."""
    return pd.CategoricalDtype(pd.Index(values, dtype="str"))


def in_order(values: Iterable[str]) -> tuple[str, ...]:
    """Distinct values in an order that no row order changes: numbers by size, then words."""
    number = re.compile(r"-?[0-9]+(\.[0-9]+)?").fullmatch
    return tuple(sorted(set(values), key=lambda v: (float(v) if number(v) else np.inf, v)))


def categorical(cells: np.ndarray, labels: np.ndarray, declared: Any = None) -> pd.Categorical:
    """The nominal column ``labels[cells]``, in which None and undeclared labels are missing."""
    codes, used = pd.factorize(cells)
    texts = labels[used].tolist()
    values = declared or in_order(text for text in texts if text is not None)
    position = {value: code for code, value in enumerate(values)}
    recode = np.array([position.get(text, -1) for text in texts], np.int32)
    return pd.Categorical.from_codes(recode[codes], dtype=nominal_type(values), validate=False)
