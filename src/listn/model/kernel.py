"""The CPU form of `portable.descend`. It finishes a row while its columns are in the cache."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from listn.compiled import vectorised
from listn.model.equations import Equations
from listn.simd import dot, load, prefetch, store

# A row's cells are taken this many at a time, while the next are fetched.
CHUNK = 16


def descend(equations: Equations, z: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    rows, real, moved = equations.rows, z.dtype.type, np.zeros_like(z)
    fall = _kernel_for(z.shape[1])(
        *(rows.starts, rows.columns, rows.values, equations.y, equations.target),
        *(real(equations.stored), equations.spread, equations.slack, equations.metric),
        *(z, steps, moved),
    )
    return moved, np.asarray(fall)


@cache
def _kernel_for(width: int) -> Callable[..., float]:
    """Compiled for one width, since a row in registers has a fixed size."""

    @vectorised
    def kernel(
        starts: np.ndarray,
        columns: np.ndarray,
        values: np.ndarray,
        y: np.ndarray,
        target: np.ndarray,
        stored: float,
        spread: np.ndarray,
        slack: np.ndarray,
        metric: np.ndarray,
        z: np.ndarray,
        steps: int,
        moved: np.ndarray,
    ) -> float:
        zero, one, tiny = z.dtype.type(0), z.dtype.type(1), np.finfo(z.dtype).tiny
        # Room for a chunk's weights, and for a row whose entries are needed one by one.
        weights, lacking = np.empty(CHUNK, z.dtype), np.empty(width, z.dtype)
        last_cell = np.uint64(len(columns) - 1)

        def fetch(cell: int) -> None:
            prefetch(y, columns[min(np.uint64(cell), last_cell)], width)

        def plus_cells(total: Any, row: int, a: float, b: float, x: Any) -> Any:
            """total + Σ (a v_j + b x·y_j) y_j. The registers hold either x or the total."""
            for first in range(starts[row], starts[row + 1], CHUNK):
                size = min(CHUNK, starts[row + 1] - first)
                for n in range(size):
                    cell = np.uint64(first + n)
                    fetch(first + size + n)
                    weights[n] = a * values[cell] + b * dot(x, load(y, columns[cell], width))
                for n in range(size):
                    total += weights[n] * load(y, columns[np.uint64(first + n)], width)
            return total

        def squares(row: int, x: Any) -> float:
            """Σ (x·y_j)²"""
            total = zero
            for cell in range(starts[row], starts[row + 1]):
                fetch(cell + CHUNK)
                total += dot(x, load(y, columns[np.uint64(cell)], width)) ** 2
            return total

        fall, diagonal = 0.0, np.diag(metric)
        # The last coordinate is fixed, so its residual is scaled to nothing.
        movable = (np.arange(width) < width - 1).astype(z.dtype)
        for row in range(len(z)):
            typical = stored * (starts[row + 1] - starts[row]) * load(spread, 0, width)
            scale = load(movable, 0, width) / (1 + typical - slack[row] * load(diagonal, 0, width))
            own = load(z, row, width)
            residual = plus_cells(load(target, row, width) - own, row, one, -stored, own)
            direction = scale * residual
            energy = dot(residual, direction)
            for steps_left in range(steps - 1, -1, -1):
                h_direction = direction
                if slack[row]:
                    store(lacking, 0, slack[row] * direction)
                    for k in range(width):
                        h_direction -= lacking[k] * load(metric, k, width)
                if steps_left:
                    h_direction = plus_cells(h_direction, row, zero, stored, direction)
                    curvature = dot(direction, h_direction)
                else:  # no residual is needed after it, which saves half of a pass
                    curvature = dot(direction, h_direction) + stored * squares(row, direction)
                length = energy / max(curvature, tiny)
                store(moved, row, load(moved, row, width) + length * direction)
                fall += length * energy
                residual -= length * h_direction
                before, energy = energy, dot(residual, scale * residual)
                direction = scale * residual + energy / max(before, tiny) * direction
        return fall

    return kernel
