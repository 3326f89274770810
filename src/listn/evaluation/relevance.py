"""The relevance of every term to every category at every step."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from listn.privacy import is_small
from listn.scoring.centroids import membership, relevance
from listn.setting_types import Settings
from listn.values import Counts, Embeddings, conform, presence_by_step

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
    wanted = fit.vocabulary if terms is None else terms
    rows = np.flatnonzero(fit.vocabulary.is_in(wanted.implode()))
    frames = [pl.DataFrame(schema=BY_STEP)]
    for step in fit.steps:
        active, users = fit.users(step)
        names, groups = membership(present.filter(step=step), "category", active)
        shown = np.flatnonzero(~is_small(groups.sum(axis=1), settings.report.min_members))
        scores = relevance(groups[shown], users, fit.words(step), settings.scoring.biases)
        for group, values in zip(shown, scores[:, rows], strict=True):
            columns = {"word": fit.vocabulary[rows], "category": names[group], "step": step}
            frames.append(conform(columns | {"relevance": values}, BY_STEP))
    return pl.concat(frames)
