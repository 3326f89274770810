"""Both solvers on the same objective: wall time, time to within 1% of the optimum, and AP."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
import yaml

from corpora import Corpus, parse_corpora
from harness import CORES, build, print_table
from listn import load_run
from listn.cli import ROOT
from listn.model.adam import AdamSettings, fit_adam
from listn.model.als import AlsSettings, fit_als
from listn.model.fit import load_steps, objective_of
from listn.model.objective import Factors, Step, total_loss
from listn.model.workers import Workers

SEEDS = range(5)
_PAPER = yaml.safe_load((ROOT / "config/paper.yaml").read_bytes())
PROCEDURES = {
    "adam, as in the paper": {name: _PAPER[name] for name in ("model", "clusters", "scoring")},
    "adam": {"model": {"solver": "adam"}},
    "als": {},
}


def stored_steps(folder: Path) -> list[Step]:
    results = folder / "results"
    sizes = (
        pl.read_parquet(results / f"corpus/{name}.parquet").height for name in ("users", "words")
    )
    return load_steps(sorted(results.glob("matrices/*/content.parquet")), [], *sizes)[1]


def course(steps: list[Step], settings: dict[str, Any], solver: str) -> list[tuple[float, float]]:
    """Seconds and objective after each pass, with no early stop. Measuring is not timed."""
    workers, objective = Workers(torch.device("cpu"), CORES), objective_of(settings)
    points, began = [], time.perf_counter()

    def report(_: float, factors: Factors) -> None:
        nonlocal began
        paused = time.perf_counter()
        points.append((paused - began, total_loss(steps, factors, objective, workers)))
        began += time.perf_counter() - paused

    if solver == "als":
        long = AlsSettings(**settings["als"] | {"tolerance": 1e-5, "max_sweeps": 100})
        fit_als(steps, objective, long, 0, workers, report)
    else:
        fit_adam(
            steps,
            objective,
            AdamSettings(**settings["adam"] | {"patience": 250, "max_epochs": 250}),
            0,
            workers,
            report,
        )
    return points


def cluster_ap(corpus: Corpus, settings: dict[str, Any]) -> float:
    names = [f"scores/listn-c/cluster-5-{seed}.parquet" for seed in SEEDS]
    build(corpus.work, settings, *names)
    return corpus.ap([corpus.read(name).to_series(1).to_numpy() for name in names])


def side_by_side(corpus: Corpus, procedure: str) -> list[object]:
    settings = corpus.settings | PROCEDURES[procedure]
    build(corpus.work, settings, "vocabulary.parquet")
    build(
        corpus.work,
        settings,
        *(f"matrices/{step}/content.parquet" for step in load_run(corpus.work).steps),
    )
    cost = build(corpus.work, settings, "model/listn-c")
    passes = len(load_run(corpus.work).embeddings().record["losses"])
    return [corpus.name, procedure, passes, f"{cost.seconds:.1f}", cluster_ap(corpus, settings)]


def main() -> None:
    corpora = parse_corpora(__doc__)
    print_table(
        ["Corpus", "Solver", "Sweeps or epochs", "Seconds", "AP of cluster-5"],
        (side_by_side(corpus, procedure) for corpus in corpora for procedure in PROCEDURES),
    )
    settings = load_run(corpora[0].work).settings["model"]
    del settings["adjacency_weight"]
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
