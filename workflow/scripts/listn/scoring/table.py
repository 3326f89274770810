"""Tables of scores: `word`, then a column per method, with `@seed` after those that have seeds."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from listn.messages import notice
from listn.store import read_parquet, write_parquet

Scores = dict[str, np.ndarray]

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


def write_scores(words: pl.Series, scores: Mapping[str, np.ndarray], path: Path) -> None:
    for name, values in scores.items():
        if not np.isfinite(values).all():
            raise ArithmeticError(f"{name} has scores that are not finite")
    schema = {"word": pl.String} | dict.fromkeys(scores, pl.Float64)
    write_parquet(pl.DataFrame({"word": words, **scores}), path, schema)


def runs_by_method(table: pl.DataFrame) -> dict[str, list[np.ndarray]]:
    """Each method's scores, once per seed, with the paper's methods first and in its order."""
    runs: dict[str, list[np.ndarray]] = {name: [] for name in PAPER_ORDER}
    for column in table.drop("word"):
        runs.setdefault(column.name.partition("@")[0], []).append(column.to_numpy())
    return {name: values for name, values in runs.items() if values}


def combine_scores(parts: list[Path], scores: Path, by_seed: Path) -> None:
    tables = [read_parquet(path) for path in parts]
    words = tables[0]["word"]
    columns = {column.name: column.to_numpy() for table in tables for column in table.drop("word")}
    if "listn-ca/community" not in columns:
        notice("LISTN-CA is left out: the posts have no threads.")
    write_scores(words, columns, by_seed)
    runs = runs_by_method(pl.DataFrame({"word": words, **columns}))
    write_scores(words, {name: np.mean(values, axis=0) for name, values in runs.items()}, scores)
