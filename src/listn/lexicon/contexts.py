"""The words around each word, from a sample of its uses."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from listn.text.counting import count_by_group
from listn.values import Stream, Vocabulary, unit_length

SAMPLED_USES = 150
REACH = 4
# Context vectors are PPMI against this many of the commonest words, reduced by SVD.
CONTEXT_WORDS, DIMENSIONS = 6000, 64


@dataclass(frozen=True)
class Uses:
    """Up to about SAMPLED_USES uses of each word or phrase."""

    word: np.ndarray
    # Uses by 2 x REACH: the words before and after, in order; -1 beyond the post.
    around: np.ndarray
    # Each use's post: user, thread, tokens.
    posts: pl.DataFrame
    words: int

    @property
    def before(self) -> np.ndarray:
        return self.around[:, REACH - 1]

    @property
    def after(self) -> np.ndarray:
        return self.around[:, REACH]

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each word, over its uses."""
        uses = np.bincount(self.word, minlength=self.words)
        return np.bincount(self.word, values, self.words) / np.maximum(uses, 1)

    def repeats(self, keys: np.ndarray) -> np.ndarray:
        """For each word, the chance that two of its uses have the same key (Simpson's index)."""
        pairs, counts = np.unique(
            self.word.astype(np.uint64) << np.uint64(40) | keys.astype(np.uint64) % 2**40,
            return_counts=True,
        )
        same = np.bincount(
            (pairs >> np.uint64(40)).astype(int), counts * (counts - 1.0), self.words
        )
        uses = np.bincount(self.word, minlength=self.words)
        return (same + 0.1) / (uses * (uses - 1.0) + 1)


def sample_uses(streams: Iterable[Stream], vocabulary: Vocabulary) -> Uses:
    words, rng = vocabulary.words, np.random.default_rng(0)
    chance = (SAMPLED_USES / words["count"].to_numpy()).astype(np.float32)
    # A phrase's entry follows its first word, and its other words follow that.
    extra = words["word"].str.count_matches(" ").to_numpy().astype(np.int8)
    offsets = np.array([*range(-REACH, 0), *range(1, REACH + 1)], np.int32)
    used, around, posts, first_thread = [], [], [], 0
    for stream in (stream for stream in streams if len(stream.words)):
        at = np.flatnonzero(rng.random(len(stream.words), np.float32) < chance[stream.words])
        word, post = (
            np.asarray(stream.words[at], np.int32),
            np.searchsorted(stream.starts, at, "right") - 1,
        )
        plain, starts = stream.words, stream.starts
        if extra.any():
            is_plain = extra[stream.words] == 0
            plain_before = np.concatenate([[0], np.cumsum(is_plain)])
            plain, starts, at = plain[is_plain], plain_before[starts], plain_before[at + 1] - 1
        places = at[:, None] + offsets + extra[word, None] * (offsets > 0)
        inside = (places >= starts[post, None]) & (places < starts[post + 1, None])
        around.append(np.where(inside, plain[places * inside].astype(np.int32), -1))
        used.append(word)
        posts.append(stream.posts.select("user", pl.col.thread + first_thread, "tokens")[post])
        first_thread += int(stream.posts["thread"].to_numpy().max()) + 1
    return Uses(np.concatenate(used), np.concatenate(around), pl.concat(posts), words.height)


def context_vectors(uses: Uses, by_place: bool) -> np.ndarray:
    """Words by DIMENSIONS, at unit length: alike for words of one topic, or `by_place`, where the
    two nearest words on each side count apart, for words that play the same part in a sentence."""
    around = uses.around[:, REACH - 2 : REACH + 2] if by_place else uses.around
    size = CONTEXT_WORDS // 4 if by_place else CONTEXT_WORDS
    # The edge of the post is a context too.
    ids = np.empty(around.shape, np.int16)
    for place, context in enumerate(around.T):
        kept = (context < size - 1) & (by_place | (context >= 0))
        ids[:, place] = np.where(kept, context + 1 + size * place * by_place, CONTEXT_WORDS)
    lengths = np.full(len(ids), len(ids.T))
    counts = count_by_group(ids.ravel(), lengths, CONTEXT_WORDS + 1, uses.word, uses.words)
    counts = counts[:, :-1].astype(np.float32)
    # The power keeps rare contexts from counting too much (Levy, Goldberg and Dagan 2015).
    common = counts.sum(axis=0) ** 0.75
    expected = (
        np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        * common[counts.indices]
        / max(common.sum(), 1)
    )
    counts.data = np.log(np.maximum(counts.data / expected, 1))
    counts.eliminate_zeros()
    # Subspace iteration from a fixed start.
    basis = np.random.default_rng(0).standard_normal((CONTEXT_WORDS, DIMENSIONS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(counts.T @ (counts @ basis))[0]
    vectors = unit_length(counts @ basis)
    return unit_length(vectors - vectors.mean(axis=0))
