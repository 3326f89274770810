"""Half a sweep: all rows of one table at one step, by preconditioned conjugate gradients."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from listn.compiled import aligned
from listn.model import kernel
from listn.model.equations import Equations
from listn.model.rows import Rows, filled_rows, take_rows
from listn.model.workers import BLOCK_ROWS, Array, Workers
from listn.simd import padded

GRAM_ROWS = 2048
# Frequent words come first, so blocks of as many rows would differ too much in their work.
BLOCK_CELLS = 200_000
# With fewer cells, finding the rotation takes longer than the sweeps that it would save.
ROTATED_CELLS = 30_000


@dataclass(frozen=True)
class System:
    """The matrix whose rows are solved for. In a long history, most words have no cell in a step,
    so it is held without its empty rows and columns."""

    rows: Rows
    # The rows at which its blocks begin and end.
    cuts: list[int]
    # Where its rows and columns lie in their tables, and the rows that were left out.
    filled: Array
    used: Array
    empty: Array
    # A sample of the columns, and the share of the cells that each stands for.
    typical: Array
    shares: Array

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> System:
        is_filled = filled_rows(matrix)
        cells = np.bincount(matrix.indices, minlength=matrix.shape[1])
        rows = Rows.of(take_rows(matrix, np.flatnonzero(is_filled)))
        if not cells.all():
            rows = replace(rows, columns=(np.cumsum(cells > 0, dtype=np.int32) - 1)[rows.columns])
        block = (rows.starts / BLOCK_CELLS + np.arange(len(rows.starts)) / BLOCK_ROWS).astype(int)
        cuts = [*np.unique(block[:-1], return_index=True)[1].tolist(), len(block) - 1]
        filled, used, empty = map(np.flatnonzero, (is_filled, cells, ~is_filled))
        evenly = (np.arange(GRAM_ROWS) + 0.5) / GRAM_ROWS * matrix.nnz
        typical, drawn = np.unique(np.searchsorted(np.cumsum(cells), evenly), return_counts=True)
        shares = (drawn / GRAM_ROWS).astype(matrix.dtype)
        return cls(rows, cuts, filled, used, empty, typical, shares)

    def to(self, workers: Workers) -> System:
        arrays = (self.filled, self.used, self.empty, self.typical, self.shares)
        return System(self.rows.to(workers), self.cuts, *map(workers.send, arrays))


@dataclass(frozen=True)
class Penalty:
    """On each row x: (ridge - slack) |x|² - 2 pull (Σ neighbours)·x."""

    ridge: float
    pull: float
    # Tables with a row for each of x's. Their last column is not read.
    neighbours: list[Array]
    # For each row; None is zero. A row with no cells has none.
    slack: Array | None = None

    def beside(self, rows: Array, x: Array) -> Array:
        """[Σ neighbours, 1], for some rows whose values are `x`."""
        total = self.neighbours[0][rows] if self.neighbours else 0 * x
        for table in self.neighbours[1:]:
            total += table[rows]
        if self.slack is not None:
            total += self.slack[rows][:, None] / self.pull * x
        total[:, -1] = 1
        return total


@dataclass(frozen=True)
class Update:
    zero_weight: float
    cg_steps: int
    # The step is lengthened by this factor. Below 2, the loss still falls.
    relaxation: float


class _Basis:
    """Coordinates in which the zeros' term and the ridge are the identity, and a typical row's
    stored cells are diagonal. With F the other side's table, its unit in the place of its bias c:

        shared = c0 FᵀF + ridge I = inverse inverseᵀ          forward = inverse⁻ᵀ
        forwardᵀ (Σ_j share_j f_j f_jᵀ) forward = diag(spread)

    Unless it `rotates`, `spread` is only that matrix's diagonal, and a weaker preconditioner.
    A row with no cells is at its minimum where x shared = pull Σ neighbours - c0 cᵀF. From
    [Σ neighbours, 1], `to_minimum` gives that x, and `to_target` the same in this basis.
    """

    def __init__(
        self, sums: Array, penalty: Penalty, zero_weight: float, rotates: bool, workers: Workers
    ) -> None:
        """`sums` has FᵀF, cᵀF and the stored cells' Gram matrix, one above the other."""
        # Matrices this small are decomposed sooner by the host, which would have to wait anyway.
        on_host = workers.fetch(sums)
        size, dtype = on_host.shape[1], on_host.dtype
        everything, offset, stored = np.split(on_host.astype(float), [size, size + 1])
        is_vector = np.arange(size) < size - 1
        shared = zero_weight * everything + np.diag(penalty.ridge * is_vector)
        inverse = np.linalg.cholesky(shared)
        forward = lapack.dtrtri(inverse, lower=True)[0].T
        if rotates:
            _, rotation = np.linalg.eigh(forward.T @ stored @ forward)
            inverse, forward = inverse @ rotation, forward @ rotation
        spread = np.maximum(np.sum(forward * (stored @ forward), axis=0), 0)
        target = np.vstack([penalty.pull * forward[:-1], -zero_weight * offset @ forward])
        # The spare coordinates are zero, and the last of them will carry the columns' bias.
        self.width = width = padded(size + 1)

        def sent(part: np.ndarray, *shape: int) -> Array:
            whole = np.zeros(shape, dtype)
            whole[tuple(map(slice, part.shape))] = part
            return workers.send(whole)

        self.forward, self.inverse = sent(forward, size, width), sent(inverse, size, width)
        self.to_target, self.spread = sent(target, size, width), sent(spread, width)
        self.to_minimum, self.shared = (
            sent(target @ forward.T, size, size),
            sent(shared, size, size),
        )
        self.metric = sent(forward[:-1].T @ forward[:-1], width, width)


def _other_side(
    system: System, fixed: Array, unit: Array, penalty: Penalty, c0: float, workers: Workers
) -> tuple[_Basis, Array]:
    """The basis, and the used columns in it."""
    xp = workers.xp

    def features(rows: slice | Array) -> Array:
        """F, made a block at a time so that it stays in the cache."""
        table = xp.asarray(fixed[rows], copy=True) if isinstance(rows, slice) else fixed[rows]
        table[:, -1] = unit[rows]
        return table

    def of_all(part: slice) -> Array:
        table = features(part)
        return xp.concat([table.T @ table, fixed[part, -1:].T @ table])

    # Only the preconditioner needs the stored cells' Gram matrix, so a sample will do.
    typical = features(system.typical) * xp.sqrt(system.shares)[:, None]
    sums = [sum(workers.over(len(fixed), of_all, GRAM_ROWS)), typical.T @ typical]
    rotates = len(system.rows.values) >= ROTATED_CELLS
    basis = _Basis(xp.concat(sums), penalty, c0, rotates, workers)
    shape = (len(system.used), basis.width)
    y = aligned(shape, fixed.dtype) if workers.is_cpu else fixed.new_empty(shape)

    def rotate(part: slice) -> None:
        xp.matmul(features(system.used[part]), basis.forward, out=y[part])
        y[part, -1] = fixed[:, -1][system.used[part]]

    workers.over(len(y), rotate, GRAM_ROWS)
    return basis, y


def solve(
    system: System,
    x: Array,
    fixed: Array,
    penalty: Penalty,
    update: Update,
    workers: Workers,
    unit: Array | None = None,
) -> Array:
    """Move `x` in place toward the minimum of the data loss and the penalty.

    `fixed` is the other side's table. `unit` multiplies the bias of `x`, and is one unless the
    columns are weighted. Returns by how much the loss fell.
    """
    xp, relaxation = workers.xp, update.relaxation
    unit = xp.ones_like(fixed[:, 0]) if unit is None else unit
    slack = xp.zeros_like(x[:, 0]) if penalty.slack is None else penalty.slack
    basis, y = _other_side(system, fixed, unit, penalty, update.zero_weight, workers)
    back = relaxation * basis.forward.T
    if workers.is_cpu:
        descend = kernel.descend
    else:  # imported late, since it loads PyTorch
        from listn.model.portable import descend  # type: ignore[assignment]

    def with_cells(part: slice) -> Array:
        at = system.filled[part]
        own = x[at]
        z, target = own @ basis.inverse, penalty.beside(at, own) @ basis.to_target
        z[:, -1] = 1
        rows, stored = system.rows.part(part), 1 - update.zero_weight
        equations = Equations(rows, y, target, stored, basis.spread, slack[at], basis.metric)
        moved, fall = descend(equations, z, update.cg_steps)
        own += moved @ back
        x[at] = own
        return fall

    def without_cells(part: slice) -> Array:
        at = system.empty[part]
        own = x[at]
        moved = penalty.beside(at, own) @ basis.to_minimum
        moved -= own
        fall = xp.sum((moved.T @ moved) * basis.shared, dtype=xp.float64)
        moved *= relaxation
        own += moved
        x[at] = own
        return fall

    falls = workers.between(system.cuts, with_cells)
    if len(system.empty):
        falls += workers.over(len(system.empty), without_cells)
    return sum(falls) * relaxation * (2 - relaxation)
