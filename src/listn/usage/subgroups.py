"""Groups of members who differ in what they say, and not in how much or when they post.

Each member is a TF-IDF vector of the over-used words, less what their activity and their time of
posting predict, on its first principal axes. K-means divides these. To tell groups from noise,
each member's posts are dealt into two halves: groups found in one must show in the other.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.utils.extmath import randomized_svd

from listn.messages import notice
from listn.scoring.centroids import relevance
from listn.scoring.clusters import fit_kmeans
from listn.setting_types import Settings
from listn.text.counting import count_by_group, indicator
from listn.values import (
    Counts,
    Embeddings,
    Stream,
    Subgroups,
    Vectors,
    Vocabulary,
    conform,
    presence_by_step,
    sparse_matrix,
    unit_length,
)

TOTALS = {"step": pl.String, "subgroup": pl.Int32, "members": pl.Int64, "tokens": pl.Int64}
USAGE = {
    **{"step": pl.String, "subgroup": pl.Int32, "word": pl.Int32},
    **{"count": pl.Int32, "users": pl.Int32, "relevance": pl.Float32},
}
OVERUSE, FEWEST_WORDS, MOST_WORDS = 2, 50, 4000
DIMENSIONS, AXES, ERAS = 40, 12, 12
# The groups are drawn from a sample of the members who wrote this much. The rest join the nearest.
ENOUGH_TOKENS, FEWEST_SAMPLED, MOST_SAMPLED = 200, 500, 5000
MOST_GROUPS, RESTARTS = 8, 4
# A division counts if the halves agree this well (ARI), and it explains no more of log posts.
LEAST_STABILITY, MOST_ACTIVITY = 0.1, 0.08
# More groups are taken only while the halves then share this much more information.
WORTH_MORE = 1.1


@dataclass(frozen=True)
class Division:
    # Each user's group, from 0.
    labels: np.ndarray
    # Between the halves: the adjusted Rand index, and the information that they share.
    stability: float
    information: float


def _halves(streams: Mapping[str, Stream], vocabulary: Vocabulary) -> list[sparse.csr_array]:
    """Users by over-used words, counted in alternate posts."""
    (users, words), table = vocabulary.shape, vocabulary.words
    tokens = sum(stream.posts["tokens"].to_numpy().sum() for stream in streams.values())
    chosen = np.flatnonzero(table["count"] / tokens >= OVERUSE * table["background"])
    chosen = (chosen if len(chosen) >= FEWEST_WORDS else np.arange(words))[:MOST_WORDS]
    column = np.full(words, -1, np.int16)
    column[chosen] = np.arange(len(chosen))
    both, seen = sparse.csr_array((2 * users, len(chosen)), dtype=np.int32), np.zeros(users, int)
    for stream in streams.values():
        user, ids = stream.posts["user"].to_numpy(), column[stream.words]
        turn = stream.posts.select(pl.int_range(pl.len()).over("user")).to_series().to_numpy()
        half = (seen[user] + turn) % 2
        seen += np.bincount(user, minlength=users)
        kept = np.flatnonzero(ids >= 0)
        lengths = np.diff(np.searchsorted(kept, stream.starts))
        both += count_by_group(ids[kept], lengths, len(chosen), user + users * half, 2 * users)
    return [both[:users], both[users:]]


def _circumstances(presence: pl.DataFrame, users: int) -> np.ndarray:
    """Users by: one, a cubic in log tokens, log posts, and their share of tokens in each era."""
    step = presence["step"].rle_id().to_numpy()
    by_era = np.zeros((users, ERAS))
    cells = (presence["user"].to_numpy(), step * ERAS // (step.max() + 1))
    np.add.at(by_era, cells, presence["tokens"].to_numpy())
    tokens = by_era.sum(axis=1, keepdims=True)
    size = np.log1p(tokens) - np.log1p(tokens).mean()
    posts = np.log(np.bincount(presence["user"], presence["posts"], users))
    return np.column_stack([size ** np.arange(4), posts, by_era / np.maximum(tokens, 1)])


def _positions(counts: sparse.csr_array, circumstances: np.ndarray) -> np.ndarray:
    """Users by AXES, at unit length."""
    weights = counts.astype(np.float32)
    rarity = np.log(
        (counts.shape[0] + 1) / (np.bincount(counts.indices, minlength=counts.shape[1]) + 0.5)
    )
    weights.data = np.log1p(weights.data) * rarity[weights.indices].astype(np.float32)
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(counts.indptr))
    left, scale, _ = randomized_svd(
        weights, min(DIMENSIONS, *counts.shape), n_iter=3, random_state=0
    )
    reduced = left * scale
    residual = reduced - circumstances @ np.linalg.lstsq(circumstances, reduced, rcond=1e-6)[0]
    left, scale, _ = np.linalg.svd(residual, full_matrices=False)
    return unit_length((left * scale)[:, :AXES])


def _comes_back(first: np.ndarray, second: np.ndarray, groups: int) -> tuple[float, float]:
    """How well the second halves tell the groups of the first: ARI, and information in nats.

    A member goes to the nearest group, by the second halves of the other members.
    """
    labels = fit_kmeans(first, groups, 0, RESTARTS).labels_
    own = np.eye(groups)[labels]
    sums = own.T @ second
    # Members by groups: the cosine with the group's sum, less the member's own unit vector.
    dots = second @ sums.T
    squares = (sums**2).sum(axis=1) + own * (1 - 2 * dots)
    told = ((dots - own) / np.sqrt(np.maximum(squares, 1e-9))).argmax(axis=1)
    return adjusted_rand_score(labels, told), adjusted_mutual_info_score(labels, told) * np.log(
        groups
    )


def variance_explained(values: np.ndarray, labels: np.ndarray) -> float:
    means = np.bincount(labels, values) / np.maximum(np.bincount(labels), 1)
    return float(means[labels].var() / values.var()) if values.var() > 1e-12 else 0.0


def divide(
    halves: list[sparse.csr_array], presence: pl.DataFrame, wanted: int | None, min_members: int
) -> Division | None:
    """Into `wanted` groups, or as many as are worth it; into fewer if those are not real."""
    users = halves[0].shape[0]
    posts, tokens = (
        np.bincount(presence["user"], presence[name], users) for name in ("posts", "tokens")
    )
    # In a small corpus, the more active half will do.
    enough = min(ENOUGH_TOKENS, np.sort(tokens)[-min(FEWEST_SAMPLED, -(-users // 2))])
    known = np.flatnonzero((posts > 1) & (tokens >= enough))
    sample = np.sort(np.random.default_rng(0).permutation(known)[:MOST_SAMPLED])
    most = min(wanted or MOST_GROUPS, len(sample) // max(min_members, 3))
    if most < 2:
        return None
    circumstances = _circumstances(presence, users)
    whole = _positions(halves[0] + halves[1], circumstances)
    parts = [_positions(half[sample], circumstances[sample]) for half in halves]
    real = []
    for groups in range(most, 1, -1):
        labels = fit_kmeans(whole[sample], groups, 0, RESTARTS).predict(whole)
        stability, information = np.mean(
            [_comes_back(one, other, groups) for one, other in (parts, parts[::-1])], axis=0
        )
        if (
            # Few members agree more by chance.
            stability >= LEAST_STABILITY + 4 / len(sample)
            and np.bincount(labels, minlength=groups).min() >= min_members
            and variance_explained(np.log(posts), labels) <= MOST_ACTIVITY
        ):
            largest_first = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
            real.append(Division(largest_first[labels], float(stability), information))
            if wanted:
                break
    best = max((one.information for one in real), default=0)
    return next((one for one in reversed(real) if WORTH_MORE * one.information >= best), None)


def _usage(
    step: str, counted: Counts, members: pl.DataFrame, fit: Embeddings, biases: bool
) -> pl.DataFrame:
    labels = members["subgroup"].to_numpy() - 1
    size, words = labels.max() + 1, len(fit.vocabulary)
    scores = np.full((size, words), np.nan, np.float32)
    if step in fit.steps:
        active, users = fit.users(step)
        present, group = np.unique(labels[active], return_inverse=True)
        # A user's own bias says only how much they write, so every group gets the mean one.
        level = Vectors(users.vectors, np.full_like(users.bias, users.bias.mean()))
        scores[present] = relevance(indicator(group, len(present)), level, fit.words(step), biases)
    used, groups = (
        sparse_matrix(counted.content, (len(labels), words), "count"),
        indicator(labels, size),
    )
    count = (groups @ used).toarray().ravel()
    used.data[:] = 1
    subgroup, word = np.divmod(np.arange(size * words), words)
    columns = {"step": step, "subgroup": subgroup + 1, "word": word, "count": count}
    columns |= {"users": (groups @ used).toarray().ravel(), "relevance": scores.ravel()}
    return conform(columns, USAGE).fill_nan(None)


def find_subgroups(
    streams: Mapping[str, Stream],
    counts: Mapping[str, Counts],
    vocabulary: Vocabulary,
    fit: Embeddings,
    settings: Settings,
) -> Subgroups:
    """Where no division is real, everyone is in sub-group 1."""
    presence, users = presence_by_step(counts), vocabulary.users.height
    halves = _halves(streams, vocabulary)
    del streams  # a third of the job's memory
    found = divide(halves, presence, settings.subgroups, settings.report.min_members)
    del halves
    labels = found.labels if found else np.zeros(users, int)
    members = pl.DataFrame({"user": np.arange(users), "subgroup": labels + 1}).cast(pl.Int32)
    totals = (
        presence.join(members, on="user")
        .group_by("step", "subgroup")
        .agg(pl.col.tokens.sum(), members=pl.col.user.n_unique())
        .sort("step", "subgroup")
    )
    usage = (
        _usage(step, one, members, fit, settings.scoring.biases) for step, one in counts.items()
    )
    tally = {"stability": found and round(found.stability, 3), "verdict": _verdict(found)}
    notice(str(tally["verdict"]))
    return Subgroups(members, conform(totals, TOTALS), pl.concat(usage).lazy(), tally)


def _verdict(found: Division | None) -> str:
    if not found:
        return (
            "There are no sub-groups: no division of the members by what they say comes back when "
            "their posts are split in halves."
        )
    how = (
        "clear" if found.stability >= 0.5 else "overlapping" if found.stability >= 0.25 else "faint"
    )
    return (
        f"The members fall into {found.labels.max() + 1} {how} sub-groups. Their stability is "
        f"{found.stability:.2f}, where 0 is chance and 1 the same from each half of the posts."
    )
