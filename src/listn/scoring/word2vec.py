"""Training word2vec on the posts and words that the LISTN models see."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import pyarrow as pa

from listn.messages import notice
from listn.scoring.cbow import train_cbow
from listn.setting_types import Word2vec
from listn.values import Stream, Vocabulary

BATCH_POSTS = 100_000


def _write_sentences(stream: Stream, spelled: pl.Series, out: IO[bytes]) -> None:
    """A post per line."""
    for first in range(0, stream.posts.height, BATCH_POSTS):
        bounds = stream.starts[first : first + BATCH_POSTS + 1]
        words = spelled.gather(np.asarray(stream.words[bounds[0] : bounds[-1]], np.uint32))
        posts = pl.Series(pa.LargeListArray.from_arrays(bounds - bounds[0], words.to_arrow()))
        posts.list.join(" ").to_frame().write_csv(out, include_header=False, quote_style="never")


def _by_gensim(
    streams: list[Stream], counts: np.ndarray, settings: Word2vec, scratch: Path | None
) -> np.ndarray:
    """It is fastest from a file, and repeats only with one worker."""
    from gensim.models import Word2Vec

    spelled = pl.int_range(len(counts), eager=True).cast(pl.String)
    model = Word2Vec(
        vector_size=settings.dimensions, window=settings.window, min_count=1, workers=1, seed=0
    )
    model.build_vocab_from_freq(dict(zip(spelled, counts.tolist(), strict=True)))
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        sentences = Path(folder, "sentences.txt")
        with sentences.open("wb") as out:
            for stream in streams:
                _write_sentences(stream, spelled, out)
        model.train(
            corpus_file=str(sentences), total_words=int(counts.sum()), epochs=settings.epochs
        )
    return model.wv[spelled.to_list()]


def train_word2vec(
    streams: list[Stream], vocabulary: Vocabulary, settings: Word2vec, scratch: Path | None = None
) -> pl.DataFrame:
    """word, vector."""
    counts = vocabulary.words["count"].to_numpy()
    if settings.trainer == "builtin":
        trained = train_cbow(streams, counts, settings, shared=True)
    elif find_spec("gensim"):
        trained = _by_gensim(streams, counts, settings, scratch)
    else:
        notice(
            "gensim is not installed, so LISTN's own code ran its procedure, with its defaults. "
            "For gensim itself, add `--sdm conda`."
        )
        trained = train_cbow(streams, counts, settings, shared=False)
    return vocabulary.words.select("word").with_columns(vector=pl.Series(trained))
