"""The objective for any factors. `als` does without this, since it knows its own gains."""

import numpy as np
import torch
from torch import Tensor

from listn.model.objective import Factors, Matrices, Objective
from listn.model.portable import at_cells
from listn.model.rows import Rows, filled_rows, take_rows
from listn.model.workers import Array, Workers


def data_loss(rows: Rows, users: Array, columns: Array, zero_weight: float) -> Tensor:
    """The weighted squared error of every cell, without forming the zeros: all cells count as
    zeros, by two Gram matrices, and the stored ones are then corrected."""
    u, w = torch.as_tensor(users), torch.as_tensor(columns)
    rows = Rows(*map(torch.as_tensor, vars(rows).values()))
    # [u, b, 1] and [w, 1, c], whose dot product is the reconstruction.
    x = torch.cat([u, torch.ones_like(u[:, :1])], 1)
    y = torch.cat([w[:, :-1], torch.ones_like(w[:, :1]), w[:, -1:]], 1)
    predicted = at_cells(rows, 0, 1, x, y)
    stored = (rows.values - predicted).square() - zero_weight * predicted.square()
    return stored.sum(dtype=torch.float64) + zero_weight * ((x.T @ x).double() * (y.T @ y)).sum()


def total_loss(
    steps: list[Matrices], factors: Factors, objective: Objective, workers: Workers
) -> float:
    everyone, total = np.arange(steps[0][0].shape[0]), 0.0
    users = workers.xp.stack([factors.of_users(t, everyone, workers) for t in range(len(steps))])
    for table in (users, *factors.columns):
        vectors = torch.as_tensor(table)[:, :, :-1].double()
        total += objective.lambda1 * float(vectors.square().sum())
        total += objective.lambda2 * float(vectors.diff(dim=0).square().sum())
    for number, step in enumerate(steps):
        for matrix, table, weight in zip(step, factors.columns, objective.weights, strict=True):
            active = np.flatnonzero(filled_rows(matrix))
            rows, own = Rows.of(take_rows(matrix, active)).to(workers), workers.send(active)
            loss = data_loss(rows, users[number][own], table[number], objective.zero_weight)
            total += weight * float(loss)
    return total
