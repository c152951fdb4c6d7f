"""The ``kernel`` decorator: numba compilation with a disk cache.

Whatever rests on numba's internals here only saves time. If they change, kernels still compile
and give the same results.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, overload

import numba
from numba.core import event
from numba.extending import register_jitable


def _supported(**options: bool) -> dict[str, bool]:
    """Those of some undocumented compiler options that this version of numba has."""
    with suppress(ImportError):
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}


class _CompilationNotice(event.Listener):
    """Explains the wait, once, when a kernel is not in the disk cache."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("fslab."):
            self.said = True
            logging.getLogger("fslab.kernels").warning(
                "Compiling kernels. Later runs skip this wait."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationNotice())

_OPTIONS = {"nogil": True, "error_model": "numpy", **_supported(no_cfunc_wrapper=True)}


@overload
def kernel[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function on arrays. It releases the GIL, and divides by zero as NumPy does.

    A kernel must not call itself (cached recursion crashes numba) or take a function as an
    argument (that defeats the cache). Options go to ``numba.njit``.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(**_OPTIONS, **options)(function)
    # Without a writable folder, or with other internals, each process compiles for itself.
    with suppress(Exception):
        from fslab.kernels.cache import KernelCache

        compiled._cache = KernelCache(function)
    return compiled


#: For a kernel that allocates nothing, where counting references would cost more than its work.
lean_kernel = kernel(**_supported(_nrt=False))

#: For a part of other kernels, so small that even passing its arguments would. It is compiled and
#: cached only within its callers; called from Python, it is a plain function.
inline_kernel = register_jitable(**_OPTIONS, **_supported(_nrt=False), forceinline=True)
