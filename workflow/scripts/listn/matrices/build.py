"""One step's counts by user and by community, and its content matrix."""

from pathlib import Path

import numpy as np
import polars as pl

from listn.corpus.steps import StepTokens
from listn.matrices.cells import COMMUNITY_COUNTS, CONTENT, PRESENCE
from listn.store import conform, read_parquet, write_parquet
from listn.text.counting import count_by_group, places_in
from listn.text.tokeniser import encode

BLOCK_CELLS = 2**20


def ppmi(counts: np.ndarray, totals: np.ndarray | float, background: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(counts / totals / background, 1))


def _content(
    step: StepTokens, word_id: np.ndarray, user_id: np.ndarray, background: np.ndarray
) -> pl.DataFrame:
    # A user's total counts all of their words, as the background's does.
    totals, parts = step.members["tokens"].to_numpy(), []
    for usage in step.usage().collect().iter_slices(BLOCK_CELLS):
        member = usage["member"].to_numpy()
        row, column = user_id[member], word_id[usage["word"].to_numpy()]
        kept = (row >= 0) & (column >= 0)
        counts, column = usage["count"].to_numpy()[kept], column[kept]
        value = ppmi(counts, totals[member[kept]], background[column])
        cells = {"row": row[kept], "column": column, "value": value, "count": counts}
        parts.append(conform(pl.DataFrame(cells), CONTENT))
    return pl.concat([pl.DataFrame(schema=CONTENT), *parts])


def _by_community(step: StepTokens, word_id: np.ndarray, user: np.ndarray) -> pl.DataFrame:
    names, community = encode(step.posts["community"])
    stream = step.tokens()
    cells = count_by_group(
        stream.ids, stream.lengths, len(word_id), np.where(user >= 0, community, -1), len(names)
    ).tocoo()
    table = {"community": names.gather(cells.row), "word": word_id[cells.col], "count": cells.data}
    return pl.DataFrame(table).filter(pl.col.word >= 0)


def build_content(
    tokens: Path, words: Path, users: Path, content: Path, communities: Path, presence: Path
) -> None:
    step, vocabulary = StepTokens(tokens), read_parquet(words)
    word_id = places_in(step.words["word"], vocabulary["word"])
    user_id = places_in(step.members["author"], read_parquet(users, "author")["author"])
    background = vocabulary["background"].to_numpy()
    write_parquet(_content(step, word_id, user_id, background), content, CONTENT)
    user = user_id[step.posts["member"].to_numpy()]
    write_parquet(_by_community(step, word_id, user), communities, COMMUNITY_COUNTS)
    present = (
        step.posts.with_columns(user=user)
        .filter(pl.col.user >= 0)
        .group_by("user", "community")
        .agg(pl.col.tokens.sum(), posts=pl.len())
        .sort("user", "community")
    )
    write_parquet(present, presence, PRESENCE)
