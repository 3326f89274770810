"""The CPU form of the fused sparse product. Each row of `y` is read once for both halves."""

from collections.abc import Callable
from functools import cache

import numpy as np

from listn.compiled import LINE, prefetcher, vectorised

# Long rows pass over `y` together, a tile at a time, so that it is read from the cache. A tile has
# at least this many rows of `y`, and this many cells of an average row.
TILE_ROWS, TILE_CELLS = 8192, 128
# A row of `y` is fetched this many cells before its turn.
AHEAD = 8
_prefetch = prefetcher()


@cache
def kernel_for(width: int) -> Callable[..., None]:
    """Compiled for one width, which lets the compiler keep a row in registers."""

    @vectorised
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
        rows = len(starts) - 1
        tiles = max(
            min((starts[-1] - starts[0]) // max(rows * TILE_CELLS, 1), len(y) // TILE_ROWS), 1
        )
        reached = starts[:-1].copy()
        for tile in range(1, tiles + 1):
            for row in range(rows):
                for k in range(width):
                    own[k], total[k] = x[row, k], out[row, k] if tile > 1 else zero
                cell, end = reached[row], starts[row + 1]
                if tile < tiles:
                    end = cell + np.searchsorted(columns[cell:end], len(y) * tile // tiles)
                reached[row] = end
                # Four cells at a time, so that their reads from memory overlap.
                while cell + 4 <= end:
                    soon = min(cell + AHEAD, len(columns) - 4)
                    for later in range(soon, soon + 4):
                        for k in range(0, width, LINE):
                            _prefetch(y.ctypes.data + y.itemsize * (columns[later] * width + k))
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
