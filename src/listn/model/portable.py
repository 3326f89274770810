"""Conjugate gradients for all of a matrix's rows at once, in PyTorch's own operations.

This is the form that a GPU runs, and the readable one that tests `kernel.py`.
"""

import warnings

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from listn.model.equations import Equations
from listn.model.rows import Rows


def at_cells(rows: Rows, a: float, b: float, x: Tensor, y: Tensor) -> Tensor:
    """For each cell (i, j), a * value + b * x[i]·y[j]."""
    with warnings.catch_warnings(action="ignore"):  # torch calls CSR tensors beta
        pattern = torch.sparse_csr_tensor(
            rows.starts, rows.columns, rows.values, (len(x), len(y)), check_invariants=False
        )
    return torch.sparse.sampled_addmm(pattern, x, y.T, beta=a, alpha=b).values()


def _product(rows: Rows, a: float, b: float, x: Tensor, y: Tensor) -> Tensor:
    """For each row i, the sum over its cells j of (a * value + b * x[i]·y[j]) * y[j]."""
    weights = at_cells(rows, a, b, x, y)
    return embedding_bag(
        rows.columns,
        y,
        rows.starts,
        mode="sum",
        per_sample_weights=weights,
        include_last_offset=True,
    )


def descend(equations: Equations, z: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """How far each row of z moves, and by how much the loss falls."""
    rows, y, stored, metric = equations.rows, equations.y, equations.stored, equations.metric
    slack, tiny = equations.slack[:, None], torch.finfo(z.dtype).tiny
    cells = rows.starts.diff()[:, None]
    scale = 1 / (1 - slack * metric.diagonal() + stored * cells * equations.spread)
    scale[:, -1] = 0
    residual = equations.target - z + _product(rows, 1, -stored, z, y)
    direction = scale * residual
    energy = torch.linalg.vecdot(residual, direction)
    moved, fall = torch.zeros_like(z), torch.zeros_like(energy)
    # a.addcmul_(b, c) is a += b * c, and a.addmm_(b, c) is a += b @ c, in one launch each.
    for step in range(1, steps + 1):
        h_direction = direction + _product(rows, 0, stored, direction, y)
        h_direction.addmm_(slack * direction, metric, alpha=-1)
        length = energy / torch.linalg.vecdot(direction, h_direction).clamp_min(tiny)
        moved.addcmul_(length[:, None], direction)
        fall.addcmul_(length, energy)
        if step == steps:
            break
        residual.addcmul_(length[:, None], h_direction, value=-1)
        scaled = scale * residual
        before, energy = energy, torch.linalg.vecdot(residual, scaled)
        direction = scaled.addcmul_((energy / before.clamp_min(tiny))[:, None], direction)
    return moved, fall.sum(dtype=torch.float64)
