"""Tables whose columns come typed: Parquet, Feather, and frames of pandas, Polars or Arrow."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, types

from fslab.data.io.readers.base import (
    MAX_BYTES,
    NOMINAL,
    Contents,
    Options,
    check_memory,
    check_names,
)
from fslab.data.io.readers.inference import infer_columns
from fslab.data.io.readers.values import EXACT
from fslab.data.ordered import as_numbers
from fslab.data.schema import as_text
from fslab.errors import require


def read_parquet(source: bytes | Path, options: Options) -> Contents:
    """Read a file's bytes, or a folder of files, whose subfolders may name values of a column."""
    from pyarrow import dataset

    parquet = dataset.ParquetFileFormat()
    if isinstance(source, Path):
        whole = dataset.dataset(source, format=parquet, partitioning="hive")
        parts = list(whole.get_fragments())
        schemas = [whole.schema, *(part.physical_schema for part in parts)]
        whole = whole.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))
    else:
        parts = [whole := parquet.make_fragment(pa.BufferReader(source))]
    check_memory(sum(part.metadata.num_rows for part in parts), parts[0].metadata.num_columns)
    size = sum(group.total_byte_size for part in parts for group in part.row_groups)
    require(size <= MAX_BYTES, f"It unpacks to {size:,} bytes; the limit is {MAX_BYTES:,}.")
    return read_arrow(whole.to_table(use_threads=False), options)


def read_arrow(table: pa.Table, options: Options) -> Contents:
    """A stored table. Its text stays text, and its categories stay nominal."""
    # pandas stores its index last, where it would pass for the target.
    from_pandas = table.schema.pandas_metadata or {}
    index = from_pandas.get("index_columns", [])
    stored = list(zip(table.column_names, table.columns, strict=True))
    stored = [each for each in stored if not each[0].startswith("__index_level_")]
    stored.sort(key=lambda each: each[0] not in index)
    nominal = [name for name, column in stored if _is_text(column.type)]
    described = from_pandas.get("columns", [])
    nominal += [each["name"] for each in described if each["pandas_type"] == "categorical"]
    return _read_columns(stored, nominal, options)


def read_frame(frame: Any, options: Options) -> Contents:
    """A frame in memory. Its text is typed like a CSV file's, but text of digits stays text."""
    if isinstance(frame, pd.DataFrame):
        stored = [(str(name), _from_pandas(column)) for name, column in frame.items()]
    else:
        table = pa.table(frame)
        stored = list(zip(table.column_names, table.columns, strict=True))
    nominal = [name for name, column in stored if _share_matching(column, "[0-9]+") == 1]
    return _read_columns(stored, nominal, options)


def _read_columns(stored: Sequence[tuple[str, Any]], nominal: list, options: Options) -> Contents:
    require(stored, "It has no columns.")
    names = [name for name, _ in stored]
    check_names(names)
    undecided = {name for name in nominal if not options.kind(name)}
    remarks = {
        name: "its numbers are stored as text"
        for name, column in stored
        if name in undecided and _share_matching(column, "[-+]?[0-9.,]*[0-9]") > 0.5
    }
    options = replace(options, types=dict.fromkeys(nominal, NOMINAL) | dict(options.types))
    columns = [_column(column, options.kind(name), options) for name, column in stored]
    contents = infer_columns(names, columns, options, lambda row: f"Row {row + 1}")
    return contents._replace(remarks=remarks | dict(contents.remarks))


def _share_matching(column: pa.ChunkedArray, pattern: str) -> float:
    """The share of a text column's known cells that match a regular expression."""
    if not _is_text(column.type):
        return 0
    matches = compute.match_substring_regex(column.cast(pa.string()), f"^(?:{pattern})$")
    return compute.mean(matches).as_py() or 0


def _from_pandas(column: pd.Series) -> pa.ChunkedArray:
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.rename_categories(as_text)
        cells = pa.array(column, from_pandas=True)
        return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    return _as_words(column.astype(object).where(column.notna(), None))  # a mixture of types


def _as_words(cells: Any) -> pa.ChunkedArray:
    words = [None if cell is None or cell != cell else as_text(cell) for cell in cells]
    return pa.chunked_array([words], pa.string())


def _is_text(stored: pa.DataType) -> bool:
    return stored in (pa.string(), pa.large_string(), pa.string_view())


def _column(column: pa.ChunkedArray, kind: str | None, options: Options) -> Any:
    """A finished column, or Arrow text to be typed like a CSV file's."""
    stored = column.type
    if kind != NOMINAL:
        if types.is_floating(stored) or types.is_integer(stored):
            numbers = column.to_numpy().astype(np.float64, copy=False)
            if kind or types.is_floating(stored) or not (np.abs(numbers) > EXACT).any():
                return numbers
        if types.is_timestamp(stored) or types.is_date(stored):
            return column.to_numpy().astype("datetime64[us]")
        of_pandas = getattr(stored, "extension_name", "").startswith("pandas.")
        if types.is_temporal(stored) or of_pandas:  # times, durations, periods and intervals
            return as_numbers(column.to_pandas())
        if types.is_decimal(stored):
            return column.cast(pa.string()).cast(pa.float64()).to_numpy()
        if types.is_boolean(stored) and kind:
            return column.cast(pa.float64()).to_numpy()
    if types.is_dictionary(stored) and kind in (None, NOMINAL):
        if _is_text(stored.value_type):  # pandas takes neither views nor unsigned codes
            column = column.cast(pa.dictionary(pa.int32(), pa.string(), stored.ordered))
        values = pd.Categorical(column.to_pandas()).rename_categories(as_text)
        return values.remove_categories(values.categories.intersection(options.missing or []))
    if _is_text(stored) or types.is_integer(stored):
        return column.cast(pa.string())
    return _as_words(column.to_pylist())
