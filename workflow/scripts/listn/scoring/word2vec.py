"""Training word2vec on the posts and words that the LISTN models see."""

import tempfile
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import pyarrow as pa
from gensim.models import Word2Vec

from listn.corpus.steps import StepTokens
from listn.store import read_parquet
from listn.text.counting import places_in

BATCH_POSTS = 100_000


def _write_sentences(
    step: StepTokens, words: pl.Series, authors: pl.Series, out: IO[bytes]
) -> None:
    """A post per line, as vocabulary ids."""
    tokens, spelled = step.tokens(), pl.int_range(len(words), eager=True).cast(pl.String)
    word_id = places_in(tokens.words, words)
    by_user = places_in(step.members["author"], authors)[step.posts["member"].to_numpy()] >= 0
    starts = np.concatenate([[0], np.cumsum(tokens.lengths)])
    for first in range(0, len(by_user), BATCH_POSTS):
        bounds = starts[first : first + BATCH_POSTS + 1]
        ids = word_id[tokens.ids[bounds[0] : bounds[-1]]]
        offsets = np.concatenate([[0], np.cumsum(ids >= 0)])[bounds - bounds[0]]
        posts = pa.LargeListArray.from_arrays(offsets, spelled.gather(ids[ids >= 0]).to_arrow())
        lines = pl.Series(posts).filter(by_user[first : first + BATCH_POSTS]).list.join(" ")
        lines.to_frame().write_csv(out, include_header=False, quote_style="never")


def train_word2vec(
    tokens: list[Path], words: Path, users: Path, vectors: Path, settings: dict[str, int]
) -> None:
    vocabulary, authors = read_parquet(words), read_parquet(users, "author")["author"]
    # gensim repeats only with one worker.
    model = Word2Vec(
        vector_size=settings["dimensions"],
        window=settings["window"],
        min_count=1,
        workers=1,
        seed=0,
    )
    model.build_vocab_from_freq({str(row): count for row, count in enumerate(vocabulary["count"])})
    with tempfile.NamedTemporaryFile(dir=vectors.parent, prefix=vectors.name) as sentences:
        for folder in tokens:
            _write_sentences(StepTokens(folder), vocabulary["word"], authors, sentences.file)
        sentences.flush()
        total = vocabulary["count"].sum()
        model.train(corpus_file=sentences.name, total_words=total, epochs=settings["epochs"])
    trained = model.wv[[str(row) for row in range(vocabulary.height)]]
    vocabulary.select("word").with_columns(vector=pl.Series(trained)).write_parquet(vectors)
