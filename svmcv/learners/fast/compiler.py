"""How the solver's loops become machine code."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, which lets them be vectorised. The loops never meet NaN or infinity: `UNREACHABLE` stands in
# for the latter, and a kernel that overflows is left to LIBSVM.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
UNREACHABLE = 1e30


def compiled(*signatures: str) -> Callable[[Function], Function]:
    """Compile a function as its module loads, or load it from numba's cache.

    The cache notices only changes to the function's own file, so compiled code calls nothing in another file. Fixed
    signatures in a fixed order let two first runs fill the cache at once.
    """

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(list(signatures), cache=True, fastmath=True, **_OPTIONS)(function))
        except (RuntimeError, OSError):  # there is no folder that the cache could be written to
            return cast(Function, numba.njit(list(signatures), fastmath=True, **_OPTIONS)(function))

    return decorate


def inlined(function: Function) -> Function:
    """Compile a small helper into its callers. Its arithmetic keeps the order in which it is written."""
    return cast(
        Function,
        numba.njit(fastmath={"contract", "nnan", "ninf", "nsz"}, no_cpython_wrapper=True, **_OPTIONS)(function),
    )


@contextmanager
def watching_the_compiler(on_compiling: Callable[[], None]) -> Iterator[None]:
    """Within the block, the first function that is not in the cache calls `on_compiling`."""
    tell_once = cache(on_compiling)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            tell_once()

        def on_end(self, _: object) -> None:
            pass

    # As it starts, numba looks for SciPy's BLAS, which the solver does not use. That is a quarter of the time to load.
    hidden = {} if "scipy.linalg" in sys.modules else {"scipy.linalg": None}
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        with event.install_listener("numba:compile", Listener()):
            yield
    finally:
        for name in hidden:
            del sys.modules[name]
