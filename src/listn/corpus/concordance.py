"""Finding the posts in which words are used."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from listn.values import StepTokens, Stream, places_in


def find_uses(
    step: StepTokens, words: list[str], most: int, community: str | None = None
) -> pl.DataFrame:
    """For each word, one post each by up to `most` members, in a fixed but arbitrary order."""
    wanted = places_in(step.words["word"], pl.Series(words, dtype=pl.String))
    tokens, rows = step.stream(), np.flatnonzero(wanted >= 0)
    at = np.flatnonzero(tokens.ids == rows[0] if len(rows) == 1 else (wanted >= 0)[tokens.ids])
    post = np.searchsorted(np.cumsum(tokens.lengths), at, side="right")
    uses = (
        step.posts.select("source", "record", "time", "member", "community")
        .collect()[post]
        .with_columns(word=pl.Series(words, dtype=pl.String).gather(wanted[tokens.ids[at]]))
    )
    if community:
        uses = uses.filter(community=community)
    uses = (
        uses.with_columns(order=(pl.col.record.cast(pl.UInt64) + 1) * 2_654_435_761 % 2**32)
        .sort("order", "source", "word")
        .unique(["word", "member"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("word") < most)
    )
    return uses.with_columns(author=step.members["author"].gather(uses["member"]))


def spread(uses: list[pl.DataFrame], most: int) -> pl.DataFrame:
    """Up to `most` uses of each word, by different members, taking the steps in turn."""
    turns = (part.with_columns(turn=pl.int_range(pl.len()).over("word")) for part in uses)
    return (
        pl.concat(turns)
        .sort("turn", "order", "time")
        .unique(["word", "author"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("word") < most)
    )


def with_text(uses: pl.DataFrame, posts: list[pl.LazyFrame]) -> pl.DataFrame:
    """Add each post's text. Of stored posts, only the row groups that hold one are unpacked."""
    found = [
        posts[source]
        .filter(pl.col.record.is_in(part["record"].implode()))
        .select("record", "text", source=pl.lit(source, pl.UInt32))
        for (source,), part in uses.group_by("source")
    ]
    if not found:
        return uses.with_columns(text=pl.lit(""))
    return uses.join(pl.concat(found).collect(), on=["source", "record"], maintain_order="left")


def uses_by_community(steps: Mapping[str, Stream], word: int) -> pl.DataFrame:
    """step, community, count, users, tokens."""
    parts = []
    for step, stream in steps.items():
        count = np.diff(np.searchsorted(np.flatnonzero(stream.words == word), stream.starts))
        parts.append(stream.posts.with_columns(step=pl.lit(step), count=count))
    users = pl.col.user.filter(pl.col("count") > 0).n_unique()
    return (
        pl.concat(parts)
        .group_by("step", "community")
        .agg(pl.col("count", "tokens").cast(pl.Int64).sum(), users=users)
    )
