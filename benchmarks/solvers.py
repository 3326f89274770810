"""Both solvers on the same objective: wall time, time to within 1% of the optimum, and AP."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml

from corpora import Corpus, parse_corpora
from harness import CORES, build, print_table
from listn import load_run
from listn.model.adam import fit_adam
from listn.model.als import fit_als
from listn.model.devices import workers_for
from listn.model.fit import StepMatrices, objective_of
from listn.model.holdout import data_loss
from listn.model.objective import Factors, Matrices, Objective
from listn.model.rows import Rows, filled_rows, take_rows
from listn.model.variants import LISTN_C
from listn.model.workers import Workers
from listn.settings import Model, validated
from listn.store import slots
from listn.store.paths import PROJECT
from listn.study import Study

SEEDS = range(5)
_PAPER = yaml.safe_load((PROJECT / "config/paper.yaml").read_bytes())
PROCEDURES = {
    "adam, as in the paper": {name: _PAPER[name] for name in ("model", "clusters", "scoring")},
    "adam": {"model": {"solver": "adam"}},
    "als": {},
}


def stored_steps(folder: Path) -> list[Matrices]:
    study = Study.open(folder)
    return list(StepMatrices(study.content(), {}, study.get(slots.VOCABULARY).shape))


def total_loss(
    steps: list[Matrices], factors: Factors, objective: Objective, workers: Workers
) -> float:
    everyone, total = np.arange(steps[0][0].shape[0]), 0.0
    users = workers.xp.stack([factors.of_users(t, everyone, workers) for t in range(len(steps))])
    for table in (users, *factors.columns):
        vectors = torch.as_tensor(table)[:, :, :-1].double()
        total += objective.lambda1 * float(vectors.square().sum())
        total += objective.lambda2 * float(vectors.diff(dim=0).square().sum())
    for number, step in enumerate(steps):
        for matrix, table, weight in zip(step, factors.columns, objective.weights, strict=True):
            active = np.flatnonzero(filled_rows(matrix))
            rows, own = Rows.of(take_rows(matrix, active)).to(workers), workers.send(active)
            loss = data_loss(rows, users[number][own], table[number], objective.zero_weight)
            total += weight * float(loss)
    return total


def course(steps: list[Matrices], settings: Model, solver: str) -> list[tuple[float, float]]:
    """Seconds and objective after each pass, with no early stop. Measuring is not timed."""
    workers, objective = workers_for(solver, "cpu", CORES), objective_of(settings, LISTN_C)
    points, began = [], time.perf_counter()

    def report(_: float, factors: Factors) -> None:
        nonlocal began
        paused = time.perf_counter()
        points.append((paused - began, total_loss(steps, factors, objective, workers)))
        began += time.perf_counter() - paused

    with workers:
        if solver == "als":
            long = settings.als.model_copy(update={"tolerance": 1e-5, "max_sweeps": 100})
            fit_als(steps, objective, long, 0, workers, report)
        else:
            patient = settings.adam.model_copy(update={"patience": 250, "max_epochs": 250})
            fit_adam(steps, objective, patient, 0, workers, report)
    return points


def cluster_ap(corpus: Corpus, settings: dict[str, Any]) -> float:
    name = f"scores/listn-c/cluster-5-{'_'.join(map(str, SEEDS))}.parquet"
    build(corpus.work, settings, name)
    return corpus.ap([scores.to_numpy() for scores in corpus.read(name).drop("word")])


def side_by_side(corpus: Corpus, procedure: str) -> list[object]:
    settings = corpus.settings | PROCEDURES[procedure]
    build(corpus.work, settings, "scores/baselines.parquet")  # and so the matrices
    cost = build(corpus.work, settings, "model/listn-c")
    passes = len(load_run(corpus.work).embeddings().record["losses"])
    return [corpus.name, procedure, passes, f"{cost.seconds:.1f}", cluster_ap(corpus, settings)]


def main() -> None:
    corpora = parse_corpora(__doc__)
    print_table(
        ["Corpus", "Solver", "Sweeps or epochs", "Seconds", "AP of cluster-5"],
        (side_by_side(corpus, procedure) for corpus in corpora for procedure in PROCEDURES),
    )
    build(corpora[0].work, corpora[0].settings, "lexicon.csv")
    settings = validated({}).model
    courses = {
        name: course(stored_steps(corpora[0].work), settings, name) for name in ("als", "adam")
    }
    best = min(loss for points in courses.values() for _, loss in points)
    print_table(
        [corpora[0].name, "Seconds to within 1%", "Seconds run", "Least objective over the best"],
        (
            [
                name,
                next((at for at, loss in points if loss <= 1.01 * best), "not reached"),
                points[-1][0],
                float(np.min(points, axis=0)[1] / best),
            ]
            for name, points in courses.items()
        ),
    )


if __name__ == "__main__":
    main()
