"""Fitting LISTN-C or LISTN-CA to each step's matrices, for use or for validation."""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import torch

from listn.messages import InputError, log, notice
from listn.model.adam import fit_adam
from listn.model.als import fit_als
from listn.model.holdout import draw_holdouts, held_out_loss
from listn.model.objective import Factors, Matrices, Objective, filled_rows
from listn.model.variants import LISTN_C, LISTN_CA, fit_settings
from listn.model.workers import Workers, choose_device
from listn.values import Embeddings, Vocabulary, sparse_matrix

if TYPE_CHECKING:
    from listn.settings import Model


def step_matrices(
    content: Mapping[str, pl.LazyFrame],
    adjacency: Mapping[str, pl.LazyFrame],
    shape: tuple[int, int],
) -> dict[str, Matrices]:
    """The steps in which anyone is active."""
    steps = {}
    for step, cells in content.items():
        if (matrix := sparse_matrix(cells, shape)).nnz:
            links = [sparse_matrix(adjacency[step], (shape[0], shape[0]))] if adjacency else []
            steps[step] = [matrix, *links]
    if not steps:
        raise InputError(
            "No user says any word more often than the background does, so there is nothing to "
            "fit. Check `background`."
        )
    return steps


def objective_of(settings: "Model", model: str) -> Objective:
    weights = (1.0, settings.adjacency_weight) if model == LISTN_CA else (1.0,)
    return Objective(
        settings.dimensions, settings.lambda1, settings.lambda2, settings.zero_weight, weights
    )


def _solve(
    steps: list[Matrices], model: str, settings: "Model", workers: Workers, checkpoint: Path | None
) -> tuple[Factors, dict[str, Any]]:
    is_als = settings.solver == "als"
    unit, measure = ("sweep", "objective") if is_als else ("epoch", "held-out loss")
    losses: list[float] = []
    began = time.perf_counter()

    def report(loss: float, _: Factors) -> None:
        if not math.isfinite(loss):
            raise InputError(
                f"The fit of {model} diverged at {unit} {len(losses) + 1}. Raise `model.lambda1`, "
                "or lower `model.adam.learning_rate`."
            )
        losses.append(loss)
        seconds = time.perf_counter() - began
        log.info(f"{unit} {len(losses)}, {measure} {loss:.6g}, {seconds:.0f} s on {workers.device}")

    objective, seed = objective_of(settings, model), settings.seed
    if is_als:
        factors, converged = fit_als(steps, objective, settings.als, seed, workers, report)
    else:
        factors, converged = fit_adam(
            steps, objective, settings.adam, seed, workers, report, checkpoint
        )
    if not converged:
        notice(f"{model} was still improving when it reached its limit of {len(losses)} {unit}s.")
    return factors, {"unit": unit, "measure": measure, "losses": losses, "converged": converged}


def embedding_table(table: np.ndarray, keys: Mapping[str, pl.DataFrame]) -> pl.LazyFrame:
    """From steps by rows by (dimensions + 1), and for each step what its rows are."""
    names = [*(f"d{number}" for number in range(table.shape[2] - 1)), "bias"]
    return pl.concat(
        key.select(pl.lit(step).alias("step"), pl.all())
        .hstack(pl.DataFrame(np.ascontiguousarray(values.T, np.float32), names, orient="col"))
        .lazy()
        for (step, key), values in zip(keys.items(), table, strict=True)
    )


def fit_model(
    content: Mapping[str, pl.LazyFrame],
    adjacency: Mapping[str, pl.LazyFrame],
    vocabulary: Vocabulary,
    settings: "Model",
    threads: int,
    checkpoint: Path | None = None,
) -> Embeddings:
    """LISTN-CA if there is `adjacency`, and otherwise LISTN-C. Adam resumes from `checkpoint`."""
    model = LISTN_CA if adjacency else LISTN_C
    with Workers(choose_device(settings.device), threads) as workers:
        steps = step_matrices(content, adjacency, vocabulary.shape)
        factors, record = _solve(list(steps.values()), model, settings, workers, checkpoint)
    users = {
        step: pl.DataFrame({"active": filled_rows(matrices[0])}).with_row_index("user")
        for step, matrices in steps.items()
    }
    del steps  # makes room for the tables' copies
    words = dict.fromkeys(users, vocabulary.words.select("word"))
    keys = {"users": users, "words": words, "contexts": users}
    tables = {
        name: embedding_table(table.cpu().numpy(), keys[name])
        for name, table in zip(keys, factors.tables, strict=False)
    }
    used = {name: getattr(settings, name) for name in fit_settings(model, settings.solver)}
    used[settings.solver] = dict(vars(used[settings.solver]))
    return Embeddings(
        tables,
        {"model": model, "steps": list(users), "settings": used, "torch": str(torch.__version__)}
        | record,
    )


def validate_setting(
    content: Mapping[str, pl.LazyFrame], vocabulary: Vocabulary, settings: "Model", threads: int
) -> dict[str, Any]:
    """Fit LISTN-C without a tenth of the cells, and measure the loss on them."""
    steps = training = list(step_matrices(content, {}, vocabulary.shape).values())
    holdouts = draw_holdouts(steps, settings.seed)
    if settings.solver == "als":
        # The Gram shortcut cannot skip a cell, so a held-out one is trained on as a zero.
        training = [[held[0].training(step[0])] for step, held in zip(steps, holdouts, strict=True)]
    with Workers(choose_device(settings.device), threads) as workers:
        factors, record = _solve(training, LISTN_C, settings, workers, None)
        loss = held_out_loss(steps, holdouts, factors, objective_of(settings, LISTN_C), workers)
    row = {name: getattr(settings, name) for name in ("solver", "lambda1", "lambda2", "dimensions")}
    return row | {"held_out_loss": loss, "iterations": len(record["losses"])}
