"""One time step's posts as word ids: tokenised once, read by everything after."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.corpus.census import step_posts
from listn.corpus.languages import RIVALS, language_rates, other_languages
from listn.corpus.names import joined_names
from listn.corpus.periods import Step
from listn.corpus.rates import read_background
from listn.files.records import rebatch
from listn.store import Schema, read_json, read_parquet, scan_parquet, write_json, write_parquet
from listn.text.counting import count_by_group, places_in
from listn.text.tokeniser import Tokeniser, Tokens, concatenate, encode

WORDS = {"word": pl.String, "count": pl.Int64, "titled": pl.Int64}
# Sorted by author; `member` elsewhere is a row of this table.
MEMBERS = {"author": pl.String, "posts": pl.Int64, "tokens": pl.Int64}
POSTS = {
    "source": pl.UInt32,
    "record": pl.UInt32,
    "time": pl.Int64,
    "member": pl.Int32,
    "community": pl.String,
    "thread": pl.Int32,
    # Entries in the tokens table, and words. They differ once phrases are added.
    "entries": pl.Int32,
    "tokens": pl.Int32,
}
TOKENS = {"word": pl.Int32}
USAGE = {"member": pl.Int32, "word": pl.Int32, "count": pl.Int32}

BATCH_POSTS, BATCH_BYTES = 250_000, 48 * 2**20


@dataclass(frozen=True)
class StepTokens:
    folder: Path

    def table(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    @cached_property
    def words(self) -> pl.DataFrame:
        return read_parquet(self.table("words"))

    @cached_property
    def members(self) -> pl.DataFrame:
        return read_parquet(self.table("members"))

    @cached_property
    def posts(self) -> pl.DataFrame:
        return read_parquet(self.table("posts"))

    def tokens(self) -> Tokens:
        return Tokens(
            self.words["word"],
            read_parquet(self.table("tokens"))["word"].to_numpy(),
            self.posts["entries"].to_numpy(),
            self.words["titled"].to_numpy(),
        )

    def usage(self) -> pl.LazyFrame:
        return scan_parquet(self.table("usage"))

    def write(self, tokens: Tokens, posts: pl.DataFrame, authors: pl.Series) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        member = posts["member"].to_numpy()
        usage = count_by_group(tokens.ids, tokens.lengths, len(tokens.words), member, len(authors))
        cells = usage.tocoo()
        tables: dict[str, tuple[Schema, dict[str, Any]]] = {
            "words": (
                WORDS,
                {
                    "word": tokens.words,
                    "count": np.bincount(cells.col, cells.data, len(tokens.words)),
                    "titled": tokens.titled,
                },
            ),
            "members": (
                MEMBERS,
                {
                    "author": authors,
                    "posts": np.bincount(member),
                    "tokens": np.bincount(member, posts["tokens"].to_numpy()),
                },
            ),
            "posts": (POSTS, posts.with_columns(entries=tokens.lengths).to_dict()),
            "tokens": (TOKENS, {"word": tokens.ids}),
            "usage": (USAGE, {"member": cells.row, "word": cells.col, "count": cells.data}),
        }
        for name, (schema, columns) in tables.items():
            write_parquet(pl.DataFrame(columns), self.table(name), schema)


def kept_posts(posts: list[Path], step: Step, excluded: pl.DataFrame) -> pl.LazyFrame:
    def key() -> pl.Expr:
        return pl.col.source.cast(pl.UInt64) * 2**32 + pl.col.record

    left_out = excluded.filter(pl.col.time.is_between(step.start, step.end)).select(key())
    return step_posts(posts, step).filter(~key().is_in(left_out.to_series().implode()))


def in_batches(posts: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    return rebatch(iter(posts.collect_batches(chunk_size=25_000)), BATCH_POSTS, BATCH_BYTES)


def tokenise_posts(
    posts: pl.LazyFrame,
    tokeniser: Tokeniser,
    boundaries: bool,
    folder: Path,
    handles: pl.Series | None = None,
    languages: pl.DataFrame | None = None,
) -> None:
    known = posts.select("source", "record", "time", "author", "community", "thread").collect()
    tokens = concatenate(
        [
            tokeniser.split(batch["text"], boundaries, handles)
            for batch in in_batches(posts.select("text"))
        ]
    )
    foreign = {}
    if languages is not None:
        language = other_languages(tokens, encode(known["author"])[1], languages)
        foreign = dict(language.drop_nulls().value_counts().iter_rows())
        if foreign:
            tokens = tokens.of_texts(language.is_null().to_numpy())
            known = known.filter(language.is_null())
    authors = known["author"].unique().sort()
    _, thread = encode(known["thread"].fill_null(""))
    known = known.with_columns(
        member=places_in(known["author"], authors),
        thread=pl.when(pl.col.thread.is_not_null()).then(pl.Series(thread)),
        tokens=tokens.lengths,
    )
    StepTokens(folder).write(tokens, known, authors)
    tally = {"size": tokens.size, "removed": tokens.removed, "other_languages": foreign}
    write_json(tally, folder / "tally.json")


def write_languages(background: Path, rates: Path, language: str) -> None:
    write_parquet(language_rates(read_background(background), language), rates, RIVALS)


def tokenise_step(
    posts: list[Path],
    steps: Path,
    excluded: Path,
    accounts: Path,
    languages: Path | None,
    tokens: Path,
    step: str,
    tokeniser: dict[str, Any],
    boundaries: bool,
) -> None:
    found = next(entry for entry in read_json(steps) if entry["name"] == step)
    kept = kept_posts(posts, Step(step, found["start"], found["end"]), read_parquet(excluded))
    splitter = Tokeniser(**tokeniser)
    handles = joined_names(read_parquet(accounts), splitter)
    rates = read_parquet(languages) if languages else None
    tokenise_posts(kept, splitter, boundaries, tokens, handles, rates)
