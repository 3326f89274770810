"""Numba, with its compiled code kept in the user's cache and not inside the installation."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

# Python runs a loop over this many items in less time than Numba takes to load.
FEW_ITEMS = 100_000
# The single-precision numbers in a cache line.
LINE = 16


def _numba() -> Any:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "listn"
    os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))
    import numba.extending

    return numba


@cache
def _compile(loop: Callable[..., Any], fastmath: bool) -> Any:
    return _numba().njit(loop, nogil=True, cache=True, fastmath=fastmath)


def _nothing() -> None:
    pass


def warm_up() -> None:
    """Numba loads most of itself only at its first call."""
    _compile(_nothing, False)()


def compiled[Loop: Callable[..., Any]](loop: Loop) -> Loop:
    return cast(Loop, _compile(loop, False))


def vectorised[Loop: Callable[..., Any]](loop: Loop) -> Loop:
    """Compiled with leave to reorder sums. One machine still gives the same result each time."""
    return cast(Loop, _compile(loop, True))


def compiled_if_long[Loop: Callable[..., Any]](loop: Loop) -> Loop:
    """By the length of its first argument, summed over its calls."""
    seen = 0

    @wraps(loop)
    def run(items: Any, *others: Any) -> Any:
        nonlocal seen
        seen += len(items)
        return (compiled(loop) if seen > FEW_ITEMS else loop)(items, *others)

    return cast(Loop, run)


def prefetcher() -> Callable[[int], None]:
    """For compiled loops: a function that starts to fetch an address into the cache, and does not
    wait. A wrong address does no harm."""
    numba = _numba()
    from llvmlite import ir

    def emit(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> None:
        number, pointer = ir.IntType(32), ir.PointerType(ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # To be written; to be kept close; data, not code.
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), *map(number, (1, 3, 1))])

    return numba.extending.intrinsic(lambda context, address: (numba.void(numba.intp), emit))
