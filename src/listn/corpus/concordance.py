"""Finding the posts in which words are used."""

from collections.abc import Iterable

import polars as pl

from listn.text.matching import occurrences
from listn.values import Searchable, StepTokens

# A fixed order of posts that has nothing to do with their time or writer.
ARBITRARY_ORDER = (pl.col.record.cast(pl.UInt64) + 1) * 2_654_435_761 % 2**32


def find_uses(
    step: StepTokens, words: list[str], most: int, community: str | None = None
) -> pl.DataFrame:
    """For each word, one post each by up to `most` members, in a fixed but arbitrary order."""
    found = occurrences(step.stream(), words)
    posts = step.posts.select("source", "record", "time", "member", "community").collect()
    uses = posts[found["text"]].with_columns(word=pl.Series(words, dtype=pl.String)[found["term"]])
    if community:
        uses = uses.filter(community=community)
    uses = (
        uses.with_columns(order=ARBITRARY_ORDER)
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


def count_uses(steps: Iterable[Searchable], terms: list[str]) -> pl.DataFrame:
    """word, step, community, user, count: among the users who pass the filter."""
    parts = []
    for step in steps:
        found = occurrences(step.tokens, terms)
        posts = step.posts.select("community", "user")[found["text"]].with_columns(found["term"])
        counted = posts.filter(pl.col.user >= 0).group_by(pl.all()).len("count")
        parts.append(counted.with_columns(step=pl.lit(step.name)))
    table = pl.concat(parts).cast({"count": pl.Int64})
    return table.drop("term").with_columns(word=pl.Series(terms, dtype=pl.String)[table["term"]])


def use_by(uses: pl.DataFrame, words: pl.Series, presence: pl.DataFrame, *by: str) -> pl.DataFrame:
    """word, `by`, count, users, tokens, per_million: every part in which anyone wrote, in order."""
    totals = presence.group_by(by).agg(pl.col.tokens.sum())
    counted = uses.group_by("word", *by).agg(pl.col("count").sum(), users=pl.col.user.n_unique())
    return (
        words.to_frame("word")
        .join(totals.sort(by), how="cross", maintain_order="left_right")
        .join(counted, on=["word", *by], how="left", maintain_order="left")
        .with_columns(pl.col("count", "users").fill_null(0))
        .with_columns(per_million=1e6 * pl.col("count") / pl.col.tokens.clip(1))
    )
