"""One step's counts by user and by community, and its content matrix."""

import numpy as np
import polars as pl

from listn.text.counting import count_by_group
from listn.text.tokeniser import encode
from listn.values import Counts, StepTokens, Vocabulary, conform

CONTENT = {"row": pl.Int32, "column": pl.Int32, "value": pl.Float32, "count": pl.Int32}
BLOCK_CELLS = 2**20


def ppmi(counts: np.ndarray, totals: np.ndarray | float, background: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(counts / totals / background, 1))


def _content(
    step: StepTokens, word_id: np.ndarray, user_id: np.ndarray, background: np.ndarray
) -> pl.DataFrame:
    # A user's total counts all of their words, as the background's does.
    totals, parts = step.members["tokens"].to_numpy(), []
    for usage in step.usage.collect().iter_slices(BLOCK_CELLS):
        member = usage["member"].to_numpy()
        row, column = user_id[member], word_id[usage["word"].to_numpy()]
        kept = (row >= 0) & (column >= 0)
        counts, column = usage["count"].to_numpy()[kept], column[kept]
        value = ppmi(counts, totals[member[kept]], background[column])
        cells = {"row": row[kept], "column": column, "value": value, "count": counts}
        parts.append(conform(cells, CONTENT))
    return pl.concat([pl.DataFrame(schema=CONTENT), *parts])


def _by_community(step: StepTokens, word_id: np.ndarray, user: np.ndarray) -> pl.DataFrame:
    names, community = encode(step.posts.select("community").collect().to_series())
    stream = step.stream()
    cells = count_by_group(
        stream.ids, stream.lengths, len(word_id), np.where(user >= 0, community, -1), len(names)
    ).tocoo()
    table = {"community": names.gather(cells.row), "word": word_id[cells.col], "count": cells.data}
    return pl.DataFrame(table).filter(pl.col.word >= 0)


def count_step(step: StepTokens, vocabulary: Vocabulary) -> Counts:
    word_id, user = vocabulary.word_ids(step), vocabulary.writers(step)
    background = vocabulary.words["background"].to_numpy()
    presence = (
        step.posts.select("community", "tokens")
        .collect()
        .with_columns(user=user)
        .filter(pl.col.user >= 0)
        .group_by("user", "community")
        .agg(posts=pl.len().cast(pl.Int32), tokens=pl.col.tokens.cast(pl.Int64).sum())
        .sort("user", "community")
    )
    communities = _by_community(step, word_id, user)
    content = _content(step, word_id, vocabulary.user_ids(step), background)
    return Counts(content.lazy(), communities.lazy(), presence)
