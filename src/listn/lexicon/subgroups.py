"""Sub-groups that keep their identity over time, and what each of them says at each step."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from listn.scoring.centroids import membership, relevance
from listn.scoring.clusters import cluster
from listn.text.counting import indicator
from listn.values import (
    Counts,
    Embeddings,
    Subgroups,
    conform,
    presence_by_step,
    sparse_matrix,
    unit_length,
)

if TYPE_CHECKING:
    from listn.settings import Settings

MEMBERS = {"user": pl.Int32, "subgroup": pl.Int32}
TOTALS = {"step": pl.String, "subgroup": pl.Int32, "members": pl.Int64, "tokens": pl.Int64}
USAGE = {
    **{"step": pl.String, "subgroup": pl.Int32, "word": pl.Int32},
    **{"count": pl.Int32, "users": pl.Int32, "relevance": pl.Float32},
}
RESTARTS = 3


def assign_subgroups(vectors: np.ndarray, wanted: int, min_members: int) -> np.ndarray:
    """Labels from 0, largest first. The users of too small a group join the nearest other."""
    unit = unit_length(vectors)
    labels = cluster(unit, max(min(wanted, len(unit) // min_members), 1), 0, RESTARTS)
    sizes = np.bincount(labels)
    large = np.flatnonzero(sizes >= min(min_members, sizes.max()))
    centres = unit_length(indicator(labels, len(sizes))[large] @ unit)
    labels = np.where(np.isin(labels, large), labels, large[(unit @ centres.T).argmax(axis=1)])
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def find_subgroups(
    fit: Embeddings, counts: Mapping[str, Counts], settings: "Settings"
) -> Subgroups:
    present, biases = presence_by_step(counts), settings.scoring.biases
    shape = (int(present["user"].to_numpy().max()) + 1, len(fit.vocabulary))
    users = {step: fit.users(step) for step in fit.steps}
    summed = np.zeros((shape[0], fit.record["settings"]["dimensions"]), np.float32)
    for active, vectors in users.values():
        summed[active] += vectors.vectors
    labels = assign_subgroups(summed, settings.subgroups, settings.report.min_members)
    size = labels.max() + 1
    members = pl.DataFrame({"user": np.arange(shape[0], dtype=np.int32), "subgroup": labels + 1})
    groups, usage = indicator(labels, size), []
    for step, counted in counts.items():
        used = sparse_matrix(counted.content, shape, "count")
        scores = np.full((size, shape[1]), np.nan, np.float32)
        if step in users:
            names, inside = membership(members, "subgroup", users[step][0])
            scores[np.array(names) - 1] = relevance(inside, users[step][1], fit.words(step), biases)
        count = (groups @ used).toarray().ravel()
        used.data[:] = 1
        subgroup, word = np.divmod(np.arange(size * shape[1]), shape[1])
        columns = {
            "subgroup": subgroup + 1,
            "word": word,
            "count": count,
            "relevance": scores.ravel(),
        }
        frame = pl.DataFrame(columns | {"users": (groups @ used).toarray().ravel()})
        usage.append(frame.with_columns(pl.col.relevance.fill_nan(None), step=pl.lit(step)))
    totals = (
        present.join(members, on="user")
        .group_by("step", "subgroup")
        .agg(pl.col.tokens.sum(), members=pl.col.user.n_unique())
        .sort("step", "subgroup")
    )
    return Subgroups(
        conform(members, MEMBERS), conform(totals, TOTALS), conform(pl.concat(usage), USAGE).lazy()
    )
