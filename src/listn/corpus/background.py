"""Word counts of ordinary language, from wordfreq, a count table or a corpus."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.corpus.census import survey
from listn.corpus.running_text import running_text
from listn.corpus.steps import kept_posts, text_batches
from listn.messages import InputError, listing, log
from listn.setting_types import Corpus, Settings
from listn.sources.formats import container, field_key
from listn.sources.kinds import is_json
from listn.sources.layouts import match_layout
from listn.sources.parquet import parquet_fields
from listn.sources.platforms import LAYOUTS
from listn.sources.posts import PostReader, in_memory
from listn.sources.records import opening_of
from listn.sources.rows import find_header
from listn.sources.streams import Encoding, read_lines
from listn.sources.tables import WORD_COLUMN, locate, read_table
from listn.text.frequencies import frequency_list
from listn.text.tokeniser import Tokeniser
from listn.values import Background, Tokens

Hold = Callable[[Iterable[pl.DataFrame]], pl.LazyFrame]
BACKGROUND = {"word": pl.String, "count": pl.Float64}
# Frequencies are scaled to this many tokens, so that a pseudo-count means something.
NOMINAL_TOKENS = 1e8
# A table this long is a frequency list, cut off at its rarest word.
SHORTEST_CUT_LIST = 1000

_COUNT_COLUMNS = {"word": WORD_COLUMN, "count": ("count", "counts", "frequency", "freq", "n")}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.' \u00a0\u202f])\d{3}(?:\1\d{3})*")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


def _is_count(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()) or _THOUSANDS.fullmatch(cell.strip()))


def _read_counts(path: Path, rows: list[tuple[int, list[str]]]) -> tuple[pl.Series, np.ndarray]:
    for line, (word, cell) in rows:
        if not _is_count(cell):
            raise InputError(
                f"{path}, line {line}: the count of {word!r} is {cell!r}, not a number."
            )
    # A spreadsheet's sum at the foot of the table is no word.
    if len(rows) > 2 and re.fullmatch(r"(Grand )?(Total|Sum|TOTAL|SUM):?", rows[-1][1][0]):
        rows = rows[:-1]
    cells = [cell for _, (_, cell) in rows]
    # 1,234 is a thousand where no other entry has a fraction.
    whole = all(cell.isdigit() or "+" in cell or _THOUSANDS.fullmatch(cell) for cell in cells)

    def number(cell: str) -> float:
        grouped = _THOUSANDS.fullmatch(cell) and (whole or not _NUMBER.fullmatch(cell))
        return float(re.sub(r"\D", "", cell) if grouped else cell.replace(",", "."))

    counts = [number(cell) for cell in cells]
    total = sum(counts)
    if total and not whole and any(count % 1 for count in counts):
        counts = [count * NOMINAL_TOKENS / total for count in counts]
    return pl.Series([word for _, (word, _) in rows], dtype=pl.String), np.array(counts)


def _spaced_rows(path: Path, encoding: Encoding) -> list[tuple[int, list[str]]] | None:
    """Lines of a word and its count, in either order; None if the file is running text."""

    def pair(line: str) -> list[str]:
        cells = sorted(line.split(), key=_is_count)
        return cells if len(cells) == 2 and _is_count(cells[1]) else []

    opening = [line for line in islice(read_lines(path, encoding), 20) if line.strip()]
    if 2 * sum(map(bool, map(pair, opening))) < len(opening):
        return None
    return [row for row in enumerate(map(pair, read_lines(path, encoding)), 1) if row[1]]


def _count_rows(
    path: Path, encoding: Encoding, columns: dict[Any, str]
) -> list[tuple[int, list[str]]] | None:
    """The rows of a count table; None if the file is a corpus."""
    kind = container(path)

    def holds_posts(keys: list[str]) -> bool:
        return not match_layout(keys, columns, LAYOUTS).missing()

    if kind == "json" or (kind == "text" and is_json(opening_of(path))):
        return None
    if kind == "text" and not locate(path, _COUNT_COLUMNS, encoding):
        return _spaced_rows(path, encoding)
    if kind == "parquet":
        if holds_posts([field_key(name) for name in parquet_fields(path)]):
            return None
    elif find_header(path, encoding, holds_posts):
        return None
    return list(read_table(path, _COUNT_COLUMNS, encoding, _is_count))


def _frame(tokens: Tokens, counts: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"word": tokens.words, "count": counts.astype(np.float64)})


def _retokenise(words: pl.Series, counts: np.ndarray, tokeniser: Tokeniser) -> pl.DataFrame:
    listed = pl.DataFrame({"word": words, "count": counts}, BACKGROUND)
    is_token = tokeniser.leaves_alone(words)
    others = listed.filter(~is_token)
    tokens = tokeniser.split(others["word"], forms=False)
    weights = np.repeat(others["count"].to_numpy(), tokens.lengths)
    split = _frame(tokens, np.bincount(tokens.ids, weights, len(tokens.words)))
    return _add(listed.filter(is_token), split)


def _unlisted_count(counts: np.ndarray) -> float:
    """A word that a list leaves out may lie just under its cut, so it is taken to have half of
    that. The pseudo-count adds the last one."""
    if len(counts) < SHORTEST_CUT_LIST or not counts.any():
        return 0.0
    return max(float(counts[counts > 0].min()) / 2 - 1, 0.0)


@lru_cache(maxsize=2)  # a notebook fits many times
def _from_wordfreq(tokeniser: Tokeniser) -> tuple[pl.DataFrame, float]:
    import wordfreq

    if tokeniser.language not in wordfreq.available_languages():
        raise InputError(
            f"wordfreq has no background for `language: {tokeniser.language}`. It has: "
            f"{listing(sorted(wordfreq.available_languages()), 60)}. "
            "Choose one of them, or set `background` to your own counts or corpus."
        )
    listed = frequency_list(tokeniser.language)
    counts = listed["rate"].to_numpy() * NOMINAL_TOKENS
    return _retokenise(listed["word"], counts, tokeniser), _unlisted_count(counts)


def _corpus_texts(
    paths: list[Path], bots: Path, corpus: Corpus, encoding: Encoding, hold: Hold
) -> Iterator[pl.Series]:
    posts, tallies = [], []
    for path in paths:
        if container(path) == "text" and not is_json(opening_of(path)):
            yield from running_text(path, encoding)
        else:
            reader = PostReader([path], corpus, bots, filtered=False)
            posts.append(hold(reader))
            tallies.append(reader.tally().facts)
    summary, steps, excluded, _ = survey(posts, tallies, "month", max_steps=10_000)
    log.info(f"Background posts dropped: {summary['dropped']}")
    for step in steps:
        yield from text_batches(kept_posts(posts, step, excluded.lazy()))


def _add(*frames: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(frames).group_by("word").agg(pl.col("count").sum())


def count_background(
    files: list[Path], bots: Path, settings: Settings, hold: Hold = in_memory
) -> Background:
    """With no files it is wordfreq's. `hold` keeps a corpus until its copies are known."""
    tokeniser, encoding = Tokeniser.of(settings), Encoding(settings.table_encoding)
    nothing = pl.DataFrame(schema=BACKGROUND)
    counts, unlisted = (nothing, 0.0) if files else _from_wordfreq(tokeniser)
    corpus = []
    for path in files:
        rows = _count_rows(path, encoding, settings.corpus.columns)
        if rows is None:
            corpus.append(path)
        else:
            words, listed = _read_counts(path, rows)
            counts = _add(counts, _retokenise(words, listed, tokeniser))
            unlisted += _unlisted_count(listed)
    for texts in _corpus_texts(corpus, bots, settings.corpus, encoding, hold) if corpus else ():
        tokens = tokeniser.split(texts, forms=False)
        counts = _add(counts, _frame(tokens, tokens.counts()))
    if not counts["count"].sum():
        raise InputError(f"`background` holds no words: {listing(files)}.")
    ordered = counts.sort("count", "word", descending=[True, False])
    return Background(ordered, {"unlisted": unlisted, "is_wordfreq": not files})
