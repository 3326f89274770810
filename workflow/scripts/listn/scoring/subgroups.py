"""Sub-groups that keep their identity over time, and what each of them says at each step."""

from pathlib import Path

import numpy as np
import polars as pl

from listn.matrices.cells import read_matrix, step_name
from listn.model.embeddings import Embeddings, unit_length
from listn.scoring.centroids import membership, relevance
from listn.scoring.clusters import cluster
from listn.scoring.counts import read_steps
from listn.store import write_parquet
from listn.text.counting import indicator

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
    embeddings: Path,
    content: list[Path],
    presence: list[Path],
    subgroups: Path,
    wanted: int,
    min_members: int,
    biases: bool,
) -> None:
    fit, present = Embeddings(embeddings), read_steps(presence)
    shape = (int(present["user"].to_numpy().max()) + 1, len(fit.vocabulary))
    users = {step: fit.users(step) for step in fit.steps}
    summed = np.zeros((shape[0], fit.record["settings"]["dimensions"]), np.float32)
    for active, vectors in users.values():
        summed[active] += vectors.vectors
    labels = assign_subgroups(summed, wanted, min_members)
    size = labels.max() + 1
    members = pl.DataFrame({"user": np.arange(shape[0], dtype=np.int32), "subgroup": labels + 1})
    groups, usage = indicator(labels, size), []
    for path in content:
        step, counts = step_name(path), read_matrix(path, shape, "count")
        scores = np.full((size, shape[1]), np.nan, np.float32)
        if step in users:
            names, inside = membership(members, "subgroup", users[step][0])
            scores[np.array(names) - 1] = relevance(inside, users[step][1], fit.words(step), biases)
        count = (groups @ counts).toarray().ravel()
        counts.data[:] = 1
        subgroup, word = np.divmod(np.arange(size * shape[1]), shape[1])
        columns = {
            "subgroup": subgroup + 1,
            "word": word,
            "count": count,
            "relevance": scores.ravel(),
        }
        frame = pl.DataFrame(columns | {"users": (groups @ counts).toarray().ravel()})
        usage.append(frame.with_columns(pl.col.relevance.fill_nan(None), step=pl.lit(step)))
    totals = (
        present.join(members, on="user")
        .group_by("step", "subgroup")
        .agg(pl.col.tokens.sum(), members=pl.col.user.n_unique())
        .sort("step", "subgroup")
    )
    subgroups.mkdir()
    write_parquet(members, subgroups / "members.parquet", MEMBERS)
    write_parquet(totals, subgroups / "totals.parquet", TOTALS)
    write_parquet(pl.concat(usage), subgroups / "usage.parquet", USAGE)
