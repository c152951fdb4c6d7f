"""Parquet, whose columns come typed."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import types

from fslab.data.io.readers.base import (
    MAX_BYTES,
    NOMINAL,
    Contents,
    Options,
    check_memory,
    check_names,
)
from fslab.data.io.readers.inference import infer_columns
from fslab.data.schema import as_text
from fslab.errors import require


def read_parquet(data: bytes, options: Options) -> Contents:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(data))
    about = file.metadata
    check_memory(about.num_rows, about.num_columns)
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    require(size <= MAX_BYTES, f"It unpacks to {size:,} bytes; the limit is {MAX_BYTES:,}.")
    table = file.read(use_threads=False)

    # pandas stores its index last, where it would pass for the target.
    from_pandas = table.schema.pandas_metadata or {}
    index = from_pandas.get("index_columns", [])
    stored = list(zip(table.column_names, table.columns, strict=True))
    stored = [each for each in stored if not each[0].startswith("__index_level_")]
    stored.sort(key=lambda each: each[0] not in index)
    require(stored, "It has no columns.")
    names = [name for name, _ in stored]
    check_names(names)

    # Text stays text, and pandas' categories stay nominal though they are stored as numbers.
    nominal = [name for name, column in stored if _is_text(column.type)]
    described = from_pandas.get("columns", [])
    nominal += [each["name"] for each in described if each["pandas_type"] == "categorical"]
    options = replace(options, types=dict.fromkeys(nominal, NOMINAL) | dict(options.types))
    columns = [_column(column, options.kind(name), options) for name, column in stored]
    return infer_columns(names, columns, options, lambda row: f"Row {row + 1}")


def _is_text(stored: pa.DataType) -> bool:
    return bool(types.is_string(stored) or types.is_large_string(stored))


def _column(column: pa.ChunkedArray, kind: str | None, options: Options) -> Any:
    """A finished column, or Arrow text to be typed like a CSV file's."""
    stored = column.type
    if kind != NOMINAL:
        if types.is_floating(stored) or types.is_integer(stored):
            return column.to_numpy().astype(np.float64, copy=False)
        if types.is_timestamp(stored) or types.is_date(stored):
            return column.to_numpy().astype("datetime64[us]")
        if types.is_duration(stored):
            return column.to_numpy() / np.timedelta64(1, "s")
        if types.is_decimal(stored):
            return column.cast(pa.string()).cast(pa.float64()).to_numpy()
        if types.is_boolean(stored) and kind:
            return column.cast(pa.float64()).to_numpy()
    if types.is_dictionary(stored) and kind in (None, NOMINAL):
        values = pd.Categorical(column.to_pandas()).rename_categories(as_text)
        return values.remove_categories(values.categories.intersection(options.missing or []))
    if _is_text(stored) or types.is_integer(stored):
        return column.cast(pa.string())
    cells = [None if cell is None or cell != cell else as_text(cell) for cell in column.to_pylist()]
    return pa.chunked_array([cells], pa.string())
