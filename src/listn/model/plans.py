"""Each step's matrices in the forms that a sweep needs, kept where there is room for them."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from listn.model.least_squares import System
from listn.model.objective import Matrices
from listn.model.rows import filled_rows, take_rows
from listn.model.workers import Array, Workers


@dataclass(frozen=True)
class Side:
    """Some of a step's seats, and a system that links them with the columns of some matrices."""

    seats: Array
    matrices: list[int]
    system: System

    def to(self, workers: Workers) -> Side:
        return Side(workers.send(self.seats), self.matrices, self.system.to(workers))


@dataclass(frozen=True)
class Plan:
    by_user: list[Side]
    by_column: list[Side]

    def to(self, workers: Workers) -> Plan:
        by_user = [side.to(workers) for side in self.by_user]
        return Plan(by_user, [side.to(workers) for side in self.by_column])

    @property
    def cells(self) -> int:
        return sum(len(side.system.rows.values) for side in self.by_user + self.by_column)


def plan_step(step: Matrices, weights: tuple[float, ...]) -> tuple[np.ndarray, Plan]:
    """The users who have any data, and the plan. They are grouped by the matrices in which they
    have a row, since an empty one adds no term."""
    filled = [filled_rows(matrix) & (w > 0) for matrix, w in zip(step, weights, strict=True)]
    pattern = 2 ** np.arange(len(step)) @ np.array(filled)
    present = np.flatnonzero(pattern)

    def side(users: np.ndarray, matrices: list[int], cells: sparse.csr_array) -> Side:
        return Side(np.searchsorted(present, users), matrices, System.of(cells))

    by_user, by_column = [], []
    for code in np.unique(pattern[present]):
        users = np.flatnonzero(pattern == code)
        matrices = [number for number in range(len(step)) if code >> number & 1]
        parts = [take_rows(step[n], users) for n in matrices]
        parts = [
            part if weights[n] == 1 else part * part.dtype.type(weights[n] ** 0.5)
            for n, part in zip(matrices, parts, strict=True)
        ]
        joined = parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")
        by_user.append(side(users, matrices, joined))
    for number, (matrix, rows) in enumerate(zip(step, filled, strict=True)):
        users = np.flatnonzero(rows)
        by_column.append(side(users, [number], take_rows(matrix, users).T.tocsr()))
    return present, Plan(by_user, by_column)


def _opened(held: Plan | Path) -> Plan:
    if isinstance(held, Plan):
        return held
    with held.open("rb") as file:
        return pickle.load(file)


class Plans:
    """On a GPU, as many as fit. The rest are in `scratch` if there is one, or else in memory."""

    def __init__(self, workers: Workers, scratch: Path | None) -> None:
        self.workers, self.scratch = workers, scratch
        self._held: list[Plan | Path] = []

    def append(self, plan: Plan) -> None:
        if self.scratch:
            self._held.append(path := self.scratch / str(len(self._held)))
            with path.open("wb") as file:
                pickle.dump(plan, file)
        else:
            self._held.append(plan)

    def fill_device(self) -> None:
        """Call it once the factors are there, since they can be nowhere else."""
        if self.workers.is_cpu:
            return
        for step, plan in enumerate(map(_opened, self._held)):
            if not self.workers.has_room(plan.cells):
                break
            self._held[step] = plan.to(self.workers)

    def __iter__(self) -> Iterator[Plan]:
        for held in self._held:
            yield _opened(held).to(self.workers)
