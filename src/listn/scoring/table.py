"""Tables of scores: `word`, then a column per method, with `@seed` after those that have seeds."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from listn.messages import notice
from listn.values import Scores

_LEVELS = ("", "-subreddit", "-category", "-month")
PAPER_BASELINES = (
    "word2vec-bootstrap",
    *(measure + level for measure in ("ppmi", "npmi") for level in _LEVELS),
)
PAPER_CLUSTERS = (5, 20, 100)
_LISTN = (
    *("community", "category", "subreddit"),
    *(f"cluster-{k}" for k in PAPER_CLUSTERS),
    *("bootstrap", "bias"),
)
PAPER_ORDER = (
    *(f"baseline/{method}" for method in ("random", *PAPER_BASELINES)),
    *(f"{model}/{method}" for model in ("listn-ca", "listn-c") for method in _LISTN),
)
RECOMMENDED = "recommended/default"


def score_table(words: pl.Series, scores: Mapping[str, np.ndarray]) -> pl.DataFrame:
    for name, values in scores.items():
        if not np.isfinite(values).all():
            raise ArithmeticError(f"{name} has scores that are not finite")
    return pl.DataFrame({"word": words, **scores}).cast(dict.fromkeys(scores, pl.Float64))


def runs_by_method(table: pl.DataFrame) -> dict[str, list[np.ndarray]]:
    """Each method's scores, once per seed, with the paper's methods first and in its order."""
    runs: dict[str, list[np.ndarray]] = {name: [] for name in PAPER_ORDER}
    for column in table.drop("word"):
        runs.setdefault(column.name.partition("@")[0], []).append(column.to_numpy())
    return {name: values for name, values in runs.items() if values}


def gather_scores(tables: list[pl.DataFrame]) -> Scores:
    words = tables[0]["word"]
    columns = {column.name: column.to_numpy() for table in tables for column in table.drop("word")}
    by_seed = score_table(words, columns)
    means = {name: np.mean(runs, axis=0) for name, runs in runs_by_method(by_seed).items()}
    return Scores(by_seed, score_table(words, means))


def combine_scores(tables: list[pl.DataFrame]) -> Scores:
    """Of all methods."""
    scores = gather_scores(tables)
    if "listn-ca/community" not in scores.mean:
        notice("LISTN-CA is left out: the posts have no threads.")
    return scores
