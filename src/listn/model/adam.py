"""The paper's procedure: AdamW on batches of one step's users, stopped early on held-out cells."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from listn.messages import log
from listn.model.holdout import FOLDS, Holdout, Validation, draw_holdouts
from listn.model.objective import Factors, Matrices, Objective, neighbours
from listn.model.rows import Rows, filled_rows
from listn.model.workers import Workers
from listn.setting_types import Adam
from listn.store.whole import replacing

START_RANGE = 0.05
WEIGHT_DECAY = 0.01
BLOCK_COLUMNS = 2048
# A checkpoint is four times the size of the factors, so none is written sooner than this.
CHECKPOINT_SECONDS = 120


def _cells_of(matrix: Rows, rows: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The `count` cells of some rows, by column: their places in `rows`, columns and values.
    Knowing their number saves waiting for a GPU."""
    starts = matrix.starts[rows].long()
    lengths = matrix.starts[rows + 1] - starts
    row = torch.repeat_interleave(lengths, output_size=count)
    cells = torch.arange(count, device=rows.device) + (starts - lengths.cumsum(0) + lengths)[row]
    columns, order = matrix.columns[cells].sort()
    return row[order], columns.long(), matrix.values[cells[order]]


class Trainer:
    """A batch updates its own step's tables, and carries its share of their penalty."""

    def __init__(
        self,
        steps: list[Matrices],
        objective: Objective,
        settings: Adam,
        seed: int,
        workers: Workers,
    ) -> None:
        self.steps, self.settings, self.seed, self.workers = steps, settings, seed, workers
        self.holdouts = draw_holdouts(steps, seed)
        self.active = [np.flatnonzero(sum(map(filled_rows, step))) for step in steps]
        self._folds = [[self._sent_folds(one) for one in step] for step in self.holdouts]
        batches = len(self.batches(0)) if settings.penalty_per_batch else 1
        self.objective = replace(
            objective, lambda1=objective.lambda1 * batches, lambda2=objective.lambda2 * batches
        )
        rng = np.random.default_rng(seed)

        def table(rows: int) -> Tensor:
            shape = (len(steps), rows, objective.dimensions + 1)
            drawn = START_RANGE * rng.random(shape, np.float32)
            drawn[:, :, -1] = 0
            return self.workers.send(drawn.astype(steps[0][0].dtype, copy=False))

        self.factors = Factors(table(steps[0][0].shape[0]), [table(m.shape[1]) for m in steps[0]])
        self.means = [torch.zeros_like(table) for table in self.factors.tables]
        self.squares = [torch.zeros_like(table) for table in self.factors.tables]
        self.updates = torch.zeros(len(steps), device=workers.device)
        # Last, since the matrices get only the room that the tables leave.
        self._rows = [[self._resident(Rows.of(matrix)) for matrix in step] for step in steps]

    def _sent_folds(self, holdout: Holdout) -> tuple[Tensor, Tensor]:
        return self.workers.send(holdout.row_folds), self.workers.send(holdout.column_folds).long()

    def _resident(self, rows: Rows) -> Rows:
        if self.workers.has_room(len(rows.values)):
            return rows.to(self.workers)
        return Rows(*map(torch.from_numpy, vars(rows).values()))

    def batches(self, epoch: int) -> list[tuple[int, np.ndarray]]:
        rng, size = np.random.default_rng([self.seed, epoch]), self.settings.batch_size
        batches = [
            (step, shuffled[start : start + size])
            for step, shuffled in enumerate(map(rng.permutation, self.active))
            for start in range(0, len(shuffled), size)
        ]
        return [batches[number] for number in rng.permutation(len(batches))]

    def train(self, step: int, users: np.ndarray) -> None:
        """One update from these users' rows of every matrix."""
        share = len(users) / len(self.active[step])
        gradient = torch.zeros_like(self.factors.users[step])
        rows = self.workers.send(users)
        for kind, matrix in enumerate(self.steps[step]):
            lengths = matrix.indptr[users + 1] - matrix.indptr[users]
            gradient[rows] += self._train_columns(step, kind, rows, lengths, share)

        def update(part: slice) -> None:
            self.apply(0, step, part, gradient[part], share)

        self.workers.over(len(gradient), update, BLOCK_COLUMNS)
        self.updates[step] += 1

    def _train_columns(
        self, step: int, kind: int, rows: Tensor, lengths: np.ndarray, share: float
    ) -> Tensor:
        """Update W or V, and return the gradient of the users."""
        table, matrix = self.factors.columns[kind][step], self._rows[step][kind]
        cells = _cells_of(matrix, rows.to(matrix.values.device), int(lengths.sum()))
        cell_rows, cell_columns, values = (part.to(table.device) for part in cells)
        row_folds, column_folds = self._folds[step][kind]
        # For each fold of columns, twice the weight of each user's cell: zero if it is held out,
        # or their row is empty.
        folds = torch.arange(FOLDS, device=table.device)
        is_kept = (folds[:, None] != row_folds[rows]) & self.workers.send(lengths > 0)
        kept = is_kept.to(table.dtype) * (2 * self.objective.weights[kind])
        x = self.factors.users[step][rows]
        bias = x[:, -1].clone()
        x[:, -1] = 1

        def train_block(part: slice) -> Tensor:
            y, inside = table[part], slice(None)
            if len(y) < len(table):
                inside = slice(*np.searchsorted(cell_columns.numpy(), (part.start, part.stop)))
            at = (cell_columns[inside] - part.start, cell_rows[inside])
            error = torch.addmm(bias, y, x.T)
            stored = error[at] - values[inside]
            error.mul_(self.objective.zero_weight)[at] = stored
            error.mul_(kept[column_folds[part]])
            for_users = error.T @ y
            for_users[:, -1] = error.sum(0)
            self.apply(kind + 1, step, part, error @ x, share)
            return for_users

        return torch.stack(self.workers.over(len(table), train_block, BLOCK_COLUMNS)).sum(0)

    def apply(self, number: int, step: int, part: slice, gradient: Tensor, share: float) -> None:
        table, objective = self.factors.tables[number], self.objective
        beside, for_bias = neighbours(table, step), gradient[:, -1].clone()
        ridge = objective.lambda1 + objective.lambda2 * len(beside)
        gradient.add_(table[step, part], alpha=2 * share * ridge)
        for other in beside:
            gradient.sub_(other[part], alpha=2 * share * objective.lambda2)
        gradient[:, -1] = for_bias
        self.descend(number, step, part, gradient)

    def descend(self, number: int, step: int, part: slice, gradient: Tensor) -> None:
        adamw(
            [self.factors.tables[number][step, part]],
            [gradient],
            [self.means[number][step, part]],
            [self.squares[number][step, part]],
            [],
            [self.updates[step].clone()],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.settings.learning_rate,
            weight_decay=WEIGHT_DECAY,
            eps=1e-8,
            maximize=False,
        )


class _Checkpoint:
    """Everything that an interrupted fit needs, valid only for the same data, settings and code."""

    def __init__(self, path: Path, trainer: Trainer, best: Factors) -> None:
        self.path, self._saved_at = path, time.monotonic()
        self.state = [*trainer.factors.tables, *trainer.means, *trainer.squares, *best.tables]
        self.state.append(trainer.updates)
        digest = hashlib.sha256(repr((trainer.objective, trainer.settings, trainer.seed)).encode())
        digest.update(Path(__file__).read_bytes())
        for matrix in (matrix for step in trainer.steps for matrix in step):
            digest.update(repr(matrix.shape).encode())
            for array in (matrix.indptr, matrix.indices, matrix.data):
                digest.update(array.tobytes())
        self.key = digest.hexdigest()

    def restore(self) -> list[float]:
        if not self.path.exists():
            return []
        with np.load(self.path) as saved:
            if str(saved["key"]) != self.key:
                return []
            for number, tensor in enumerate(self.state):
                tensor.copy_(torch.from_numpy(saved[f"arr_{number}"]))
            log.info(f"Resuming after epoch {len(saved['losses'])}.")
            return [float(loss) for loss in saved["losses"]]

    def save(self, losses: list[float]) -> None:
        if time.monotonic() - self._saved_at < CHECKPOINT_SECONDS:
            return
        with replacing(self.path) as partial, partial.open("wb") as file:
            np.savez(file, *(t.cpu().numpy() for t in self.state), key=self.key, losses=losses)
        self._saved_at = time.monotonic()


def _stalled(losses: list[float], settings: Adam) -> bool:
    best, since = np.inf, 0
    for loss in losses:
        best, since = (loss, 0) if loss < best * (1 - settings.tolerance) else (best, since + 1)
    return since >= settings.patience


def fit_adam(
    steps: list[Matrices],
    objective: Objective,
    settings: Adam,
    seed: int,
    workers: Workers,
    report: Callable[[float, Factors], None],
    checkpoint: Path | None = None,
) -> tuple[Factors, bool]:
    """The best factors, and whether training stopped early. `report` hears each epoch's held-out
    loss."""
    trainer = Trainer(steps, objective, settings, seed, workers)
    best = Factors(trainer.factors.users.clone(), [one.clone() for one in trainer.factors.columns])
    validation = Validation(steps, trainer.holdouts, objective, workers)
    saver = _Checkpoint(checkpoint, trainer, best) if checkpoint else None
    losses = saver.restore() if saver else []
    for loss in losses:
        report(loss, trainer.factors)
    while len(losses) < settings.max_epochs and not _stalled(losses, settings):
        for step, users in trainer.batches(len(losses)):
            trainer.train(step, users)
        losses.append(validation.loss(trainer.factors))
        if not losses[-1] > min(losses):
            for kept, table in zip(best.tables, trainer.factors.tables, strict=True):
                kept.copy_(table)
        if saver:
            saver.save(losses)
        report(losses[-1], trainer.factors)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return best, _stalled(losses, settings)
