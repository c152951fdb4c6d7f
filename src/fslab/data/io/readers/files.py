"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import lzma
import re
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO, Any

from fslab.data.io.readers.base import MAX_BYTES, Options
from fslab.errors import InputError, require

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
_OPENERS |= {b"BZh%d1AY" % level: bz2.open for level in range(1, 9)}

#: Tables shrink about tenfold. Past this size, far more than that marks a decompression bomb.
FREE_BYTES = 256 * 2**20
MAX_RATIO = 200

#: Single-byte code pages cannot be told apart on a table's few words, so one is assumed.
_CODE_PAGE, _UNICODE = "cp1252", ["utf_8", "utf_16", "utf_32"]


def unpack(path: Path) -> bytes:
    """A file's bytes, decompressed. A workbook, though it is a zip archive, is left whole."""
    size = path.stat().st_size
    require(size <= MAX_BYTES, f"It has {size:,} bytes; the limit is {MAX_BYTES:,}.")
    with path.open("rb") as file:
        start = file.peek(8)
        for magic, opener in _OPENERS.items():
            if start.startswith(magic):
                with opener(file) as stream:
                    return _read_unpacked(stream, file)
        if start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(file) as archive:
                _check_unpacked(sum(each.file_size for each in archive.infolist()), size)
                if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
                    with archive.open(_only_member(archive)) as member:
                        return _read_unpacked(member, file)
    return path.read_bytes()


def as_utf8(data: bytes, options: Options) -> tuple[bytes, list[str]]:
    """Text in UTF-8 with line feeds and no byte-order mark, and a note if it had to be guessed."""
    from charset_normalizer import from_bytes

    encoding, usual = options.encoding, (options.usual or {}).get("encoding")
    candidates = [encoding] if encoding else [*_UNICODE, usual or _CODE_PAGE]
    # Language detection is unreliable on tables, so take the first encoding that decodes.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=candidates,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"It is not text in {' or '.join(candidates)}. "
            "Name its encoding, as in dataset.encoding=cp1251."
        )
    text = data if match.encoding == "utf_8" and not match.bom else str(match).encode()
    require(b"\0" not in text, "It is not a CSV, ARFF, Excel or Parquet file.")
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
    if encoding or usual or match.encoding != _CODE_PAGE:
        return text, []
    at = len(text) - len(text.lstrip(bytes(range(128))))  # the first byte that is not ASCII
    cells = re.split('[,;\t|\n"]', text[max(0, at - 20) : at + 40].decode(errors="ignore"))
    sample = next((cell.strip() for cell in cells if not cell.isascii()), "")
    return text, [
        f"The file is not UTF-8, so it was read as Windows-1252, which gives {sample!r}. If that "
        "is garbled, name its code page, as in dataset.encoding=cp1251."
    ]


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        each
        for each in archive.infolist()
        if not each.is_dir() and not PurePosixPath(each.filename).name.startswith(".")
    ]
    require(len(members) == 1, f"The archive holds {len(members)} files. Unpack the table.")
    require(not members[0].flag_bits & 1, "The archive is encrypted. Unpack the table.")
    return members[0]


def _check_unpacked(size: int, packed_size: int) -> None:
    limit = min(MAX_BYTES, max(FREE_BYTES, MAX_RATIO * packed_size))
    require(size <= limit, f"It unpacks to more than {limit:,} bytes, the limit for its size.")


def _read_unpacked(stream: IO[bytes], packed: IO[bytes]) -> bytes:
    blocks, size = [], 0
    while block := stream.read(2**20):
        blocks.append(block)
        size += len(block)
        _check_unpacked(size, packed.tell())
    return b"".join(blocks)
