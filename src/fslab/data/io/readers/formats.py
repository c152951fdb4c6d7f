"""Telling a file's format from its contents, and reading it."""

import lzma
import re
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from fslab.data.io.readers.arff import read_arff
from fslab.data.io.readers.base import Contents, Options, assemble
from fslab.data.io.readers.delimited import read_delimited
from fslab.data.io.readers.excel import read_excel
from fslab.data.io.readers.files import as_utf8, unpack
from fslab.data.io.readers.parquet import read_parquet
from fslab.data.io.readers.values import marked_missing
from fslab.errors import InputError, require

_ARFF = re.compile(rb"(?:\s++|%[^\n]*+)*+@(?:relation|attribute)\b", re.I)
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


def read_file(path: Path, options: Options, name: str) -> Contents:
    """Read a table in any format. Errors call the file ``name``."""
    try:
        contents = _read(path, options)
    except MemoryError:
        raise InputError(f"Cannot read {name}. It does not fit in memory.") from None
    except InputError as error:
        raise InputError(f"Cannot read {name}. {error}") from None
    except (*_DAMAGE, NotImplementedError) as error:
        reason = getattr(error, "strerror", None) or f"It is damaged: {str(error)[:200]}"
        raise InputError(f"Cannot read {name}. {reason.strip().rstrip('.')}.") from None
    if options.missing:
        columns = [column.array for _, column in contents.frame.items()]
        columns = [
            marked_missing(c, options.missing) if c.dtype.kind == "f" else c for c in columns
        ]
        return contents._replace(frame=assemble(contents.frame.columns.tolist(), columns))
    return contents


def _read(path: Path, options: Options) -> Contents:
    data = unpack(path)
    require(data, "It is empty.")
    if data.startswith(b"PAR1"):
        return read_parquet(data, options)
    if data.startswith(_WORKBOOK):
        return read_excel(data, options)
    data = as_utf8(data, options.encoding)
    if _ARFF.match(data) or ".arff" in path.suffixes:
        return read_arff(data, options)
    require(not re.match(rb"\s*<(!doctype|html|\?xml)", data, re.I), "It is a web page or XML.")
    return read_delimited(data, options)
