"""A sparse matrix's rows, on any device."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from listn.model.workers import Array, Workers


@dataclass(frozen=True)
class Rows:
    starts: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Rows:
        starts, columns = np.asarray(matrix.indptr, np.int32), np.asarray(matrix.indices, np.int32)
        return cls(starts, columns, matrix.data)

    def to(self, workers: Workers) -> Rows:
        return Rows(*map(workers.send, (self.starts, self.columns, self.values)))

    def part(self, rows: slice) -> Rows:
        """Some rows. They keep all the cells, so that nothing is copied."""
        return Rows(self.starts[rows.start : rows.stop + 1], self.columns, self.values)


def filled_rows(matrix: sparse.csr_array) -> np.ndarray:
    return np.diff(matrix.indptr) > 0


def take_rows(matrix: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """`rows` are in order. If they hold every cell, the cells are shared and not copied."""
    if np.diff(matrix.indptr)[rows].sum() < matrix.nnz:
        return matrix[rows]
    starts = np.append(matrix.indptr[rows], matrix.indptr[-1])
    return sparse.csr_array((matrix.data, matrix.indices, starts), (len(rows), matrix.shape[1]))
