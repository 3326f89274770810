"""Fitting LISTN-C or LISTN-CA to the stored matrices, for use or for validation."""

import math
import sys
import time
from pathlib import Path
from typing import Any

from listn.matrices.cells import read_matrix, step_name
from listn.messages import InputError, log, notice
from listn.model.adam import AdamSettings, fit_adam
from listn.model.als import AlsSettings, fit_als
from listn.model.embeddings import write_embeddings
from listn.model.holdout import draw_holdouts, held_out_loss
from listn.model.objective import Factors, Objective, Step, filled_rows
from listn.model.workers import Workers, choose_device
from listn.store import read_parquet, write_json


def load_steps(
    content: list[Path], adjacency: list[Path], users: int, words: int
) -> tuple[list[str], list[Step]]:
    """The steps in which anyone is active."""
    names, steps = [], []
    for number, path in enumerate(content):
        step = [read_matrix(path, (users, words))]
        if adjacency:
            step.append(read_matrix(adjacency[number], (users, users)))
        if step[0].nnz:
            names.append(step_name(path))
            steps.append(step)
    if not steps:
        raise InputError(
            "No user says any word more often than the background does, so there is nothing to "
            "fit. Check `background`."
        )
    return names, steps


def objective_of(settings: dict[str, Any]) -> Objective:
    weights = (1.0, settings["adjacency_weight"]) if "adjacency_weight" in settings else (1.0,)
    names = ("dimensions", "lambda1", "lambda2", "zero_weight")
    return Objective(**{name: settings[name] for name in names}, weights=weights)


def run_solver(
    steps: list[Step],
    settings: dict[str, Any],
    workers: Workers,
    title: str,
    checkpoint: Path | None = None,
) -> tuple[Factors, dict[str, Any]]:
    is_als = settings["solver"] == "als"
    unit, measure = ("sweep", "objective") if is_als else ("epoch", "held-out loss")
    losses: list[float] = []
    began = time.perf_counter()

    def report(loss: float, _: Factors) -> None:
        if not math.isfinite(loss):
            raise InputError(
                f"The fit of {title} diverged at {unit} {len(losses) + 1}. Raise `model.lambda1`, "
                "or lower `model.adam.learning_rate`."
            )
        losses.append(loss)
        seconds = time.perf_counter() - began
        line = f"{title} on {workers.device}: {unit} {len(losses)}, {measure} {loss:.6g}"
        line += f", {seconds:.0f} s"
        log.info(line)
        print(line, file=sys.stderr, flush=True)

    objective, seed = objective_of(settings), settings["seed"]
    if is_als:
        fitted = fit_als(steps, objective, AlsSettings(**settings["als"]), seed, workers, report)
    else:
        adam = AdamSettings(**settings["adam"])
        fitted = fit_adam(steps, objective, adam, seed, workers, report, checkpoint)
    factors, converged = fitted
    if not converged:
        notice(f"{title} was still improving when it reached its limit of {len(losses)} {unit}s.")
    return factors, {"unit": unit, "measure": measure, "losses": losses, "converged": converged}


def fit_model(
    content: list[Path],
    adjacency: list[Path],
    words: Path,
    users: Path,
    embeddings: Path,
    model: str,
    settings: dict[str, Any],
    threads: int,
) -> None:
    workers = Workers(choose_device(settings["device"]), threads)
    vocabulary = read_parquet(words, "word")["word"]
    names, steps = load_steps(content, adjacency, read_parquet(users).height, len(vocabulary))
    checkpoint = embeddings.with_name(f"{model}.checkpoint.npz")
    factors, record = run_solver(steps, settings, workers, model, checkpoint)
    write_embeddings(
        embeddings,
        [table.cpu().numpy() for table in factors.tables],
        vocabulary,
        [filled_rows(step[0]) for step in steps],
        {"model": model, "steps": names, "settings": settings} | record,
    )


def validate_setting(
    content: list[Path],
    words: Path,
    users: Path,
    trial: Path,
    settings: dict[str, Any],
    threads: int,
) -> None:
    """Fit LISTN-C without a tenth of the cells, and measure the loss on them."""
    workers = Workers(choose_device(settings["device"]), threads)
    _, steps = load_steps(content, [], read_parquet(users).height, read_parquet(words).height)
    holdouts = draw_holdouts(steps, settings["seed"])
    training = steps
    if settings["solver"] == "als":
        # The Gram shortcut cannot skip a cell, so a held-out one is trained on as a zero.
        training = [[held[0].training(step[0])] for step, held in zip(steps, holdouts, strict=True)]
    factors, record = run_solver(training, settings, workers, "trial")
    row = {name: settings[name] for name in ("solver", "lambda1", "lambda2", "dimensions")}
    loss = held_out_loss(steps, holdouts, factors, objective_of(settings), workers)
    write_json(row | {"held_out_loss": loss, "iterations": len(record["losses"])}, trial)
