"""Cells set aside for validation: a tenth of each row, zeros included."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from listn.model.objective import Factors, Matrices, Objective
from listn.model.portable import at_cells
from listn.model.rows import Rows, filled_rows
from listn.model.workers import Array, Workers

FOLDS = 10


@dataclass(frozen=True)
class Holdout:
    """A cell is held out when its row and its column fall in the same fold."""

    row_folds: np.ndarray
    column_folds: np.ndarray

    def training(self, matrix: sparse.csr_array) -> sparse.csr_array:
        kept = matrix.copy()
        rows = np.repeat(self.row_folds, np.diff(matrix.indptr))
        kept.data[rows == self.column_folds[matrix.indices]] = 0
        kept.eliminate_zeros()
        return kept


def draw_holdouts(steps: list[Matrices], seed: int) -> list[list[Holdout]]:
    def draw(matrix: sparse.csr_array, key: list[int]) -> Holdout:
        rng = np.random.default_rng(key)
        return Holdout(*((rng.permutation(size) % FOLDS).astype(np.int8) for size in matrix.shape))

    return [
        [draw(matrix, [seed, number, kind]) for kind, matrix in enumerate(step)]
        for number, step in enumerate(steps)
    ]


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


@dataclass(frozen=True)
class _Block:
    """The cells of one matrix whose rows and columns are in one fold."""

    step: int
    kind: int
    users: np.ndarray
    columns: Array
    cells: Rows


class Validation:
    """The held-out cells, sliced once and kept on the device."""

    def __init__(
        self,
        steps: list[Matrices],
        holdouts: list[list[Holdout]],
        objective: Objective,
        workers: Workers,
    ) -> None:
        self.objective, self.workers = objective, workers
        self._blocks, self._weight = list[_Block](), 0.0
        for step, kind, fold in product(range(len(steps)), range(len(steps[0])), range(FOLDS)):
            matrix, holdout = steps[step][kind], holdouts[step][kind]
            users = np.flatnonzero((holdout.row_folds == fold) & filled_rows(matrix))
            columns = np.flatnonzero(holdout.column_folds == fold)
            if len(users) and len(columns):
                held, at = matrix[users][:, columns], workers.send(columns)
                self._blocks.append(_Block(step, kind, users, at, Rows.of(held).to(workers)))
                zeros = len(users) * len(columns) - held.nnz
                self._weight += objective.weights[kind] * (held.nnz + objective.zero_weight * zeros)

    def loss(self, factors: Factors) -> float:
        """Their mean weighted squared error."""
        total = sum(
            self.objective.weights[block.kind]
            * data_loss(
                block.cells,
                factors.of_users(block.step, block.users, self.workers),
                factors.columns[block.kind][block.step][block.columns],
                self.objective.zero_weight,
            )
            for block in self._blocks
        )
        return float(total) / self._weight if self._weight else 0.0
