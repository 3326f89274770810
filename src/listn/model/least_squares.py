"""Half a sweep: all rows of one table at one step, by preconditioned conjugate gradients."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from listn.model.sparse import Rows, padded_width, product
from listn.model.workers import Workers


@dataclass(frozen=True)
class System:
    """The matrix whose rows are solved for, with each column's share of its cells."""

    rows: Rows
    column_shares: Tensor

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "System":
        shares = np.bincount(matrix.indices, minlength=matrix.shape[1]) / max(matrix.nnz, 1)
        return cls(Rows.of(matrix), torch.from_numpy(shares.astype(matrix.dtype)))

    def to(self, device: torch.device) -> "System":
        return System(self.rows.to(device), self.column_shares.to(device))


@dataclass(frozen=True)
class Penalty:
    """On each row x: (ridge - slack) |x|² - 2 prior·x, where the prior is Σ weight × table."""

    ridge: float
    prior: list[tuple[float, Tensor]]
    # For each row; None is zero.
    slack: Tensor | None = None


@dataclass(frozen=True)
class Update:
    zero_weight: float
    cg_steps: int
    # The step is lengthened by this factor. Below 2, the loss still falls.
    relaxation: float


def _basis(
    fixed: Tensor, unit: Tensor, shares: Tensor, ridge: float, zero_weight: float, workers: Workers
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Coordinates in which the zeros' term and the ridge are the identity, and a typical row's
    stored cells are diagonal. Returns the basis, its inverse, that diagonal, and the constant term
    from the other side's biases."""
    size = fixed.shape[1]

    def moments(part: slice) -> Tensor:
        features = torch.cat([fixed[part, :-1], unit[part]], 1)
        weighted = torch.cat([features, features * shares[part, None], fixed[part, -1:]], 1)
        return (features.T @ weighted).double()

    # Matrices this small are decomposed sooner by the host, which would have to wait anyway.
    summed = torch.stack(workers.over(len(fixed), moments, 2048)).sum(0).cpu()
    shared = zero_weight * summed[:, :size]
    shared.diagonal()[:-1] += ridge
    lower = torch.linalg.cholesky_ex(shared).L
    whiten = torch.linalg.solve_triangular(lower, torch.eye(size).to(lower), upper=False)
    spread, rotation = torch.linalg.eigh(whiten @ summed[:, size:-1] @ whiten.T)
    basis = whiten.T @ rotation
    return basis, lower @ rotation, spread.clamp_min(0), zero_weight * summed[:, -1] @ basis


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
    size, stored = x.shape[1], 1 - update.zero_weight
    unit = torch.ones_like(fixed[:, :1]) if unit is None else unit
    padding = (0, padded_width(size + 1) - size)
    shares, slack = system.column_shares, penalty.slack
    basis, inverse, spread, bias_term = (
        torch.nn.functional.pad(part.to(x.dtype), padding).to(x.device, non_blocking=True)
        for part in _basis(fixed, unit, shares, penalty.ridge, update.zero_weight, workers)
    )
    # The ridge's own term in the new basis.
    metric = basis[:-1].T @ basis[:-1]
    # The spare last coordinate carries the other side's bias, and never moves.
    movable = (torch.arange(basis.shape[1], device=x.device) < size).to(x.dtype)
    y = fixed.new_empty(len(fixed), basis.shape[1])

    def rotate(part: slice) -> None:
        torch.mm(torch.cat([fixed[part, :-1], unit[part]], 1), basis, out=y[part])
        y[part, -1] = fixed[part, -1]

    workers.over(len(fixed), rotate, 2048)
    tiny = torch.finfo(x.dtype).tiny

    def descend(part: slice) -> Tensor:
        """Conjugate gradients on H z = g for each row, where z = x in the new basis, and

        H = I - slack metric + (1 - c0) Σ_j y_j y_jᵀ    over the row's stored cells j
        residual = g - H z                              rows by width, like `direction`
        `scale` = 1 / diag(H) for a typical row with as many cells: the preconditioner
        """
        rows, z = system.rows.part(part), x[part] @ inverse
        z[:, -1] = 1
        residual = product(rows, 1, -stored, z, y).sub_(z).sub_(bias_term)
        prior = torch.zeros_like(x[part, :-1])
        for weight, table in penalty.prior:
            prior.add_(table[part], alpha=weight)
        diagonal = torch.outer(rows.starts.diff().to(x.dtype), stored * spread).add_(1)
        if slack is not None:
            prior.addcmul_(slack[part, None], x[part, :-1])
            diagonal.addr_(slack[part], metric.diagonal(), alpha=-1)
        residual.addmm_(prior, basis[:-1])
        scale = movable / diagonal
        direction = residual * scale
        energy = torch.linalg.vecdot(residual, direction)
        moved, fall = z.zero_(), energy.new_zeros(len(z))
        for remaining in reversed(range(update.cg_steps)):
            h_direction = product(rows, 0, stored, direction, y).add_(direction)
            if slack is not None:
                h_direction.addmm_(direction * slack[part, None], metric, alpha=-1)
            length = energy / torch.linalg.vecdot(direction, h_direction).clamp_min_(tiny)
            moved.addcmul_(length[:, None], direction)
            fall.addcmul_(length, energy)
            if remaining:
                residual.addcmul_(length[:, None], h_direction, value=-1)
                scaled = torch.mul(residual, scale, out=h_direction)
                before, energy = energy, torch.linalg.vecdot(residual, scaled)
                direction = scaled.addcmul_((energy / before.clamp_min(tiny))[:, None], direction)
        x[part].addmm_(moved, basis.T, alpha=update.relaxation)
        return fall.double().sum()

    fall = torch.stack(workers.over(len(x), descend)).sum()
    return fall * update.relaxation * (2 - update.relaxation)
