"""Training word2vec on the posts and words that the LISTN models see."""

import tempfile
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl
import pyarrow as pa
from gensim.models import Word2Vec

from listn.values import StepTokens, Vocabulary

if TYPE_CHECKING:
    from listn.settings import Word2vec

BATCH_POSTS = 100_000


def _write_sentences(step: StepTokens, vocabulary: Vocabulary, out: IO[bytes]) -> None:
    """A post per line, as vocabulary ids."""
    tokens, spelled = (
        step.stream(),
        pl.int_range(vocabulary.words.height, eager=True).cast(pl.String),
    )
    word_id, by_user = vocabulary.word_ids(step), vocabulary.writers(step) >= 0
    starts = np.concatenate([[0], np.cumsum(tokens.lengths)])
    for first in range(0, len(by_user), BATCH_POSTS):
        bounds = starts[first : first + BATCH_POSTS + 1]
        ids = word_id[tokens.ids[bounds[0] : bounds[-1]]]
        offsets = np.concatenate([[0], np.cumsum(ids >= 0)])[bounds - bounds[0]]
        posts = pa.LargeListArray.from_arrays(offsets, spelled.gather(ids[ids >= 0]).to_arrow())
        lines = pl.Series(posts).filter(by_user[first : first + BATCH_POSTS]).list.join(" ")
        lines.to_frame().write_csv(out, include_header=False, quote_style="never")


def train_word2vec(
    steps: list[StepTokens],
    vocabulary: Vocabulary,
    settings: "Word2vec",
    scratch: Path | None = None,
) -> pl.DataFrame:
    """word, vector. gensim is fastest from a file, which lies in `scratch` meanwhile."""
    words = vocabulary.words
    # gensim repeats only with one worker.
    model = Word2Vec(
        vector_size=settings.dimensions, window=settings.window, min_count=1, workers=1, seed=0
    )
    model.build_vocab_from_freq({str(row): count for row, count in enumerate(words["count"])})
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        sentences = Path(folder, "sentences.txt")
        with sentences.open("wb") as out:
            for step in steps:
                _write_sentences(step, vocabulary, out)
        model.train(
            corpus_file=str(sentences), total_words=words["count"].sum(), epochs=settings.epochs
        )
    trained = model.wv[[str(row) for row in range(words.height)]]
    return words.select("word").with_columns(vector=pl.Series(trained))
