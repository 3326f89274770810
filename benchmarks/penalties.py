"""For each λ1 and λ2: the held-out loss of tuning.csv, and the AP of cluster-5."""

from collections.abc import Iterator

import polars as pl

from corpora import Corpus, parse_corpora
from harness import build, print_table
from solvers import cluster_ap

GRID = {"lambda1": [1, 3, 10, 30], "lambda2": [10, 30], "dimensions": [100]}


def trials(corpus: Corpus) -> Iterator[str]:
    build(corpus.work, corpus.settings | {"tuning": GRID}, "tuning.csv")
    table = pl.read_csv(corpus.work / "results/tuning.csv").sort("lambda1", "lambda2")
    for lambda1, lambda2, loss in table.select("lambda1", "lambda2", "held_out_loss").rows():
        settings = corpus.settings | {"model": {"lambda1": lambda1, "lambda2": lambda2}}
        yield f"{cluster_ap(corpus, settings):.3f}, {loss:.1f}"


def main() -> None:
    corpora = parse_corpora(__doc__)
    pairs = [f"{one}, {other}" for one in GRID["lambda1"] for other in GRID["lambda2"]]
    print_table(
        ["λ1, λ2", *(f"{corpus.name}: AP, loss" for corpus in corpora)],
        zip(pairs, *map(trials, corpora), strict=True),
    )


if __name__ == "__main__":
    main()
