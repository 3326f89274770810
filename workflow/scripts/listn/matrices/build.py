"""One step's counts by user and by community, and its content matrix."""

from pathlib import Path

import numpy as np
import polars as pl

from listn.corpus.steps import StepTokens, places_in
from listn.matrices.cells import COMMUNITY_COUNTS, CONTENT, PRESENCE
from listn.store import read_parquet, write_parquet
from listn.text.counting import count_by_group
from listn.text.tokeniser import encode


def ppmi(counts: np.ndarray, totals: np.ndarray | float, background: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(counts / totals / background, 1))


def build_content(
    tokens: Path, words: Path, users: Path, content: Path, communities: Path, presence: Path
) -> None:
    step, vocabulary = StepTokens(tokens), read_parquet(words)
    word_id = places_in(step.words["word"], vocabulary["word"])
    user_id = places_in(step.members["author"], read_parquet(users, "author")["author"])

    usage = step.usage().collect()
    member = usage["member"].to_numpy()
    row, column = user_id[member], word_id[usage["word"].to_numpy()]
    kept = (row >= 0) & (column >= 0)
    counts, column = usage["count"].to_numpy()[kept], column[kept]
    # A user's total counts all of their words, as the background's does.
    totals = step.members["tokens"].to_numpy()[member[kept]]
    value = ppmi(counts, totals, vocabulary["background"].to_numpy()[column])
    cells = pl.DataFrame({"row": row[kept], "column": column, "value": value, "count": counts})
    write_parquet(cells, content, CONTENT)

    user = user_id[step.posts["member"].to_numpy()]
    names, community = encode(step.posts["community"])
    stream = step.tokens()
    by_community = count_by_group(
        stream.ids, stream.lengths, len(word_id), np.where(user >= 0, community, -1), len(names)
    ).tocoo()
    table = pl.DataFrame(
        {
            "community": names.gather(by_community.row),
            "word": word_id[by_community.col],
            "count": by_community.data,
        }
    )
    write_parquet(table.filter(pl.col.word >= 0), communities, COMMUNITY_COUNTS)
    present = (
        step.posts.with_columns(user=user)
        .filter(pl.col.user >= 0)
        .group_by("user", "community")
        .agg(pl.col.tokens.sum(), posts=pl.len())
        .sort("user", "community")
    )
    write_parquet(present, presence, PRESENCE)
