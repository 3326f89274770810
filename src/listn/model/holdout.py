"""Cells set aside for validation: a tenth of each row, zeros included."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from listn.model.objective import Factors, Matrices, Objective, data_loss, filled_rows
from listn.model.sparse import Rows
from listn.model.workers import Workers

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


def held_out_loss(
    steps: list[Matrices],
    holdouts: list[list[Holdout]],
    factors: Factors,
    objective: Objective,
    workers: Workers,
) -> float:
    """The mean weighted squared error of the held-out cells."""
    loss = weight_sum = 0.0
    for number, step in enumerate(steps):
        parts = zip(step, holdouts[number], factors.columns, objective.weights, strict=True)
        for matrix, holdout, table, weight in parts:
            for fold in range(FOLDS):
                rows = np.flatnonzero((holdout.row_folds == fold) & filled_rows(matrix))
                columns = np.flatnonzero(holdout.column_folds == fold)
                if not len(rows) or not len(columns):
                    continue
                held = matrix[rows][:, columns]
                loss += weight * data_loss(
                    Rows.of(held).to(workers.device),
                    factors.users[number][torch.from_numpy(rows)],
                    table[number][torch.from_numpy(columns)],
                    objective.zero_weight,
                    workers,
                )
                zeros = len(rows) * len(columns) - held.nnz
                weight_sum += weight * (held.nnz + objective.zero_weight * zeros)
    return loss / weight_sum if weight_sum else 0.0
