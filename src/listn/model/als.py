"""Alternating least squares over all steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from listn.machine import ahead
from listn.model.least_squares import Penalty, Update, solve
from listn.model.objective import Factors, Matrices, Objective, neighbours
from listn.model.plans import Plan, Plans, Side, plan_step
from listn.model.rows import filled_rows
from listn.model.seats import Seats
from listn.model.workers import Array, Workers
from listn.setting_types import Als

RELAXATION = 1.5
POOLED_SWEEPS = 8
# The pooled start fits about this many steps' worth of rows.
POOLED_STEPS = 2


def _at_start(step: Matrices, columns: list[np.ndarray], objective: Objective) -> float:
    """A step's part of the objective while users are zero, so that each cell's reconstruction is
    its column's bias c:  Σ stored ((v - c)² - c0 c²)  +  c0 x users x Σ c²."""
    total, c0 = 0.0, objective.zero_weight
    for matrix, table, weight in zip(step, columns, objective.weights, strict=True):
        bias = np.ascontiguousarray(table[:, -1])
        guesses = bias[matrix.indices]
        stored = np.sum((matrix.data - guesses) ** 2 - c0 * guesses**2, dtype=float)
        total += weight * (stored + c0 * filled_rows(matrix).sum() * np.sum(bias**2, dtype=float))
        total += objective.lambda1 * np.sum(table[:, :-1] ** 2, dtype=float)
    return float(total)


class Sweeper:
    def __init__(
        self,
        steps: Sequence[Matrices],
        columns: list[np.ndarray],
        objective: Objective,
        workers: Workers,
        scratch: Path | None = None,
    ) -> None:
        """It starts with `columns` at every step, and users at zero. With a `scratch` folder, only
        two steps are in memory at a time."""
        self.objective, self.workers = objective, workers
        self.plans, present, self.starting_loss = Plans(workers, scratch), [], 0.0

        def planned(step: int) -> tuple[np.ndarray, Plan, float]:
            matrices = steps[step]
            return *plan_step(matrices, objective.weights), _at_start(matrices, columns, objective)

        for users, plan, loss in (map if scratch else workers.each)(planned, range(len(steps))):
            self.plans.append(plan)
            present.append(users)
            self.starting_loss += loss
        xp, dtype = workers.xp, columns[0].dtype
        self.seats = Seats(present, objective.lambda1, objective.lambda2, dtype)
        self._ties = [self.seats.ties(step, users, workers) for step, users in enumerate(present)]
        self.factors = Factors(
            workers.send(np.zeros((self.seats.count, objective.dimensions + 1), dtype)),
            [xp.stack([workers.send(table)] * len(steps)) for table in columns],
            self.seats,
        )
        self.plans.fill_device()

    def sweep(self, update: Update) -> float:
        """Update every table at every step. Returns by how much the objective fell."""

        def users(step: int, plan: Plan | None) -> list[Array]:
            return self._users(plan, step, update) if plan else []

        def columns(step: int, plan: Plan | None) -> list[Array]:
            sides = plan.by_column if plan else []
            return [self._columns(side, step, update) for side in sides]

        # A step's users, and the columns of the step before, read nothing that the other writes.
        falls: list[Array] = []
        for step, (earlier, plan) in enumerate(pairwise(chain([None], self.plans, [None]))):
            both = self.workers.both(
                partial(columns, step - 1, earlier), partial(users, step, plan)
            )
            falls += chain(*both)
        return float(sum(falls))

    def _ridge(self, step: int) -> float:
        """On a vector that has another at each step beside it."""
        beside = (step > 0) + (step < len(self._ties) - 1)
        return self.objective.lambda1 + self.objective.lambda2 * beside

    def _users(self, plan: Plan, step: int, update: Update) -> list[Array]:
        xp, factors, weights = self.workers.xp, self.factors, self.objective.weights
        table, ties = factors.users[self.seats.of_step(step)], self._ties[step]
        ridge, prior, falls = self._ridge(step), ties.prior(factors.users), []
        for side in plan.by_user:
            fixed, unit = factors.columns[0][step], None
            if side.matrices != [0] or weights[0] != 1:
                tables = [(factors.columns[n][step], weights[n] ** 0.5) for n in side.matrices]
                unit = xp.concat([xp.full_like(part[:, 0], root) for part, root in tables])
                fixed = xp.concat([part if root == 1 else root * part for part, root in tables])
            x = table[side.seats]
            own = Penalty(ridge, 1, [prior[side.seats]], ridge - ties.ridge[side.seats])
            falls.append(solve(side.system, x, fixed, own, update, self.workers, unit))
            table[side.seats] = x
        return falls

    def _columns(self, side: Side, step: int, update: Update) -> Array:
        (number,), xp, factors = side.matrices, self.workers.xp, self.factors
        table, weight = factors.columns[number][step], self.objective.weights[number]
        ridge, lambda2 = self._ridge(step), self.objective.lambda2
        beside = neighbours(factors.columns[number], step)
        if not len(side.seats):
            # With no data, they go straight to the penalty's minimum.
            moves = (table - sum(beside) * (lambda2 / ridge))[:, :-1]
            table[:, :-1] -= moves
            return ridge * xp.sum(moves**2, dtype=xp.float64)
        fixed = factors.users[self.seats.of_step(step)][side.seats]
        own = Penalty(ridge / weight, lambda2 / weight, beside)
        return weight * solve(side.system, table, fixed, own, update, self.workers)


def _pooled_start(
    steps: Sequence[Matrices], objective: Objective, seed: int, workers: Workers
) -> list[np.ndarray]:
    """Every step's W starts from one fit to a sample of all steps' content, or the steps would
    drift apart by rotation. V starts at zero, so the two models differ only by their objectives."""
    rng, share = np.random.default_rng(seed), min(POOLED_STEPS / len(steps), 1)

    def sample(content: sparse.csr_array) -> sparse.csr_array:
        active = np.flatnonzero(filled_rows(content))
        return content[np.sort(rng.permutation(active)[: int(np.ceil(share * len(active)))])]

    pooled = sparse.vstack([sample(step[0]) for step in ahead(iter(steps))], format="csr")
    size, of_content = objective.dimensions + 1, replace(objective, weights=objective.weights[:1])
    drawn = 0.05 * rng.standard_normal((pooled.shape[1], size), np.float32)
    sweeper = Sweeper([[pooled]], [drawn.astype(pooled.dtype, copy=False)], of_content, workers)
    for sweep in range(POOLED_SWEEPS):
        sweeper.sweep(Update(objective.zero_weight, 2, RELAXATION if sweep > 1 else 1))
    contexts = [np.zeros((matrix.shape[1], size), pooled.dtype) for matrix in steps[0][1:]]
    return [workers.fetch(sweeper.factors.columns[0][0]), *contexts]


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
    sweeper = Sweeper(steps, columns, objective, workers, scratch)
    loss = sweeper.starting_loss
    for sweep in range(settings.max_sweeps):
        update = Update(objective.zero_weight, settings.cg_steps, RELAXATION if sweep else 1)
        # Conjugate gradients know their own gain, which saves a pass over the data.
        fall = sweeper.sweep(update)
        loss -= fall
        report(loss, sweeper.factors)
        if sweep and not fall > settings.tolerance * abs(loss):
            return sweeper.factors, True
    return sweeper.factors, False
