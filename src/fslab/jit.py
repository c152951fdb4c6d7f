"""The ``kernel`` decorator: numba compilation with a disk cache that cannot go stale.

numba's own cache watches only the file that defines a function, although the machine code also
holds the kernels and constants that it imports. Here the cache key covers all of those files.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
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


class _ImportAwareCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = source_digest(Path(function.__code__.co_filename))
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, digest)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # numba would ready its whole compiler, in 0.2 s
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs a compilation, not the result
            super().save_overload(sig, data)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on arrays. It releases the GIL, and divides by zero as NumPy does.

    A kernel must not call itself (cached recursion crashes numba) or take a function as an
    argument (that defeats the cache). Options go to ``numba.njit``.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _ImportAwareCache(function)
    return compiled


#: For a kernel that allocates nothing, where counting references would cost more than its work.
lean_kernel = kernel(_nrt=False)

#: For one so small that even passing its arguments would.
inline_kernel = kernel(_nrt=False, forceinline=True)
