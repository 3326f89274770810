"""The one measure of what is distinctive of a sub-group or a category."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import rel_entr

from listn.usage.contrast import discoveries, each_against_rest
from listn.usage.moments import Moments, breakdown, moments
from listn.values import Speakers, Stream, conform

PROFILE = {
    "count": pl.Int64,
    "users": pl.Int64,
    "per_million": pl.Float64,
    "distinctive": pl.Float64,
}


def _by_people(stream: Stream, sides: np.ndarray, counted: list[Moments]) -> Iterator[np.ndarray]:
    """For each side, a z for each word: whether more of its users are there than chance would put.

    Rates cannot tell where a few people write most of the text. Here each counts once, against
    those who wrote about as much. Of a word's T users, O are on the side and E are expected:

        z² = 2 (O log(O / E) + (T - O) log((T - O) / (T - E)))
    """
    # A seat is one member on one side.
    keys = stream.posts["user"].to_numpy().astype(np.int64) * len(counted) + sides
    is_taken = np.bincount(keys) > 0
    seats, seat = np.flatnonzero(is_taken), (np.cumsum(is_taken) - 1)[keys]
    band = np.log2(1 + np.bincount(seat, stream.posts["tokens"].to_numpy())).astype(int)
    seated = Stream(stream.words, stream.posts.with_columns(user=seat))
    bands = moments(seated, band[seat], band.max() + 1, len(counted[0].count), with_threads=False)
    # Bands by words, and sides by bands.
    users, sizes = np.array([one.users for one in bands]), np.zeros((len(counted), len(bands)))
    np.add.at(sizes, (seats % len(counted), band), 1)
    total = users.sum(axis=0)
    for side, shares in zip(counted, sizes / np.maximum(sizes.sum(axis=0), 1), strict=True):
        seen, due = side.users, shares @ users
        deviance = rel_entr(seen, due) + rel_entr(total - seen, np.maximum(total - due, 1e-9))
        yield np.sign(seen - due) * np.sqrt(2 * np.maximum(deviance, 0))


def profiles(
    stream: Stream, sides: np.ndarray, counted: list[Moments], tested: np.ndarray, min_members: int
) -> Iterator[pl.DataFrame]:
    """For each side, a row for each word: its count, users and per_million, and `distinctive`.

    That is the least log2 ratio of its rate to all others' that the counts support, with 95%
    confidence. It is null unless it is above zero, enough people use the word there, and either
    its rate or its number of users stands out among the `tested` words. Every post has a side.
    """
    evidence = zip(
        counted, each_against_rest(counted), _by_people(stream, sides, counted), strict=True
    )
    for side, found, by_people in evidence:
        # The best of two one-sided tests is as likely by chance as one two-sided test.
        is_sure = np.zeros_like(tested)
        is_sure[tested] = discoveries(np.maximum(found.z, by_people).clip(0)[tested])
        is_distinctive = is_sure & (found.low > 0) & (side.users >= min_members)
        rate = 1e6 * side.count / max(side.tokens, 1)
        columns = (side.count, side.users, rate, np.where(is_distinctive, found.low, np.nan))
        yield conform(dict(zip(PROFILE, columns, strict=True)), PROFILE).fill_nan(None)


def find_speakers(stream: Stream, members: pl.DataFrame, words: int, min_members: int) -> Speakers:
    """Each word's `subgroup` is where its rate is highest, if it is `distinctive` there."""
    labels = members["subgroup"].to_numpy() - 1
    sides = labels[stream.posts["user"]]
    counted = moments(stream, sides, labels.max() + 1, words)
    groups = list(profiles(stream, sides, counted, np.ones(words, bool), min_members))
    rates, scores = (
        np.array([group[name] for group in groups]) for name in ("per_million", "distinctive")
    )
    best = rates.argmax(axis=0)
    table = pl.DataFrame({"subgroup": best + 1, "distinctive": scores[best, np.arange(words)]})
    table = table.fill_nan(None).with_columns(
        subgroup=pl.when(pl.col.distinctive.is_not_null()).then("subgroup")
    )
    return Speakers(table, breakdown(pl.Series(range(1, len(counted) + 1)), counted))
