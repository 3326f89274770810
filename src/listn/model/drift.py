"""How far each word's embedding moves over time, and how far it would with no change at all."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import polars as pl

from listn.corpus.ppmi import content_cells
from listn.text.counting import count_by_group
from listn.values import Embeddings, Stream, Vocabulary, unit_length

WORDS_IN_A_BAND = 200


def cumulative_variation(steps: Iterable[np.ndarray], words: int) -> np.ndarray:
    """The sum of the cosine distances between a word's successive embeddings."""
    total = np.zeros(words)
    for before, after in pairwise(map(unit_length, steps)):
        total += np.maximum(1 - (before * after).sum(axis=1), 0)
    return total


def drift(fit: Embeddings) -> pl.DataFrame:
    """For each word, `cev`; and `shift`, the cosine distance from the first third to the last."""
    vectors = (fit.words(step).vectors for step in fit.steps)
    path = cumulative_variation(vectors, len(fit.vocabulary))
    third = -(-len(fit.steps) // 3)
    early, late = fit.directions(fit.steps[:third]), fit.directions(fit.steps[-third:])
    return pl.DataFrame({"cev": path, "shift": 1 - (early * late).sum(axis=1)})


def shuffled_content(stream: Stream, vocabulary: Vocabulary) -> dict[str, pl.LazyFrame]:
    """Each step's content matrix after every user's posts have swapped steps among themselves.

    The control is that of Dubossarsky, Weinshall and Grossman (EMNLP 2017). Within users, so that
    each step keeps its people and their numbers of posts.
    """
    (users, words), user = vocabulary.shape, stream.posts["user"].to_numpy()
    at_random = np.lexsort((np.random.default_rng(0).random(len(user)), user))
    donor = np.empty_like(at_random)
    donor[at_random] = np.argsort(user, kind="stable")
    steps = stream.posts["step"].gather(donor)
    content, lengths = {}, stream.posts["entries"].to_numpy()
    for step in steps.unique().sort():
        writer = np.where(steps == step, user, -1)
        used = count_by_group(stream.words, lengths, words, writer, users).tocoo()
        totals = np.bincount(writer + 1, stream.posts["tokens"], users + 1)[1:][used.row]
        content[step] = content_cells(used.row, used.col, used.data, totals, vocabulary).lazy()
    return content


def standardised(excess: np.ndarray) -> np.ndarray:
    """In standard deviations of the words that are about as frequent, since rare words move
    at random far more. The words are in order of frequency."""
    parts = np.array_split(excess, max(len(excess) // WORDS_IN_A_BAND, 1))
    # From the median deviation, which the words that really move do not inflate.
    spreads = (1.48 * np.median(np.abs(part - np.median(part))) for part in parts)
    return np.concatenate(
        [part / max(spread, 1e-9) for part, spread in zip(parts, spreads, strict=True)]
    )
