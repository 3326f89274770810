"""What both solvers minimise, and the factors that they return."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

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

    users: Tensor
    # W, then V if the model has it.
    columns: list[Tensor]

    @property
    def tables(self) -> list[Tensor]:
        return [self.users, *self.columns]

    def clone(self) -> "Factors":
        return Factors(self.users.clone(), [table.clone() for table in self.columns])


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
) -> float:
    """The weighted squared error of every cell, without forming the zeros."""
    x, y = _with_one(users, 0), _with_one(columns, 1)
    gram = sum(workers.over(len(y), lambda part: (y[part].T @ y[part]).double()))

    def loss(part: slice) -> Tensor:
        own = x[part]
        stored = own * product(rows.part(part), -2, 1 - zero_weight, own, y)
        return stored.sum(1).double().sum() + zero_weight * ((own.T @ own).double() * gram).sum()

    return float(sum(workers.over(len(x), loss)) + rows.values.square().sum(dtype=torch.float64))


def penalty(factors: Factors, objective: Objective) -> float:
    total = 0.0
    for table in factors.tables:
        for step, vectors in enumerate(table[:, :, :-1]):
            total += objective.lambda1 * float(vectors.square().sum(1).double().sum())
            if step:
                change = vectors - table[step - 1, :, :-1]
                total += objective.lambda2 * float(change.square_().sum(1).double().sum())
    return total


def total_loss(
    steps: list[Matrices], factors: Factors, objective: Objective, workers: Workers
) -> float:
    total = penalty(factors, objective)
    for number, step in enumerate(steps):
        for matrix, table, weight in zip(step, factors.columns, objective.weights, strict=True):
            active = np.flatnonzero(filled_rows(matrix))
            rows = Rows.of(take_rows(matrix, active)).to(workers.device)
            users = factors.users[number][torch.from_numpy(active)]
            total += weight * data_loss(rows, users, table[number], objective.zero_weight, workers)
    return total
