"""What both solvers minimise, and the factors that they return."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from listn.model.seats import Seats
from listn.model.workers import Array, Workers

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
    users: Array
    # W, then V if the model has it.
    columns: list[Array]
    seats: Seats | None = None

    @property
    def tables(self) -> list[Array]:
        return [self.users, *self.columns]

    def of_users(self, step: int, users: np.ndarray, workers: Workers) -> Array:
        if self.seats:
            return self.seats.vectors(self.users, step, users, workers)
        return self.users[step][workers.send(users)]


def neighbours(table: Array, step: int) -> list[Array]:
    return [table[other] for other in (step - 1, step + 1) if 0 <= other < len(table)]
