"""Finding the posts in which words are used."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from listn.text.tokeniser import Tokens
from listn.values import StepTokens, Stream, places_in


def _places(tokens: Tokens, terms: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Where each term starts, and which it is. One that is no token is sought word by word."""
    wanted = places_in(tokens.words, pl.Series(terms, dtype=pl.String))
    rows = np.flatnonzero(wanted >= 0)
    at = np.flatnonzero(tokens.ids == rows[0] if len(rows) == 1 else (wanted >= 0)[tokens.ids])
    found = [(at, wanted[tokens.ids[at]])]
    for number, term in enumerate(terms):
        if " " in term and number not in wanted[rows]:
            # The tokens of phrases lie between the words.
            plain = np.flatnonzero(~tokens.words.str.contains(" ").to_numpy()[tokens.ids])
            ids, parts = tokens.ids[plain], places_in(pl.Series(term.split()), tokens.words)
            starts = np.flatnonzero(ids[: max(len(ids) - len(parts) + 1, 0)] == parts[0])
            for offset, part in enumerate(parts):
                starts = starts[ids[starts + offset] == part]
            first, last = (
                np.searchsorted(np.cumsum(tokens.lengths), plain[starts + end], "right")
                for end in (0, len(parts) - 1)
            )
            found.append((plain[starts[first == last]], np.full((first == last).sum(), number)))
    places, numbers = zip(*found, strict=True)
    return np.concatenate(places), np.concatenate(numbers)


def find_uses(
    step: StepTokens, words: list[str], most: int, community: str | None = None
) -> pl.DataFrame:
    """For each word, one post each by up to `most` members, in a fixed but arbitrary order."""
    tokens = step.stream()
    at, which = _places(tokens, words)
    post = np.searchsorted(np.cumsum(tokens.lengths), at, side="right")
    uses = (
        step.posts.select("source", "record", "time", "member", "community")
        .collect()[post]
        .with_columns(word=pl.Series(words, dtype=pl.String).gather(which))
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
