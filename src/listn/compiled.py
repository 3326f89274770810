"""Numba, with its compiled code kept in the user's cache and not inside the installation."""

import os
import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from listn.machine import cache_folder

# Python runs a loop over this many items in less time than Numba takes to load.
FEW_ITEMS = 100_000
# The single-precision numbers in a cache line.
LINE = 16


def load_numba() -> Any:
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder()))
    import numba.extending

    return numba


@cache
def _compile(loop: Callable[..., Any], fastmath: bool) -> Any:
    # Numba's cache goes by a loop's name and its own file alone. It would miss an edit to simd.py,
    # and two jobs that compile different widths at once could swap their code.
    constants = [cell.cell_contents for cell in loop.__closure__ or ()]
    source = Path(__file__).with_name("simd.py").read_bytes()
    checksum = zlib.crc32(repr(constants).encode() + source)
    # From the code's own name, since two threads may both get here for one loop.
    loop.__qualname__ = f"{loop.__code__.co_qualname}_{checksum:x}"
    return load_numba().njit(loop, nogil=True, cache=True, fastmath=fastmath)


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


def aligned(shape: tuple[int, int], dtype: DTypeLike) -> np.ndarray:
    """Zeros that begin at the start of a cache line."""
    whole = np.zeros(shape[0] * shape[1] + LINE, dtype)
    return whole[-whole.ctypes.data // whole.itemsize % LINE :][: len(whole) - LINE].reshape(shape)
