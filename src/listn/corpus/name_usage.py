"""How a word that spells an account's name is used: like a name, or like any other word."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from listn.values import StepTokens

# "Just after" is within this many posts of the same thread, or without threads of the community.
REACH = 10
# A name takes no article. Only English is listed, so other languages do without this sign.
DETERMINERS = ["the", "a", "an", "my", "your", "our", "their", "its", "some", "any", "every"]
CHANCE_DETERMINERS = 2


def _seats(step: StepTokens) -> pl.DataFrame:
    """Each post's author, its room (a thread), and its place in the order of rooms and times."""
    return (
        step.posts.collect()
        .with_row_index("post")
        .with_columns(author=step.members["author"].gather(step.of_posts("member")))
        .sort("community", "thread", "time", "post")
        .with_row_index("place")
        .select("post", "author", "place", room=pl.struct("community", "thread").rle_id())
    )


def _posts_using(step: StepTokens, words: pl.Series) -> pl.DataFrame:
    tokens = step.stream()
    at = np.flatnonzero(tokens.words.is_in(words.implode()).to_numpy()[tokens.ids])
    ends = np.cumsum(tokens.lengths)
    post = np.searchsorted(ends, at, side="right")
    opens_post = at == (ends - tokens.lengths)[post]
    determined = tokens.words.is_in(DETERMINERS).to_numpy()[tokens.ids[at - 1]] & ~opens_post
    uses = {"post": post.astype(np.uint32), "word": tokens.words.gather(tokens.ids[at])}
    return pl.DataFrame(uses | {"determined": determined}).group_by("post", "word").max()


def name_usage(pairs: pl.DataFrame, steps: Iterable[StepTokens]) -> pl.DataFrame:
    """For each row of `word` and `author`, shares of the posts in which others use the word:

    `after_author`, those just after one of the author's; `by_chance`, the same share among all
    posts; and `determined`, those in which it follows a determiner.
    """
    pairs = pairs.with_row_index("pair")
    uses, near, reached, determined = (np.zeros(pairs.height) for _ in range(4))
    all_posts = 0
    for step in steps if pairs.height else ():
        seats = _seats(step)
        said = (
            _posts_using(step, pairs["word"].unique())
            .join(seats.rename({"author": "speaker"}), on="post")
            .join(pairs, on="word")
            .filter(pl.col.speaker != pl.col.author)
            .sort("place")
        )
        own = seats.filter(pl.col.author.is_in(pairs["author"].implode()))
        after = said.join_asof(
            own, on="place", by=["room", "author"], tolerance=REACH, check_sortedness=False
        ).drop_nulls("post_right")
        uses += np.bincount(said["pair"], minlength=pairs.height)
        near += np.bincount(after["pair"], minlength=pairs.height)
        determined += np.bincount(said["pair"], said["determined"], pairs.height)

        # A post reaches until its author's next one, or the end of its room.
        ends = seats.group_by("room").agg(end=pl.col.place.max())
        until = pl.col.place.shift(-1).over("room", "author").fill_null(pl.col.end)
        spans = own.join(ends, on="room", maintain_order="left").select(
            "author", span=(until - pl.col.place).clip(upper_bound=REACH)
        )
        spans = spans.group_by("author").sum().join(pairs, on="author")
        reached += np.bincount(spans["pair"], spans["span"], pairs.height)
        all_posts += seats.height
    return pairs.drop("pair").with_columns(
        after_author=near / np.maximum(uses, 1),
        by_chance=reached / max(all_posts, 1),
        determined=np.maximum(determined - CHANCE_DETERMINERS, 0) / np.maximum(uses, 1),
    )
