"""The CPU form of the fused sparse product. Each row of `y` is read once for both halves."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

# Numba would otherwise keep compiled code beside this file, inside the installation.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "listn"
os.environ.setdefault("NUMBA_CACHE_DIR", str(_CACHE))

import numba  # noqa: E402


@cache
def kernel_for(width: int) -> Callable[..., None]:
    """Compiled for one width, which lets the compiler keep a row in registers."""

    @numba.njit(nogil=True, fastmath=True, cache=True)
    def kernel(
        starts: np.ndarray,
        columns: np.ndarray,
        values: np.ndarray,
        a: float,
        b: float,
        x: np.ndarray,
        y: np.ndarray,
        out: np.ndarray,
    ) -> None:
        total, own = np.empty(width, x.dtype), np.empty(width, x.dtype)
        zero = x.dtype.type(0)
        a, b = x.dtype.type(a), x.dtype.type(b)
        for row in range(len(starts) - 1):
            for k in range(width):
                own[k], total[k] = x[row, k], zero
            cell, end = starts[row], starts[row + 1]
            # Four cells at a time, so that their reads from memory overlap.
            while cell + 4 <= end:
                y0, y1 = y[columns[cell]], y[columns[cell + 1]]
                y2, y3 = y[columns[cell + 2]], y[columns[cell + 3]]
                d0 = d1 = d2 = d3 = zero
                for k in range(width):
                    d0 += own[k] * y0[k]
                    d1 += own[k] * y1[k]
                    d2 += own[k] * y2[k]
                    d3 += own[k] * y3[k]
                d0, d1 = a * values[cell] + b * d0, a * values[cell + 1] + b * d1
                d2, d3 = a * values[cell + 2] + b * d2, a * values[cell + 3] + b * d3
                for k in range(width):
                    total[k] += d0 * y0[k] + d1 * y1[k] + d2 * y2[k] + d3 * y3[k]
                cell += 4
            while cell < end:
                y0, d0 = y[columns[cell]], zero
                for k in range(width):
                    d0 += own[k] * y0[k]
                d0 = a * values[cell] + b * d0
                for k in range(width):
                    total[k] += d0 * y0[k]
                cell += 1
            for k in range(width):
                out[row, k] = total[k]

    return kernel
