"""One time step's posts as word ids: tokenised once, read by everything after."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from listn.corpus.census import step_posts
from listn.corpus.languages import other_languages
from listn.corpus.names import joined_names
from listn.periods import Step
from listn.setting_types import Settings
from listn.sources.records import rebatch
from listn.text.counting import count_by_group
from listn.text.tokeniser import Tokeniser, concatenate, encode
from listn.values import Census, StepTokens, Tokens, conform, places_in

POSTS = {
    **{"source": pl.UInt32, "record": pl.UInt32, "time": pl.Int64, "member": pl.Int32},
    **{"community": pl.String, "thread": pl.Int32, "entries": pl.Int32, "tokens": pl.Int32},
}
CHUNK_POSTS, BATCH_POSTS, BATCH_BYTES = 25_000, 250_000, 48 * 2**20


def kept_posts(
    posts: list[pl.LazyFrame], step: dict[str, Any], excluded: pl.LazyFrame
) -> pl.LazyFrame:
    key = pl.col.source.cast(pl.UInt64) * 2**32 + pl.col.record
    left_out = excluded.filter(pl.col.time.is_between(step["start"], step["end"])).select(key)
    inside = step_posts(posts, Step(step["name"], step["start"], step["end"]))
    return inside.filter(~key.is_in(left_out.collect().to_series().implode()))


def _batches(posts: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    return rebatch(iter(posts.collect_batches(chunk_size=CHUNK_POSTS)), BATCH_POSTS, BATCH_BYTES)


def text_batches(posts: pl.LazyFrame) -> Iterator[pl.Series]:
    return (batch["text"] for batch in _batches(posts.select("text")))


def step_tokens(
    tokens: Tokens, posts: pl.DataFrame, authors: pl.Series, tally: dict[str, Any]
) -> StepTokens:
    member = posts["member"].to_numpy()
    usage = count_by_group(tokens.ids, tokens.lengths, len(tokens.words), member, len(authors))
    cells = usage.tocoo()
    words = {"word": tokens.words, "count": usage.sum(axis=0)}
    written = np.bincount(member, posts["tokens"].to_numpy())
    members = {"author": authors, "posts": np.bincount(member), "tokens": written}
    used = {"member": cells.row, "word": cells.col, "count": cells.data}
    return StepTokens(
        conform(words, {"word": pl.String, "count": pl.Int64}).hstack(tokens.forms.cast(pl.Int64)),
        conform(members, {"author": pl.String, "posts": pl.Int64, "tokens": pl.Int64}),
        conform(posts.with_columns(entries=tokens.lengths), POSTS).lazy(),
        conform({"word": tokens.ids}, {"word": pl.Int32}).lazy(),
        conform(used, dict.fromkeys(used, pl.Int32)).lazy(),
        tally,
    )


def _split_steps(
    steps: list[pl.LazyFrame], tokeniser: Tokeniser, boundaries: bool, handles: pl.Series | None
) -> Iterator[Tokens]:
    """A large step takes several batches, and small ones share one."""
    numbered = pl.concat(posts.select("text", step=number) for number, posts in enumerate(steps))

    def parts() -> Iterator[tuple[int, Tokens]]:
        for batch in _batches(numbered):
            sizes, numbers = batch["step"].rle().struct.unnest()
            split = tokeniser.split_each(batch["text"], list(sizes), boundaries, handles, True)
            yield from zip(numbers, split, strict=True)

    for _, of_step in groupby(parts(), key=itemgetter(0)):
        yield concatenate([tokens for _, tokens in of_step])


def tokenise_steps(
    steps: list[pl.LazyFrame],
    tokeniser: Tokeniser,
    boundaries: bool = False,
    handles: pl.Series | None = None,
    languages: pl.DataFrame | None = None,
) -> Iterator[StepTokens]:
    """Of each step's posts. None may be empty."""
    for posts, tokens in zip(
        steps, _split_steps(steps, tokeniser, boundaries, handles), strict=True
    ):
        yield _with_posts(tokens, posts, languages)


def _with_posts(tokens: Tokens, posts: pl.LazyFrame, languages: pl.DataFrame | None) -> StepTokens:
    """Less those in another language."""
    known = posts.select("source", "record", "time", "author", "community", "thread").collect()
    foreign = {}
    if languages is not None and languages.height:
        language = other_languages(tokens, encode(known["author"])[1], languages)
        if foreign := dict(language.drop_nulls().value_counts().iter_rows()):
            tokens = tokens.of_texts(language.is_null().to_numpy())
            known = known.filter(language.is_null())
    authors = known["author"].unique().sort()
    _, thread = encode(known["thread"].fill_null(""))
    known = known.with_columns(
        member=places_in(known["author"], authors),
        thread=pl.when(pl.col.thread.is_not_null()).then(pl.Series(thread)),
        tokens=tokens.lengths,
    )
    tally = {"size": tokens.size, "removed": tokens.removed, "other_languages": foreign}
    return step_tokens(tokens, known, authors, tally)


class StepReader:
    """It holds what all steps have in common."""

    def __init__(
        self, posts: list[pl.LazyFrame], census: Census, languages: pl.DataFrame, settings: Settings
    ) -> None:
        self._posts, self._census, self._languages = posts, census, languages
        self._tokeniser, self._phrases = Tokeniser.of(settings), settings.phrases
        self._handles = joined_names(census.accounts.collect(), self._tokeniser)

    def tokenise(self, names: list[str]) -> Iterator[tuple[str, StepTokens]]:
        steps = {step["name"]: step for step in self._census.steps}
        kept = [kept_posts(self._posts, steps[name], self._census.excluded) for name in names]
        each = tokenise_steps(kept, self._tokeniser, self._phrases, self._handles, self._languages)
        return zip(names, each, strict=True)
