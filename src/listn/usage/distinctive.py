"""The one measure of what is distinctive of a sub-group or a category."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from listn.usage.contrast import discoveries, each_against_rest
from listn.usage.moments import moments
from listn.values import Stream, conform

PROFILE = {
    "count": pl.Int64,
    "users": pl.Int64,
    "per_million": pl.Float64,
    "distinctive": pl.Float64,
}


def profiles(
    stream: Stream, sides: np.ndarray, count: int, tested: np.ndarray, min_members: int
) -> Iterator[pl.DataFrame]:
    """For each side, a row for each word: its count, users and per_million, and `distinctive`.

    That is the least log2 ratio of its rate to all others' that the counts support, with 95%
    confidence. It is null unless enough people use the word there, and surely more than elsewhere.
    `sides` has each post's side from 0, or `count` for posts that are only among the others.
    `tested` marks the words that may be distinctive.
    """
    counted = moments(stream, sides, count + 1, len(tested))
    for side, found in zip(counted[:count], each_against_rest(counted), strict=False):
        is_sure = np.zeros_like(tested)
        is_sure[tested] = discoveries(found.z[tested])
        is_distinctive = is_sure & (found.z > 0) & (side.users >= min_members)
        rate = 1e6 * side.count / max(side.tokens, 1)
        columns = (side.count, side.users, rate, np.where(is_distinctive, found.low, np.nan))
        yield conform(dict(zip(PROFILE, columns, strict=True)), PROFILE).fill_nan(None)


def find_speakers(
    stream: Stream, members: pl.DataFrame, words: int, min_members: int
) -> pl.DataFrame:
    """Each word's `subgroup`: where its rate is highest, if it is `distinctive` there."""
    labels = members["subgroup"].to_numpy() - 1
    groups = list(
        profiles(
            stream,
            labels[stream.posts["user"]],
            labels.max() + 1,
            np.ones(words, bool),
            min_members,
        )
    )
    rates, scores = (
        np.array([group[name] for group in groups]) for name in ("per_million", "distinctive")
    )
    best = rates.argmax(axis=0)
    table = pl.DataFrame({"subgroup": best + 1, "distinctive": scores[best, np.arange(words)]})
    return table.fill_nan(None).with_columns(
        subgroup=pl.when(pl.col.distinctive.is_not_null()).then("subgroup")
    )
