"""The one measure of what is distinctive of a sub-group or a category."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from listn.usage.contrast import discoveries, each_against_rest
from listn.usage.moments import Moments, breakdown, moments
from listn.values import Speakers, Stream, conform

PROFILE = {
    "count": pl.Int64,
    "users": pl.Int64,
    "per_million": pl.Float64,
    "distinctive": pl.Float64,
}


def profiles(
    counted: list[Moments], tested: np.ndarray, min_members: int
) -> Iterator[pl.DataFrame]:
    """For each side, a row for each word: its count, users and per_million, and `distinctive`.

    That is the least log2 ratio of its rate to all others' that the counts support, with 95%
    confidence. It is null unless enough people use the word there, and surely more than elsewhere.
    `tested` marks the words that may be distinctive.
    """
    for side, found in zip(counted, each_against_rest(counted), strict=True):
        is_sure = np.zeros_like(tested)
        is_sure[tested] = discoveries(found.z[tested])
        is_distinctive = is_sure & (found.z > 0) & (side.users >= min_members)
        rate = 1e6 * side.count / max(side.tokens, 1)
        columns = (side.count, side.users, rate, np.where(is_distinctive, found.low, np.nan))
        yield conform(dict(zip(PROFILE, columns, strict=True)), PROFILE).fill_nan(None)


def find_speakers(stream: Stream, members: pl.DataFrame, words: int, min_members: int) -> Speakers:
    """Each word's `subgroup` is where its rate is highest, if it is `distinctive` there."""
    labels = members["subgroup"].to_numpy() - 1
    counted = moments(stream, labels[stream.posts["user"]], labels.max() + 1, words)
    groups = list(profiles(counted, np.ones(words, bool), min_members))
    rates, scores = (
        np.array([group[name] for group in groups]) for name in ("per_million", "distinctive")
    )
    best = rates.argmax(axis=0)
    table = pl.DataFrame({"subgroup": best + 1, "distinctive": scores[best, np.arange(words)]})
    table = table.fill_nan(None).with_columns(
        subgroup=pl.when(pl.col.distinctive.is_not_null()).then("subgroup")
    )
    return Speakers(table, breakdown(pl.Series(range(1, len(counted) + 1)), counted))
