"""Writing a table safely: whole or not at all, and with no text that a spreadsheet would run."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from fslab.data.io.readers.arff_header import quote
from fslab.data.io.readers.base import check_names
from fslab.data.io.readers.values import EXACT
from fslab.data.schema import as_text
from fslab.errors import InputError, require

_COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20 - 1, 2**14
#: More numbers than this are spelled all at once.
_MANY_NUMBERS = 5000


def write_table(
    frame: pd.DataFrame, path: str | os.PathLike | None, *, overwrite: bool = False
) -> None:
    """Write a frame, without its index, in the format that the path's suffix names.

    The suffix is .csv, .tsv or .arff, each of which may be compressed, .parquet or .xlsx. With
    no path, CSV goes to standard output. In CSV and TSV, text that a spreadsheet would take for
    a formula gets a leading apostrophe.
    """
    frame = frame.rename(columns=str)
    check_names(frame.columns.tolist())
    if path is None:
        _write_delimited(frame, sys.stdout, ",")
        return
    path = Path(path).expanduser()
    check_destination(path, overwrite=overwrite)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".fslab-", dir=path.parent) as folder:
            _writer(path)(frame, Path(folder) / path.name)
            check_destination(path, overwrite=overwrite)
            (Path(folder) / path.name).replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def csv_text(frame: pd.DataFrame) -> str:
    """What ``write_table`` would write to a CSV file."""
    _write_delimited(frame, text := io.StringIO(), ",")
    return text.getvalue()


def check_destination(path: str | os.PathLike, *, overwrite: bool = False) -> None:
    """Refuse a path that ``write_table`` would refuse, so that no work is done in vain."""
    _writer(Path(path))
    require(
        overwrite or not os.path.lexists(Path(path).expanduser()),
        f"{path} exists. Choose another name, or ask to overwrite it.",
    )


def _writer(path: Path) -> Callable[[pd.DataFrame, Path], None]:
    compressed = path.suffix.lower() in (*_COMPRESSIONS, ".zip")
    suffix = (path.with_suffix("") if compressed else path).suffix.lower()
    writers: dict[str, Callable[[pd.DataFrame, Path], None]] = {
        ".csv": lambda frame, path: _write_delimited(frame, path, ","),
        ".tsv": lambda frame, path: _write_delimited(frame, path, "\t"),
        ".arff": _write_arff,
    }
    if not compressed:
        writers[".parquet"] = lambda frame, path: frame.to_parquet(path, index=False)
        writers[".xlsx"] = _write_excel
    require(suffix in writers, f"{path} must end in .csv, .tsv, .arff, .parquet or .xlsx.")
    return writers[suffix]


def _text_columns(frame: pd.DataFrame, kinds: str = "O") -> list[str]:
    return frame.columns[[each.kind in kinds for each in frame.dtypes.tolist()]].tolist()


def _respelled(column: pd.Series, spell: Callable[[str], str]) -> pd.Series:
    codes, values = pd.factorize(column)
    texts = np.array([*(spell(as_text(value)) for value in values), None], object)
    return pd.Series(texts[codes], column.index, object)


def inert(text: str) -> str:
    runs = re.match(r"[\t\r]|\s*[-=+@]", text)
    harmless = re.fullmatch(r"[-+]+|[-+][0-9.]+(?:[eE][-+]?[0-9]+)?", text)
    return "'" + text if runs and not harmless else text


def _number(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) <= EXACT else repr(float(value))


def _numbers(values: np.ndarray) -> np.ndarray:
    """``_number`` of each value, by Arrow in the range where it spells them the same."""
    texts = pa.array(values, from_pandas=True).cast(pa.string()).to_numpy(zero_copy_only=False)
    sizes = np.abs(values)
    others = np.flatnonzero((sizes >= 1e9) | (sizes < 1e-4))
    codes, distinct = pd.factorize(values[others])
    texts[others] = np.array([_number(each) for each in distinct.tolist()], object)[codes]
    return texts


def _write_delimited(frame: pd.DataFrame, target: Any, separator: str) -> None:
    header = [inert(str(name)) for name in frame.columns]
    frame = frame.reset_index(drop=True).set_axis(range(len(header)), axis=1)
    for name in _text_columns(frame):
        frame[name] = _respelled(frame[name], inert)
    if len(floats := _text_columns(frame, "f")) * len(frame) > _MANY_NUMBERS:
        block = frame[floats].to_numpy(np.float64, na_value=np.nan)
        texts = _numbers(block.ravel()).reshape(block.shape)
        spelled = pd.DataFrame(texts, columns=floats, dtype=object, copy=False)
        frame = pd.concat([frame.drop(columns=floats), spelled], axis=1).sort_index(axis=1)
    frame.to_csv(
        target, sep=separator, index=False, header=header, float_format=_number, lineterminator="\n"
    )


def _write_arff(frame: pd.DataFrame, path: Path) -> None:
    kinds, frame = dict.fromkeys(frame.columns, "numeric"), frame.copy(deep=False)
    for name in _text_columns(frame, "m"):
        frame[name] = frame[name].dt.total_seconds()
    for name in _text_columns(frame, "Ob"):
        values = map(as_text, pd.Categorical(frame[name]).categories)
        kinds[name] = "{" + ",".join(dict.fromkeys(map(quote, values))) + "}"
        kinds[name] = "string" if kinds[name] == "{}" else kinds[name]
        frame[name] = _respelled(frame[name], quote)
    for name in _text_columns(frame, "M"):
        times = pd.to_datetime(frame[name], utc=True)
        fraction = times.dt.microsecond.any()  # Java reads any digits here as milliseconds
        kinds[name] = f"date \"yyyy-MM-dd'T'HH:mm:ss{'.SSS' if fraction else ''}\""
        frame[name] = times.dt.strftime("%Y-%m-%dT%H:%M:%S.%f").str[: -3 if fraction else -7]

    def spell(cell: Any) -> str:
        if isinstance(cell, float) and cell == cell:
            return _number(cell).replace("inf", "Infinity")
        return "?" if pd.isna(cell) else str(cell)

    lines = [f"@relation {quote(path.name.partition('.')[0])}"]
    lines += [f"@attribute {quote(name)} {kind}" for name, kind in kinds.items()]
    lines += ["@data", *(",".join(map(spell, row)) for row in frame.itertuples(False, None))]
    with _open(path) as file:
        file.writelines(line.encode() + b"\n" for line in lines)


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    """A file to write bytes to, compressed as its suffix says."""
    if path.suffix.lower() == ".zip":
        with (
            ZipFile(path, "w", ZIP_DEFLATED) as archive,
            archive.open(path.stem, "w", force_zip64=True) as file,
        ):
            yield file
    else:
        with _COMPRESSIONS.get(path.suffix.lower(), open)(path, "wb") as file:
            yield file


def _write_excel(frame: pd.DataFrame, path: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    require(
        len(frame) <= _EXCEL_ROWS and frame.shape[1] <= _EXCEL_COLUMNS,
        f"A sheet holds {_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} columns. Write CSV or Parquet.",
    )
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        try:
            frame.to_excel(writer, index=False)
        except IllegalCharacterError:
            raise InputError("A sheet cannot hold control characters. Write CSV.") from None
        for row in writer.book.active.iter_rows():
            for cell in row:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
