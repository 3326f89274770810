"""Finding the posts in which words are used."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from listn.corpus.steps import StepTokens
from listn.messages import InputError
from listn.text.counting import places_in


def find_uses(
    step: StepTokens, words: list[str], most: int, community: str | None = None
) -> pl.DataFrame:
    """For each word, one post each by up to `most` members, in a fixed but arbitrary order."""
    wanted = places_in(step.words["word"], pl.Series(words, dtype=pl.String))
    tokens, rows = step.tokens(), np.flatnonzero(wanted >= 0)
    at = np.flatnonzero(tokens.ids == rows[0] if len(rows) == 1 else (wanted >= 0)[tokens.ids])
    post = np.searchsorted(np.cumsum(tokens.lengths), at, side="right")
    uses = step.posts.select("source", "record", "time", "member", "community")[post].with_columns(
        word=pl.Series(words, dtype=pl.String).gather(wanted[tokens.ids[at]])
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


def with_text(uses: pl.DataFrame, posts: list[Path]) -> pl.DataFrame:
    """Add each post's text, unpacking only the row groups that hold one."""
    columns = ["record", "time", "author"]
    found = [uses.clear().select(*columns, text=pl.lit(""), source="source")]
    for source, path in enumerate(posts):
        records = uses.filter(source=source)["record"]
        if records.is_empty():
            continue
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                bounds = file.metadata.row_group(group).column(0).statistics
                if records.is_between(bounds.min, bounds.max).any():
                    rows = pl.DataFrame(file.read_row_group(group, [*columns, "text"]))
                    rows = rows.filter(pl.col.record.is_in(records.implode()))
                    found.append(rows.with_columns(source=pl.lit(source, pl.UInt32)))
    joined = uses.join(pl.concat(found), on=["source", *columns], maintain_order="left")
    if joined.height < uses.height:
        raise InputError("The corpus has changed. Build results/vocabulary.parquet again.")
    return joined
