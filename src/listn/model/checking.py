"""`listn check-gpu`: the same fits on the CPU and on a GPU, compared and timed."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse

from listn.machine import usable_cores
from listn.messages import InputError
from listn.model.devices import gpu_fault, workers_for
from listn.model.fit import run_solver
from listn.model.objective import Factors, Matrices
from listn.model.variants import LISTN_C, LISTN_CA
from listn.model.workers import Workers
from listn.setting_types import Model

# Steps, users, words, and the words that a user draws in a step.
SMALL, PAPER_SIZE = (3, 600, 1500, 80), (9, 33_000, 43_000, 330)
TOPICS, ACTIVE_SHARE = 20, 0.75
# Of the reconstruction's spread. Single precision alone stays far below it.
TOLERANCE = 0.01


def simulated_matrices(size: tuple[int, int, int, int], model: str) -> list[Matrices]:
    """Words fall off as by Zipf's law, and each user prefers those of one topic."""
    (steps, users, words, drawn), rng = size, np.random.default_rng(0)

    def matrix(columns: int, each: int, active: np.ndarray) -> sparse.csr_array:
        row = np.repeat(active, 1 + rng.poisson(each * rng.exponential(size=len(active))))
        column = (columns ** np.sqrt(rng.random(len(row), np.float32)) - 1).astype(np.int32)
        cells = sparse.csr_array((np.ones(len(row), np.float32), (row, column)), (users, columns))
        topic = np.repeat(np.arange(users, dtype=np.int32) % TOPICS, np.diff(cells.indptr))
        cells.data = np.log2(1 + cells.data) + 3 * np.float32(topic == cells.indices % TOPICS)
        return cells

    actives = (np.flatnonzero(rng.random(users) < ACTIVE_SHARE) for _ in range(steps))
    kinds = [(words, drawn), *[(users, 10)] * (model == LISTN_CA)]
    return [[matrix(*kind, active.astype(np.int32)) for kind in kinds] for active in actives]


def _reconstruction(factors: Factors, users: np.ndarray, workers: Workers) -> np.ndarray:
    x, y = map(workers.fetch, (factors.of_users(0, users, workers), factors.columns[0][0]))
    return x[:, :-1] @ y[:, :-1].T + x[:, -1:] + y[:, -1]


def compare_fits(steps: list[Matrices], model: str, settings: Model, device: str) -> str:
    found, seconds, some_users = [], [], np.arange(min(steps[0][0].shape[0], 500))
    for one in ("cpu", device):
        began = time.perf_counter()
        with workers_for(settings.solver, one, usable_cores()) as workers:
            factors, record = run_solver(steps, model, settings, workers)
            found.append(_reconstruction(factors, some_users, workers))
        seconds.append(time.perf_counter() - began)
    difference = np.sqrt(np.mean((found[0] - found[1]) ** 2)) / found[0].std()
    title = f"{model} by {settings.solver}, {len(record['losses'])} {record['unit']}s"
    if not difference < TOLERANCE:
        raise InputError(
            f"{title}: the GPU's result differs from the CPU's by {difference:.1%}. Set "
            "`model.device: cpu`, and report this with the card's name and PyTorch's version."
        )
    return f"  {title}: CPU {seconds[0]:.1f} s, GPU {seconds[1]:.1f} s, difference {difference:.0e}"


def check_gpu(settings: Model) -> Iterator[str]:
    if fault := gpu_fault():
        raise InputError(fault)
    yield f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {usable_cores()} CPU cores"
    # A fixed number of passes, so that rounding cannot stop one device sooner.
    als = settings.als.model_copy(update={"tolerance": 0, "max_sweeps": 12})
    for size, model, epochs in ((SMALL, LISTN_CA, 3), (PAPER_SIZE, LISTN_C, 1)):
        steps = simulated_matrices(size, model)
        cells = sum(step[0].nnz for step in steps)
        yield "Simulated: {} steps, {:,} users, {:,} words".format(*size) + f", {cells:,} cells"
        adam = settings.adam.model_copy(update={"max_epochs": epochs})
        for solver in ("als", "adam"):
            chosen = settings.model_copy(update={"solver": solver, "als": als, "adam": adam})
            yield compare_fits(steps, model, chosen, "cuda")
    peak = torch.cuda.max_memory_allocated() / 1e9
    yield f"The GPU agrees with the CPU. It used up to {peak:.1f} GB."
