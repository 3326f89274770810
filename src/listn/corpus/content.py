"""One step's counts by user and by community, and its content matrix."""

import numpy as np
import polars as pl

from listn.corpus.ppmi import CONTENT, content_cells
from listn.text.counting import count_by_group
from listn.text.tokeniser import encode
from listn.values import Counts, StepTokens, Stream, Vocabulary

BLOCK_CELLS = 2**20


def _content(step: StepTokens, vocabulary: Vocabulary) -> pl.DataFrame:
    word_id, user_id = vocabulary.word_ids(step), vocabulary.user_ids(step)
    totals, parts = step.members["tokens"].to_numpy(), [pl.DataFrame(schema=CONTENT)]
    for usage in step.usage.collect().iter_slices(BLOCK_CELLS):
        member, count = usage["member"].to_numpy(), usage["count"].to_numpy()
        user, word = user_id[member], word_id[usage["word"].to_numpy()]
        kept = (user >= 0) & (word >= 0)
        cells = content_cells(user[kept], word[kept], count[kept], totals[member[kept]], vocabulary)
        parts.append(cells)
    return pl.concat(parts)


def step_stream(step: StepTokens, vocabulary: Vocabulary) -> Stream:
    tokens, user = step.stream(), vocabulary.writers(step)
    ids = vocabulary.word_ids(step)[tokens.ids]
    kept = (ids >= 0) & np.repeat(user >= 0, tokens.lengths)
    ends = np.cumsum(tokens.lengths)
    missing = np.diff(np.searchsorted(np.flatnonzero(~kept), ends), prepend=0)
    # A post in no thread is a thread of its own.
    alone = pl.col.thread.max().fill_null(0) + 1 + pl.int_range(pl.len(), dtype=pl.Int32)
    posts = step.posts.drop("member").with_columns(pl.col.thread.fill_null(alone)).collect()
    posts = posts.with_columns(user=user, entries=(tokens.lengths - missing).astype(np.int32))
    smallest_type = np.uint16 if vocabulary.words.height <= 2**16 else np.uint32
    return Stream(ids[kept].astype(smallest_type), posts.filter(pl.col.user >= 0))


def _by_community(stream: Stream, words: int) -> pl.DataFrame:
    names, community = encode(stream.posts["community"])
    lengths = stream.posts["entries"].to_numpy()
    cells = count_by_group(stream.words, lengths, words, community, len(names)).tocoo()
    return pl.DataFrame({"community": names[cells.row], "word": cells.col, "count": cells.data})


def count_step(step: StepTokens, stream: Stream, vocabulary: Vocabulary) -> Counts:
    presence = (
        stream.posts.group_by("user", "community")
        .agg(posts=pl.len().cast(pl.Int32), tokens=pl.col.tokens.cast(pl.Int64).sum())
        .sort("user", "community")
    )
    communities = _by_community(stream, vocabulary.words.height)
    return Counts(_content(step, vocabulary).lazy(), communities.lazy(), presence)
