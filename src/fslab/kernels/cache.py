"""A disk cache of compiled kernels that cannot go stale, and is rebuilt if it is damaged.

numba's own cache watches only the file that defines a function, although the machine code also
holds the kernels and constants that it imports. Here the cache key covers all of those files.
This module builds on numba's internals, and ``jit`` does without it if they have changed.
"""

import hashlib
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^\s*(?:from|import) fslab((?:\.\w+)*)(?: import (\([^)]*\)|.*))?", re.M)


@cache
def _read(path: Path) -> tuple[bytes, tuple[Path, ...]]:
    """A source file's digest, and the package's files that it imports."""
    source = path.read_bytes()
    candidates = []
    for module, names in _IMPORT.findall(source):
        stem = _PACKAGE.joinpath(*module.decode().split("."))
        candidates += [stem.with_suffix(".py"), stem / "__init__.py"]
        if stem.is_dir():
            candidates += [stem / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
    return hashlib.sha256(source).digest(), tuple(each for each in candidates if each.is_file())


@cache
def source_digest(path: Path) -> str:
    """A digest of a source file and of every package file that it imports, at any depth."""
    if _PACKAGE.parent.is_file():  # a stored model's archive, which changes only as a whole
        return _read(_PACKAGE.parent)[0].hex()
    reached, waiting = {path}, [path]
    while waiting:
        fresh = set(_read(waiting.pop())[1]) - reached
        reached |= fresh
        waiting += fresh
    return hashlib.sha256(b"".join(sorted(_read(each)[0] for each in reached))).hexdigest()


class _CheckedFile(IndexDataCacheFile):
    """Stores machine code under zlib's checksum, since damaged code would crash the process."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, zlib.compress(dumps((key, data)), level=1))

    def load(self, key: Any) -> Any:
        if (stored := super().load(key)) is None:
            return None
        # Two processes that compile different signatures at once can take the same file.
        stored_key, data = pickle.loads(zlib.decompress(stored))
        return data if stored_key == key else None


class KernelCache(FunctionCache):
    """A kernel's cache. Any failure to read or write it costs a compilation, and nothing else."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = source_digest(Path(function.__code__.co_filename))
        self._cache_file = _CheckedFile(self.cache_path, self._impl.filename_base, digest)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            with suppress(Exception):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)
