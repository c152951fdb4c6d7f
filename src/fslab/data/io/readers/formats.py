"""Telling a file's format from its contents, and reading it."""

import io
import json
import lzma
import re
import struct
import zipfile
import zlib
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from fslab.data.io.readers.arff import read_arff
from fslab.data.io.readers.base import Contents, Options, assemble, check_memory
from fslab.data.io.readers.delimited import read_delimited
from fslab.data.io.readers.excel import read_excel
from fslab.data.io.readers.files import as_utf8, unpack
from fslab.data.io.readers.typed import read_arrow, read_frame, read_parquet
from fslab.data.io.readers.values import marked_missing
from fslab.errors import InputError, require

_ARFF = re.compile(rb"(?:\s++|%[^\n]*+)*+@(?:relation|attribute)\b", re.I)
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")
_JSON = re.compile(rb'\s*(?:\[\s*[\[{]|\{\s*")')
_SVMLIGHT = re.compile(
    rb"(?:\s++|#[^\n]*+)*+[-+.0-9e]+(?:[ \t]+(?:qid|[0-9]+):[-+.0-9eE]+)+\s*[\n#]"
)
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)
#: How the files start that are taken for tables, but cannot be read.
_UNREADABLE = {
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML",
    rb"\$FL[23]": "an SPSS file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"SQLite format": "an SQLite database",
    rb"%PDF": "a PDF document",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "a zstd, 7z or RAR archive",
}


def read_file(source: Any, options: Options, name: str) -> Contents:
    """Read a table from a path, in any format, or from a frame. Errors call it ``name``."""
    try:
        contents = _read(source, options)
    except MemoryError:
        raise InputError(f"Cannot read {name}. It does not fit in memory.") from None
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from None
    except (*_DAMAGE, NotImplementedError) as error:
        reason = getattr(error, "strerror", None) or f"It is damaged: {str(error)[:200]}"
        raise InputError(f"Cannot read {name}. {reason.strip().rstrip('.')}.") from None
    if marks := options.missing:
        columns = [column.array for _, column in contents.frame.items()]
        columns = [marked_missing(c, marks) if c.dtype.kind == "f" else c for c in columns]
        return contents._replace(frame=assemble(contents.frame.columns.tolist(), columns))
    return contents


def _read(source: Any, options: Options) -> Contents:
    if not isinstance(source, Path):
        return read_frame(source, options)
    if source.is_dir():
        return read_parquet(source, options)
    data = unpack(source)
    require(data, "It is empty.")
    if data.startswith(b"PAR1"):
        return read_parquet(data, options)
    if data.startswith(b"ARROW1"):
        return read_arrow(pa.ipc.open_file(data).read_all(), options)
    if data.startswith(_WORKBOOK):
        return read_excel(data, options)
    if _STATA.match(data):
        return _read_foreign(_stata, data, "a Stata file", options)
    for start, kind in _UNREADABLE.items():
        require(not re.match(start, data), f"It is {kind}. Save its table as CSV or Parquet.")
    text, notes = as_utf8(data, options)
    del data  # or a large file would be held twice while it is parsed
    if _ARFF.match(text) or ".arff" in source.suffixes:
        contents = read_arff(text, options)
    elif _JSON.match(text):
        contents = _read_foreign(_json_records, text, "JSON with a record for each row", options)
    elif _SVMLIGHT.match(text):
        contents = _read_foreign(_svmlight, text, "in the svmlight format", options)
    else:
        contents = read_delimited(text, options)
    return contents._replace(notes=(*notes, *contents.notes))


def _read_foreign(load: Any, data: bytes, kind: str, options: Options) -> Contents:
    """Read a format that another library turns into a frame."""
    try:
        frame = load(data)
    except (ValueError, OverflowError, RecursionError, struct.error) as error:
        raise InputError(f"It should be {kind}: {str(error)[:200].rstrip('.')}.") from None
    return read_frame(frame, options)


def _stata(data: bytes) -> pd.DataFrame:
    return pd.read_stata(io.BytesIO(data))


def _json_records(text: bytes) -> pd.DataFrame:
    if not text.lstrip().startswith(b"["):
        text = b"[%s]" % b",\n".join(line for line in text.splitlines() if line.strip())
    records = json.loads(text)
    require(all(isinstance(each, dict) for each in records), "its rows have no column names")
    nested = len(records) == 1 and any(isinstance(v, dict | list) for v in records[0].values())
    require(not nested, "it is one nested object. pandas writes records with orient='records'")
    # The fullest record gives the order, so that a key which the first lacks is not the target.
    names = dict.fromkeys(chain(max(records, key=len), *records))
    return pd.DataFrame(records, columns=list(names), dtype=object)


def _svmlight(text: bytes) -> pd.DataFrame:
    from sklearn.datasets import load_svmlight_file

    # Indices are names, so a file that starts at 0 must not be shifted against one that does not.
    X, y = load_svmlight_file(io.BytesIO(text), zero_based=True)
    check_memory(*X.shape)
    frame = pd.DataFrame(X.toarray()).add_prefix("x").assign(label=y)
    return frame if X[:, 0].nnz else frame.drop(columns="x0")
