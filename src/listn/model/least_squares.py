"""Half a sweep: all rows of one table at one step, by preconditioned conjugate gradients."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from listn.model.objective import filled_rows, take_rows
from listn.model.sparse import Rows, padded_width, product
from listn.model.workers import Workers

GRAM_ROWS = 2048


@dataclass(frozen=True)
class System:
    """The matrix whose rows are solved for. In a long history, most words have no cell in a step,
    so it is held without its empty rows and columns."""

    rows: Rows
    # Where its rows and columns lie in their tables, and the rows that were left out.
    filled: Tensor
    used: Tensor
    empty: Tensor
    # Each used column's share of the cells.
    column_shares: Tensor

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> System:
        is_filled, cells = (
            filled_rows(matrix),
            np.bincount(matrix.indices, minlength=matrix.shape[1]),
        )
        kept = take_rows(matrix, np.flatnonzero(is_filled))
        if not cells.all():
            renumbered = (np.cumsum(cells > 0, dtype=np.int32) - 1)[kept.indices]
            kept = sparse.csr_array((kept.data, renumbered, kept.indptr), kept.shape)
        filled, used, empty = (
            torch.from_numpy(np.flatnonzero(one)) for one in (is_filled, cells, ~is_filled)
        )
        shares = (cells[cells > 0] / max(matrix.nnz, 1)).astype(matrix.dtype)
        return cls(Rows.of(kept), filled, used, empty, torch.from_numpy(shares))

    def to(self, device: torch.device) -> System:
        return System(*(part.to(device) for part in vars(self).values()))


@dataclass(frozen=True)
class Penalty:
    """On each row x: (ridge - slack) |x|² - 2 pull (Σ neighbours)·x."""

    ridge: float
    pull: float
    # Tables with a row for each of x's. Their last column is not read.
    neighbours: list[Tensor]
    # For each row; None is zero. A row with no cells has none.
    slack: Tensor | None = None

    def prior(self, rows: Tensor, x: Tensor) -> Tensor:
        """pull Σ neighbours, for some rows whose values are `x`; the bias has none."""
        if not self.neighbours:
            return torch.zeros_like(x)
        total = self.neighbours[0].index_select(0, rows)
        for table in self.neighbours[1:]:
            total += table.index_select(0, rows)
        total[:, -1] = 0
        return total.mul_(self.pull)


@dataclass(frozen=True)
class Update:
    zero_weight: float
    cg_steps: int
    # The step is lengthened by this factor. Below 2, the loss still falls.
    relaxation: float


def _gram(table: Tensor) -> Tensor:
    if table.device.type != "cpu":
        return (table.T @ table).double()
    # NumPy sees that the product is symmetric, and does half the work.
    return torch.from_numpy(table.numpy().T @ table.numpy()).double()


class _Basis:
    """Coordinates in which the zeros' term and the ridge are the identity, and a typical row's
    stored cells are diagonal.

    With F the other side's table, its unit in the place of its bias c:

        shared = c0 FᵀF + ridge I = inverse inverseᵀ          forward = inverse⁻ᵀ
        forwardᵀ (Σ_j share_j f_j f_jᵀ) forward = diag(spread)
        offset = c0 Fᵀc
    """

    def __init__(
        self, everything: Tensor, stored: Tensor, ridge: float, zero_weight: float, like: Tensor
    ) -> None:
        """Both Gram matrices are of [F, c], on the host."""
        size = len(everything) - 1
        shared = zero_weight * everything[:-1, :-1]
        shared.diagonal()[:-1] += ridge
        lower = torch.linalg.cholesky_ex(shared).L
        whiten = torch.linalg.solve_triangular(lower, torch.eye(size).to(lower), upper=False)
        typical = whiten @ stored[:-1, :-1] @ whiten.T
        spread, rotation = (part.double() for part in torch.linalg.eigh(typical.to(like.dtype)))

        def sent(part: Tensor, width: int = padded_width(size + 1)) -> Tensor:
            padded = torch.nn.functional.pad(part.to(like.dtype), (0, width - size))
            return padded.to(like.device, non_blocking=True)

        self.forward, self.inverse = sent(whiten.T @ rotation), sent(lower @ rotation)
        self.spread = sent(spread.clamp_min(0))
        self.offset = sent(zero_weight * everything[-1, :-1], size)
        self.shared, self.shared_inverse = sent(shared, size), sent(whiten.T @ whiten, size)


def _other_side(
    system: System, fixed: Tensor, unit: Tensor, ridge: float, zero_weight: float, workers: Workers
) -> tuple[_Basis, Tensor]:
    """The basis, and the used columns in it. Their spare last coordinate carries their bias."""
    weights = system.column_shares.sqrt()[:, None]

    def features(rows: slice | Tensor) -> Tensor:
        """[F, c], made a block at a time so that it stays in the cache."""
        table = fixed[rows] if isinstance(rows, slice) else fixed.index_select(0, rows)
        return torch.cat([table[:, :-1], unit[rows], table[:, -1:]], 1)

    def of_used(part: slice) -> Tensor:
        return _gram(features(system.used[part]).mul_(weights[part]))

    grams = (
        workers.over(len(fixed), lambda part: _gram(features(part)), GRAM_ROWS),
        workers.over(len(system.used), of_used, GRAM_ROWS),
    )
    # Matrices this small are decomposed sooner by the host, which would have to wait anyway.
    everything, stored = torch.stack([torch.stack(parts).sum(0) for parts in grams]).cpu()
    basis = _Basis(everything, stored, ridge, zero_weight, fixed)
    y = fixed.new_empty(len(system.used), basis.forward.shape[1])

    def rotate(part: slice) -> None:
        used = features(system.used[part])
        torch.mm(used[:, :-1], basis.forward, out=y[part])
        y[part, -1] = used[:, -1]

    workers.over(len(system.used), rotate, GRAM_ROWS)
    return basis, y


def solve(
    system: System,
    x: Tensor,
    fixed: Tensor,
    penalty: Penalty,
    update: Update,
    workers: Workers,
    unit: Tensor | None = None,
) -> Tensor:
    """Move `x` in place toward the minimum of the data loss and the penalty.

    `fixed` is the other side's table. `unit` multiplies the bias of `x`, and is one unless the
    columns are weighted. Returns by how much the loss fell.
    """
    stored, tiny, slack = 1 - update.zero_weight, torch.finfo(x.dtype).tiny, penalty.slack
    unit = torch.ones_like(fixed[:, :1]) if unit is None else unit
    basis, y = _other_side(system, fixed, unit, penalty.ridge, update.zero_weight, workers)
    movable = (torch.arange(y.shape[1], device=x.device) < x.shape[1]).to(x.dtype)
    # The ridge's own term in the new basis.
    metric = basis.forward[:-1].T @ basis.forward[:-1]

    def settle(part: slice) -> Tensor:
        """Rows with no cells, whose minimum is at shared x = prior - offset."""
        at = system.empty[part]
        own = x.index_select(0, at)
        residual = penalty.prior(at, own).sub_(basis.offset).addmm_(own, basis.shared, alpha=-1)
        moved = residual @ basis.shared_inverse
        x.index_copy_(0, at, own.add_(moved, alpha=update.relaxation))
        return moved.mul_(residual).sum(1).double().sum()

    def descend(part: slice) -> Tensor:
        """Conjugate gradients on H z = g for each row, where z = x in the new basis, and

        H = I - slack metric + (1 - c0) Σ_j y_j y_jᵀ    over the row's stored cells j
        residual = g - H z                              rows by width, like `direction`
        `scale` = 1 / diag(H) for a typical row with as many cells: the preconditioner
        """
        rows, at = system.rows.part(part), system.filled[part]
        own = x.index_select(0, at)
        z, prior = own @ basis.inverse, penalty.prior(at, own).sub_(basis.offset)
        z[:, -1] = 1
        diagonal = torch.outer(rows.starts.diff().to(x.dtype), stored * basis.spread).add_(1)
        if slack is not None:
            prior[:, :-1].addcmul_(slack[at, None], own[:, :-1])
            diagonal.addr_(slack[at], metric.diagonal(), alpha=-1)
        residual = product(rows, 1, -stored, z, y).sub_(z).addmm_(prior, basis.forward)
        scale = movable / diagonal
        direction = residual * scale
        energy = torch.linalg.vecdot(residual, direction)
        moved, fall = z.zero_(), energy.new_zeros(len(z))
        for remaining in reversed(range(update.cg_steps)):
            h_direction = product(rows, 0, stored, direction, y).add_(direction)
            if slack is not None:
                h_direction.addmm_(direction * slack[at, None], metric, alpha=-1)
            length = energy / torch.linalg.vecdot(direction, h_direction).clamp_min_(tiny)
            moved.addcmul_(length[:, None], direction)
            fall.addcmul_(length, energy)
            if remaining:
                residual.addcmul_(length[:, None], h_direction, value=-1)
                scaled = torch.mul(residual, scale, out=h_direction)
                before, energy = energy, torch.linalg.vecdot(residual, scaled)
                direction = scaled.addcmul_((energy / before.clamp_min(tiny))[:, None], direction)
        x.index_copy_(0, at, own.addmm_(moved, basis.forward.T, alpha=update.relaxation))
        return fall.double().sum()

    falls = workers.over(len(system.filled), descend)
    if len(system.empty):
        falls += workers.over(len(system.empty), settle)
    return torch.stack(falls).sum() * update.relaxation * (2 - update.relaxation)
