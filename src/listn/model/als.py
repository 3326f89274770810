"""Alternating least squares over all steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from listn.model.least_squares import System, Update, solve
from listn.model.objective import (
    Factors,
    Matrices,
    Objective,
    filled_rows,
    neighbours,
    take_rows,
    total_loss,
)
from listn.model.workers import Workers

if TYPE_CHECKING:
    from listn.settings import Als

RELAXATION = 1.5
POOLED_SWEEPS = 8
# The pooled start fits about this many steps' worth of rows.
POOLED_STEPS = 2
# Matrices stay on a GPU while they take less than this share of its free memory.
RESIDENT_SHARE = 0.5


@dataclass(frozen=True)
class _Side:
    """Some users, and a system that links them with the columns of some matrices."""

    users: Tensor
    matrices: list[int]
    system: System

    def to(self, device: torch.device) -> "_Side":
        return _Side(self.users.to(device), self.matrices, self.system.to(device))


@dataclass(frozen=True)
class _Plan:
    by_user: list[_Side]
    by_column: list[_Side]
    absent: Tensor

    def to(self, device: torch.device) -> "_Plan":
        return _Plan(
            [side.to(device) for side in self.by_user],
            [side.to(device) for side in self.by_column],
            self.absent.to(device),
        )


def _plan(step: Matrices, weights: tuple[float, ...]) -> _Plan:
    """Users are grouped by the matrices in which they have a row: an empty one adds no term."""
    filled = [filled_rows(matrix) & (w > 0) for matrix, w in zip(step, weights, strict=True)]
    pattern = 2 ** np.arange(len(step)) @ np.array(filled)
    by_user, by_column = [], []
    for code in np.unique(pattern[pattern > 0]):
        users = np.flatnonzero(pattern == code)
        matrices = [number for number in range(len(step)) if code >> number & 1]
        parts = [take_rows(step[n], users) for n in matrices]
        parts = [
            part if weights[n] == 1 else part * part.dtype.type(weights[n] ** 0.5)
            for n, part in zip(matrices, parts, strict=True)
        ]
        joined = parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")
        by_user.append(_Side(torch.from_numpy(users), matrices, System.of(joined)))
    for number, (matrix, rows) in enumerate(zip(step, filled, strict=True)):
        users = np.flatnonzero(rows)
        by_column.append(
            _Side(torch.from_numpy(users), [number], System.of(take_rows(matrix, users).T.tocsr()))
        )
    return _Plan(by_user, by_column, torch.from_numpy(np.flatnonzero(pattern == 0)))


class Sweeper:
    def __init__(self, steps: list[Matrices], objective: Objective, workers: Workers) -> None:
        self.objective, self.workers = objective, workers
        self.plans = workers.each(lambda step: _plan(step, objective.weights), steps)
        if _fits_on_device(steps, workers.device):
            self.plans = [plan.to(workers.device) for plan in self.plans]

    def sweep(self, factors: Factors, update: Update) -> float:
        """Update every table at every step. Returns by how much the objective fell."""
        falls = []
        for step, stored in enumerate(self.plans):
            plan = stored.to(self.workers.device)
            falls += self._users(plan, factors, step, update)
            falls += [self._columns(side, factors, step, update) for side in plan.by_column]
        return float(torch.stack(falls).sum())

    def _penalty(self, table: Tensor, step: int) -> tuple[float, Tensor | None]:
        """The penalty on one step's vectors, as a ridge and a prior."""
        beside = neighbours(table, step)
        ridge = self.objective.lambda1 + self.objective.lambda2 * len(beside)
        if not beside:
            return ridge, None
        prior = beside[0] * self.objective.lambda2
        for other in beside[1:]:
            prior.add_(other, alpha=self.objective.lambda2)
        return ridge, prior[:, :-1]

    def _users(self, plan: _Plan, factors: Factors, step: int, update: Update) -> list[Tensor]:
        table, (ridge, prior) = factors.users[step], self._penalty(factors.users, step)
        falls = [_settle(table, plan.absent, ridge, prior)]
        for side in plan.by_user:
            fixed, unit = factors.columns[0][step], None
            if side.matrices != [0] or self.objective.weights[0] != 1:
                tables = [
                    (factors.columns[n][step], self.objective.weights[n]) for n in side.matrices
                ]
                unit = torch.cat([torch.full_like(part[:, :1], w**0.5) for part, w in tables])
                fixed = torch.cat([part for part, _ in tables]).mul_(unit)
            x, own = table[side.users], None if prior is None else prior[side.users]
            falls.append(solve(side.system, x, fixed, ridge, own, update, self.workers, unit))
            table[side.users] = x
        return falls

    def _columns(self, side: _Side, factors: Factors, step: int, update: Update) -> Tensor:
        (number,) = side.matrices
        table, weight = factors.columns[number][step], self.objective.weights[number]
        ridge, prior = self._penalty(factors.columns[number], step)
        if not len(side.users):
            return _settle(table, torch.arange(len(table), device=table.device), ridge, prior)
        if prior is not None and weight != 1:
            prior /= weight
        fixed = factors.users[step][side.users]
        return weight * solve(
            side.system, table, fixed, ridge / weight, prior, update, self.workers
        )


def _settle(table: Tensor, rows: Tensor, ridge: float, prior: Tensor | None) -> Tensor:
    """Rows with no data go straight to the penalty's minimum."""
    before = table[rows, :-1]
    after = torch.zeros_like(before) if prior is None else prior[rows] / ridge
    table[rows, :-1] = after
    return ridge * (before - after).square_().sum(1).double().sum()


def _fits_on_device(steps: list[Matrices], device: torch.device) -> bool:
    if device.type != "cuda":
        return True
    needed = 2 * 8 * sum(matrix.nnz for step in steps for matrix in step)
    return bool(needed < RESIDENT_SHARE * torch.cuda.mem_get_info(device)[0])


def _pooled_start(
    steps: list[Matrices], objective: Objective, seed: int, workers: Workers
) -> Factors:
    """Every step starts from one fit to a sample of all steps' rows, or they would drift apart
    by rotation."""
    rng, share = np.random.default_rng(seed), min(POOLED_STEPS / len(steps), 1)
    samples = []
    for step in steps:
        active = np.flatnonzero(filled_rows(step[0]))
        chosen = np.sort(rng.permutation(active)[: int(np.ceil(share * len(active)))])
        samples.append([matrix[chosen] for matrix in step])
    pooled = [sparse.vstack(parts, format="csr") for parts in zip(*samples, strict=True)]

    def table(rows: int, scale: float) -> Tensor:
        drawn = scale * rng.standard_normal((1, rows, objective.dimensions + 1), np.float32)
        return torch.from_numpy(drawn.astype(pooled[0].dtype, copy=False)).to(workers.device)

    start = Factors(table(pooled[0].shape[0], 0), [table(m.shape[1], 0.05) for m in pooled])
    sweeper = Sweeper([pooled], objective, workers)
    for sweep in range(POOLED_SWEEPS):
        sweeper.sweep(start, Update(objective.zero_weight, 2, RELAXATION if sweep > 1 else 1))
    users = start.users.new_zeros(len(steps), steps[0][0].shape[0], objective.dimensions + 1)
    return Factors(users, [columns.repeat(len(steps), 1, 1) for columns in start.columns])


def fit_als(
    steps: list[Matrices],
    objective: Objective,
    settings: "Als",
    seed: int,
    workers: Workers,
    report: Callable[[float, Factors], None],
) -> tuple[Factors, bool]:
    """The factors, and whether they converged. `report` hears the objective after each sweep."""
    factors = _pooled_start(steps, objective, seed, workers)
    sweeper = Sweeper(steps, objective, workers)
    update = Update(objective.zero_weight, settings.cg_steps, RELAXATION)
    sweeper.sweep(factors, replace(update, relaxation=1))
    loss = total_loss(steps, factors, objective, workers)
    report(loss, factors)
    for _ in range(settings.max_sweeps - 1):
        # Conjugate gradients know their own gain, which saves a pass over the data.
        fall = sweeper.sweep(factors, update)
        loss -= fall
        report(loss, factors)
        if not fall > settings.tolerance * abs(loss):
            return factors, True
    return factors, False
