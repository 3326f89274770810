"""Fitting LISTN-C or LISTN-CA to each step's matrices, for use or for validation."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.messages import InputError, log, notice
from listn.model.als import fit_als
from listn.model.devices import choose_device, workers_for
from listn.model.objective import Factors, Matrices, Objective
from listn.model.rows import filled_rows
from listn.model.variants import LISTN_C, LISTN_CA, fit_settings
from listn.model.workers import Workers
from listn.setting_types import Model
from listn.values import Embeddings, Vocabulary, sparse_matrix

# With more cells than this, `als` keeps them on disk between sweeps, if it is given a place.
MOST_CELLS_IN_MEMORY = 200_000_000
# Past this size, the table of users leaves out the steps in which a user is not active.
LARGEST_WHOLE_TABLE = 256 * 2**20
TRANSPOSED_ROWS = 256


class StepMatrices(Sequence[Matrices]):
    """Of the steps in which anyone is active. Each is loaded when it is asked for."""

    def __init__(
        self,
        content: Mapping[str, pl.LazyFrame],
        adjacency: Mapping[str, pl.LazyFrame],
        shape: tuple[int, int],
    ) -> None:
        self._content, self._adjacency, self.shape = content, adjacency, shape
        self.names = [
            step
            for step, cells in content.items()
            if cells.select("value").filter(pl.col.value > 0).head(1).collect().height
        ]
        if not self.names:
            raise InputError(
                "No user says any word more often than the background does, so there is nothing "
                "to fit. Check `background`."
            )
        tables = (*content.values(), *adjacency.values())
        self.cells = sum(table.select(pl.len()).collect().item() for table in tables)
        # For each step that has been loaded, the users who have a row of content.
        self.active: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, number: int) -> Matrices:  # type: ignore[override]
        step, users = self.names[number], self.shape[0]
        matrices = [sparse_matrix(self._content[step], self.shape)]
        if self._adjacency:
            matrices.append(sparse_matrix(self._adjacency[step], (users, users)))
        self.active[step] = np.flatnonzero(filled_rows(matrices[0]))
        return matrices


def objective_of(settings: Model, model: str) -> Objective:
    weights = (1.0, settings.adjacency_weight) if model == LISTN_CA else (1.0,)
    return Objective(
        settings.dimensions, settings.lambda1, settings.lambda2, settings.zero_weight, weights
    )


def run_solver(
    steps: Sequence[Matrices],
    model: str,
    settings: Model,
    workers: Workers,
    checkpoint: Path | None = None,
    scratch: Path | None = None,
) -> tuple[Factors, dict[str, Any]]:
    is_als = settings.solver == "als"
    unit, measure = ("sweep", "objective") if is_als else ("epoch", "held-out loss")
    losses: list[float] = []
    began = time.perf_counter()

    diverged = InputError(
        f"The fit of {model} diverged. Raise `model.lambda1`"
        + ("." if is_als else ", or lower `model.adam.learning_rate`.")
    )

    def report(loss: float, _: Factors) -> None:
        if not math.isfinite(loss):
            raise diverged
        losses.append(loss)
        seconds = time.perf_counter() - began
        log.info(f"{unit} {len(losses)}, {measure} {loss:.6g}, {seconds:.0f} s on {workers.device}")

    objective, seed = objective_of(settings, model), settings.seed
    if is_als:
        try:
            factors, converged = fit_als(
                steps, objective, settings.als, seed, workers, report, scratch
            )
        except np.linalg.LinAlgError:
            raise diverged from None
    else:  # imported late, like `holdout` below, since it loads PyTorch
        from listn.model.adam import fit_adam

        factors, converged = fit_adam(
            list(steps), objective, settings.adam, seed, workers, report, checkpoint
        )
    if not converged:
        notice(f"{model} was still improving when it reached its limit of {len(losses)} {unit}s.")
    return factors, {"unit": unit, "measure": measure, "losses": losses, "converged": converged}


def embedding_table(table: Iterable[np.ndarray], keys: Mapping[str, pl.DataFrame]) -> pl.LazyFrame:
    """From each step's rows by (dimensions + 1), and what those rows are."""
    named = pl.concat(
        key.select(pl.lit(step).alias("step"), pl.all()) for step, key in keys.items()
    )
    columns, done = np.empty((0, 0)), 0
    for values in table:
        if not columns.size:
            columns = np.empty((values.shape[1], named.height), np.float32)
        # A block at a time, since a whole transpose would miss the cache at every number.
        for block in np.array_split(values, len(values) // TRANSPOSED_ROWS + 1):
            columns[:, done : done + len(block)] = block.T
            done += len(block)
    names = [*(f"d{number}" for number in range(len(columns) - 1)), "bias"]
    return named.rechunk().hstack(pl.DataFrame(columns, names, orient="col")).lazy()


def _tables(
    factors: Factors, steps: StepMatrices, words: pl.DataFrame, workers: Workers
) -> dict[str, pl.LazyFrame]:
    everyone = np.arange(steps.shape[0])

    def keys(users: list[np.ndarray]) -> dict[str, pl.DataFrame]:
        return {
            step: pl.DataFrame(
                {"user": ids.astype(np.uint32), "active": np.isin(ids, steps.active[step])}
            )
            for step, ids in zip(steps.names, users, strict=True)
        }

    is_whole = 4 * len(steps) * len(everyone) * factors.users.shape[-1] <= LARGEST_WHOLE_TABLE
    users = [everyone if is_whole else steps.active[step] for step in steps.names]
    of_users = (factors.of_users(step, ids, workers) for step, ids in enumerate(users))
    parts = {
        "users": (of_users, keys(users)),
        "words": (factors.columns[0], dict.fromkeys(steps.names, words)),
    }
    for contexts in factors.columns[1:]:
        parts["contexts"] = (contexts, keys([everyone] * len(steps)))
    return {
        name: embedding_table(map(workers.fetch, table), rows)
        for name, (table, rows) in parts.items()
    }


def fit_model(
    content: Mapping[str, pl.LazyFrame],
    adjacency: Mapping[str, pl.LazyFrame],
    vocabulary: Vocabulary,
    settings: Model,
    threads: int,
    checkpoint: Path | None = None,
    scratch: Path | None = None,
) -> Embeddings:
    """LISTN-CA if there is `adjacency`, and otherwise LISTN-C. Adam resumes from `checkpoint`.
    `scratch` is an empty folder, for matrices that are too large to hold."""
    model = LISTN_CA if adjacency else LISTN_C
    with workers_for(settings.solver, choose_device(settings.device), threads) as workers:
        steps = StepMatrices(content, adjacency, vocabulary.shape)
        scratch = scratch if steps.cells > MOST_CELLS_IN_MEMORY else None
        factors, record = run_solver(steps, model, settings, workers, checkpoint, scratch)
        tables = _tables(factors, steps, vocabulary.words.select("word"), workers)
    used = {name: getattr(settings, name) for name in fit_settings(model, settings.solver)}
    used[settings.solver] = dict(vars(used[settings.solver]))
    record = {"model": model, "steps": steps.names, "settings": used} | record
    return Embeddings(tables, record | {workers.xp.__name__: str(workers.xp.__version__)})


def validate_setting(
    content: Mapping[str, pl.LazyFrame], vocabulary: Vocabulary, settings: Model, threads: int
) -> dict[str, Any]:
    """Fit LISTN-C without a tenth of the cells, and measure the loss on them."""
    from listn.model.holdout import Validation, draw_holdouts

    steps = training = list(StepMatrices(content, {}, vocabulary.shape))
    holdouts = draw_holdouts(steps, settings.seed)
    if settings.solver == "als":
        # The Gram shortcut cannot skip a cell, so a held-out one is trained on as a zero.
        training = [[held[0].training(step[0])] for step, held in zip(steps, holdouts, strict=True)]
    with workers_for(settings.solver, choose_device(settings.device), threads) as workers:
        factors, record = run_solver(training, LISTN_C, settings, workers)
        loss = Validation(steps, holdouts, objective_of(settings, LISTN_C), workers).loss(factors)
    row = {name: getattr(settings, name) for name in ("solver", "lambda1", "lambda2", "dimensions")}
    return row | {"held_out_loss": loss, "iterations": len(record["losses"])}
