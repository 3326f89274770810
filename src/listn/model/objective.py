"""What both solvers minimise, and the factors that they return."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from listn.model.seats import Seats
from listn.model.sparse import Rows, padded_width, product
from listn.model.workers import Workers

# One step's matrices, each users by columns: content, then adjacency if the model has it.
Matrices = list[sparse.csr_array]


@dataclass(frozen=True)
class Objective:
    dimensions: int
    lambda1: float
    lambda2: float
    zero_weight: float
    # One for each of a step's matrices.
    weights: tuple[float, ...] = (1.0,)


@dataclass
class Factors:
    """Tables of steps by rows by (dimensions + 1), whose last entry is the row's bias."""

    # With `seats`, it is seats by (dimensions + 1).
    users: Tensor
    # W, then V if the model has it.
    columns: list[Tensor]
    seats: Seats | None = None

    @property
    def tables(self) -> list[Tensor]:
        return [self.users, *self.columns]

    def clone(self) -> Factors:
        return Factors(self.users.clone(), [table.clone() for table in self.columns], self.seats)

    def of_users(self, step: int, users: np.ndarray) -> Tensor:
        if self.seats:
            return self.seats.vectors(self.users, step, users)
        return self.users[step][torch.from_numpy(users).to(self.users.device, non_blocking=True)]


def filled_rows(matrix: sparse.csr_array) -> np.ndarray:
    return np.diff(matrix.indptr) > 0


def take_rows(matrix: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """`rows` are in order. If they hold every cell, the cells are shared and not copied."""
    if np.diff(matrix.indptr)[rows].sum() < matrix.nnz:
        return matrix[rows]
    starts = np.append(matrix.indptr[rows], matrix.indptr[-1])
    return sparse.csr_array((matrix.data, matrix.indices, starts), (len(rows), matrix.shape[1]))


def neighbours(table: Tensor, step: int) -> list[Tensor]:
    return [table[other] for other in (step - 1, step + 1) if 0 <= other < len(table)]


def _with_one(vectors: Tensor, bias_at: int) -> Tensor:
    """[u, b, 1] or [w, 1, c], whose dot product is the reconstruction."""
    size = vectors.shape[1] - 1
    result = vectors.new_zeros(len(vectors), padded_width(size + 2))
    result[:, :size] = vectors[:, :size]
    result[:, size + bias_at] = vectors[:, size]
    result[:, size + 1 - bias_at] = 1
    return result


def data_loss(
    rows: Rows, users: Tensor, columns: Tensor, zero_weight: float, workers: Workers
) -> Tensor:
    """The weighted squared error of every cell, without forming the zeros. The two tables may
    swap places if the matrix is transposed."""
    x, y = _with_one(users, 0), _with_one(columns, 1)
    gram = sum(workers.over(len(y), lambda part: (y[part].T @ y[part]).double()))

    def loss(part: slice) -> Tensor:
        own = x[part]
        stored = own * product(rows.part(part), -2, 1 - zero_weight, own, y)
        return stored.sum(1).double().sum() + zero_weight * ((own.T @ own).double() * gram).sum()

    return rows.values.square().sum(dtype=torch.float64) + sum(workers.over(len(x), loss))


def penalty(factors: Factors, objective: Objective) -> Tensor:
    parts = [factors.seats.penalty(factors.users)] if factors.seats else []
    for table in factors.columns if factors.seats else factors.tables:
        for step, vectors in enumerate(table[:, :, :-1]):
            parts.append(objective.lambda1 * vectors.square().sum(1).double().sum())
            if step:
                change = vectors - table[step - 1, :, :-1]
                parts.append(objective.lambda2 * change.square_().sum(1).double().sum())
    return torch.stack(parts).sum()


def total_loss(
    steps: list[Matrices], factors: Factors, objective: Objective, workers: Workers
) -> float:
    total = penalty(factors, objective)
    for number, step in enumerate(steps):
        for matrix, table, weight in zip(step, factors.columns, objective.weights, strict=True):
            active = np.flatnonzero(filled_rows(matrix) & (weight > 0))
            rows = Rows.of(take_rows(matrix, active)).to(workers.device)
            users = factors.of_users(number, active)
            total += weight * data_loss(rows, users, table[number], objective.zero_weight, workers)
    return float(total)
