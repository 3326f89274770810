"""The relevance of every term to every category at every step."""

from pathlib import Path

import numpy as np
import polars as pl

from listn.model.embeddings import Embeddings
from listn.privacy import is_small
from listn.scoring.centroids import membership, relevance
from listn.scoring.counts import read_steps
from listn.store import read_parquet, write_parquet

BY_STEP = {"word": pl.String, "category": pl.String, "step": pl.String, "relevance": pl.Float32}


def write_by_step(
    embeddings: Path,
    presence: list[Path],
    categories: Path,
    table: Path,
    biases: bool,
    min_members: int,
) -> None:
    """With no categories there is one, called `all`."""
    fit, mapping = Embeddings(embeddings), read_parquet(categories)
    present = read_steps(presence).join(mapping, on="community", how="left")
    if present["category"].is_null().all():
        present = present.with_columns(category=pl.lit("all"))
    frames = [pl.DataFrame(schema=BY_STEP)]
    for step in fit.steps:
        active, users = fit.users(step)
        names, groups = membership(present.filter(step=step), "category", active)
        scores = relevance(groups, users, fit.words(step), biases) if names else np.empty((0, 0))
        frames += [
            fit.vocabulary.to_frame().with_columns(
                category=pl.lit(name), step=pl.lit(step), relevance=row
            )
            for name, row, small in zip(
                names, scores, is_small(groups.sum(axis=1), min_members), strict=True
            )
            if not small
        ]
    write_parquet(pl.concat(frames), table, BY_STEP)
