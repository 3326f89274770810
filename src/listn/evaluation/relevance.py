"""The relevance of every term to every category at every step."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from listn.privacy import is_small
from listn.scoring.centroids import membership, relevance
from listn.values import Counts, Embeddings, conform, presence_by_step

if TYPE_CHECKING:
    from listn.settings import Settings

BY_STEP = {"word": pl.String, "category": pl.String, "step": pl.String, "relevance": pl.Float32}


def relevance_by_step(
    fit: Embeddings,
    counts: Mapping[str, Counts],
    categories: pl.DataFrame,
    settings: Settings,
    terms: pl.Series | None = None,
) -> pl.DataFrame:
    """Of all words, or of `terms`. With no categories there is one, called `all`."""
    present = presence_by_step(counts).join(categories, on="community", how="left")
    if present["category"].is_null().all():
        present = present.with_columns(category=pl.lit("all"))
    rows = np.flatnonzero(
        fit.vocabulary.is_in((fit.vocabulary if terms is None else terms).implode())
    )
    frames = [pl.DataFrame(schema=BY_STEP)]
    for step in fit.steps:
        active, users = fit.users(step)
        names, groups = membership(present.filter(step=step), "category", active)
        shown = np.flatnonzero(~is_small(groups.sum(axis=1), settings.report.min_members))
        scores = relevance(groups[shown], users, fit.words(step), settings.scoring.biases)
        frames += [
            conform(
                {
                    "word": fit.vocabulary[rows],
                    "category": names[group],
                    "step": step,
                    "relevance": row,
                },
                BY_STEP,
            )
            for group, row in zip(shown, scores[:, rows], strict=True)
        ]
    return pl.concat(frames)
