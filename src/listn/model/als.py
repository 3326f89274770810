"""Alternating least squares over all steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from listn.model.least_squares import Penalty, Update, solve
from listn.model.objective import (
    Factors,
    Matrices,
    Objective,
    data_loss,
    filled_rows,
    neighbours,
    penalty,
)
from listn.model.plans import Plan, Plans, Side, plan_step
from listn.model.seats import Seats
from listn.model.workers import Workers

if TYPE_CHECKING:
    from listn.settings import Als

RELAXATION = 1.5
POOLED_SWEEPS = 8
# The pooled start fits about this many steps' worth of rows.
POOLED_STEPS = 2


class Sweeper:
    def __init__(
        self,
        steps: Sequence[Matrices],
        objective: Objective,
        workers: Workers,
        scratch: Path | None = None,
    ) -> None:
        """With a `scratch` folder, only two steps are in memory at a time."""
        self.objective, self.workers = objective, workers
        self.plans, present = Plans(workers.device, scratch), []

        def planned(step: int) -> tuple[np.ndarray, Plan]:
            return plan_step(steps[step], objective.weights)

        for users, plan in (map if scratch else workers.each)(planned, range(len(steps))):
            self.plans.append(plan)
            present.append(users)
        self.seats = Seats(present, steps[0][0].shape[0], objective.lambda1, objective.lambda2)
        like = plan.by_column[0].system.column_shares.to(workers.device)
        self._ties = [self.seats.ties(step, users, like) for step, users in enumerate(present)]

    def start(self, columns: list[Tensor]) -> Factors:
        """With these tables at every step, and users at zero."""
        users = columns[0].new_zeros(self.seats.count, self.objective.dimensions + 1)
        tables = [table.repeat(len(self._ties), 1, 1) for table in columns]
        return Factors(users, tables, self.seats)

    def sweep(self, factors: Factors, update: Update) -> float:
        """Update every table at every step. Returns by how much the objective fell."""

        def users(step: int, plan: Plan | None) -> list[Tensor]:
            return self._users(plan, factors, step, update) if plan else []

        def columns(step: int, plan: Plan | None) -> list[Tensor]:
            sides = plan.by_column if plan else []
            return [self._columns(side, factors, step, update) for side in sides]

        # A step's users, and the columns of the step before, read nothing that the other writes.
        falls: list[Tensor] = []
        for step, (earlier, plan) in enumerate(pairwise(chain([None], self.plans, [None]))):
            both = self.workers.both(
                partial(columns, step - 1, earlier), partial(users, step, plan)
            )
            falls += chain(*both)
        return float(torch.stack(falls).sum())

    def loss(self, factors: Factors) -> float:
        total, zero_weight = penalty(factors, self.objective), self.objective.zero_weight
        for step, plan in enumerate(self.plans):
            parts = zip(plan.by_column, factors.columns, self.objective.weights, strict=True)
            for side, table, weight in parts:
                if not len(side.seats):
                    continue
                users = factors.users[self.seats.of_step(step)][side.seats]
                rows = side.system.rows.spread_out(side.system.filled, len(table[step]))
                total += weight * data_loss(rows, table[step], users, zero_weight, self.workers)
        return float(total)

    def _ridge(self, step: int) -> float:
        """On a vector that has another at each step beside it."""
        beside = (step > 0) + (step < len(self._ties) - 1)
        return self.objective.lambda1 + self.objective.lambda2 * beside

    def _users(self, plan: Plan, factors: Factors, step: int, update: Update) -> list[Tensor]:
        table, ties = factors.users[self.seats.of_step(step)], self._ties[step]
        ridge, prior, falls = self._ridge(step), ties.prior(factors.users), []
        for side in plan.by_user:
            fixed, unit = factors.columns[0][step], None
            if side.matrices != [0] or self.objective.weights[0] != 1:
                tables = [
                    (factors.columns[n][step], self.objective.weights[n]) for n in side.matrices
                ]
                unit = torch.cat([torch.full_like(part[:, :1], w**0.5) for part, w in tables])
                fixed = torch.cat([part for part, _ in tables]).mul_(unit)
            x = table.index_select(0, side.seats)
            own = Penalty(ridge, 1, [prior[side.seats]], ridge - ties.ridge[side.seats])
            falls.append(solve(side.system, x, fixed, own, update, self.workers, unit))
            table.index_copy_(0, side.seats, x)
        return falls

    def _columns(self, side: Side, factors: Factors, step: int, update: Update) -> Tensor:
        (number,) = side.matrices
        table, weight = factors.columns[number][step], self.objective.weights[number]
        ridge, lambda2 = self._ridge(step), self.objective.lambda2
        beside = neighbours(factors.columns[number], step)
        if not len(side.seats):
            # With no data, they go straight to the penalty's minimum.
            moves = (table - sum(beside) * (lambda2 / ridge))[:, :-1]
            table[:, :-1] -= moves
            return ridge * moves.square_().sum(1).double().sum()
        fixed = factors.users[self.seats.of_step(step)][side.seats]
        own = Penalty(ridge / weight, lambda2 / weight, beside)
        return weight * solve(side.system, table, fixed, own, update, self.workers)


def _pooled_start(
    steps: Sequence[Matrices], objective: Objective, seed: int, workers: Workers
) -> list[Tensor]:
    """Every step's columns start from one fit to a sample of all steps' rows, or the steps would
    drift apart by rotation."""
    rng, share = np.random.default_rng(seed), min(POOLED_STEPS / len(steps), 1)

    def sample(step: Matrices) -> Matrices:
        active = np.flatnonzero(filled_rows(step[0]))
        chosen = np.sort(rng.permutation(active)[: int(np.ceil(share * len(active)))])
        return [matrix[chosen] for matrix in step]

    pooled = [sparse.vstack(parts, format="csr") for parts in zip(*map(sample, steps), strict=True)]

    def table(rows: int) -> Tensor:
        drawn = 0.05 * rng.standard_normal((rows, objective.dimensions + 1), np.float32)
        return torch.from_numpy(drawn.astype(pooled[0].dtype, copy=False)).to(workers.device)

    sweeper = Sweeper([pooled], objective, workers)
    factors = sweeper.start([table(matrix.shape[1]) for matrix in pooled])
    for sweep in range(POOLED_SWEEPS):
        sweeper.sweep(factors, Update(objective.zero_weight, 2, RELAXATION if sweep > 1 else 1))
    return [columns[0] for columns in factors.columns]


def fit_als(
    steps: Sequence[Matrices],
    objective: Objective,
    settings: Als,
    seed: int,
    workers: Workers,
    report: Callable[[float, Factors], None],
    scratch: Path | None = None,
) -> tuple[Factors, bool]:
    """The factors, and whether they converged. `report` hears the objective after each sweep."""
    columns = _pooled_start(steps, objective, seed, workers)
    sweeper = Sweeper(steps, objective, workers, scratch)
    factors = sweeper.start(columns)
    update = Update(objective.zero_weight, settings.cg_steps, RELAXATION)
    sweeper.sweep(factors, replace(update, relaxation=1))
    loss = sweeper.loss(factors)
    report(loss, factors)
    for _ in range(settings.max_sweeps - 1):
        # Conjugate gradients know their own gain, which saves a pass over the data.
        fall = sweeper.sweep(factors, update)
        loss -= fall
        report(loss, factors)
        if not fall > settings.tolerance * abs(loss):
            return factors, True
    return factors, False
