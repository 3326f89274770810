"""The words around each word, from a sample of its uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import linalg, sparse

from listn.compiled import aligned, vectorised
from listn.simd import load, prefetch, store
from listn.text.counting import count_by_group, run_sums
from listn.values import Stream, Vocabulary, unit_length

SAMPLED_USES = 150
REACH = 4
# Context vectors are PPMI against this many of the commonest words, reduced by SVD to a whole
# number of registers.
CONTEXT_WORDS, DIMENSIONS = 6000, 64
# So much is handled at once, which keeps it in the cache.
BLOCK_WORDS, PIECE_TOKENS = 500, 2**16
# A cell's context is fetched this many cells before its turn.
CELLS_AHEAD = 8


@dataclass(frozen=True)
class Uses:
    """Up to about SAMPLED_USES uses of each word or phrase, in the order of the words."""

    word: np.ndarray
    # Uses by 2 x REACH: the words before and after, in order; -1 beyond the post.
    around: np.ndarray
    # Each use's post: thread, tokens.
    posts: pl.DataFrame
    words: int

    @property
    def before(self) -> np.ndarray:
        return self.around[:, REACH - 1]

    @property
    def after(self) -> np.ndarray:
        return self.around[:, REACH]

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each word's uses begin, and where the last one's end."""
        return np.searchsorted(self.word, np.arange(self.words + 1, dtype=self.word.dtype))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each word, over its uses."""
        uses = np.diff(self.starts)
        return run_sums(values, uses) / np.maximum(uses, 1)

    def repeats(self, keys: np.ndarray) -> np.ndarray:
        """For each word, the chance that two of its uses have the same key (Simpson's index)."""
        pairs = self.word.astype(np.uint64) << np.uint64(40) | keys.astype(np.uint64) % 2**40
        pairs.sort()
        # Each use, with the earlier ones that have its key.
        places = np.arange(len(pairs), dtype=np.int32)
        earlier = places - np.maximum.accumulate(places * np.append(True, pairs[1:] != pairs[:-1]))
        uses = np.diff(self.starts)
        return (2 * run_sums(earlier, uses) + 0.1) / (uses * (uses - 1.0) + 1)


def sample_uses(streams: Iterable[Stream], vocabulary: Vocabulary) -> Uses:
    words, rng = vocabulary.words, np.random.default_rng(0)
    chance = (SAMPLED_USES / words["count"].to_numpy()).astype(np.float32)
    # A phrase's entry follows its first word, and its other words follow that.
    extra = words["word"].str.count_matches(" ").to_numpy().astype(np.int8)
    offsets = np.array([*range(-REACH, 0), *range(1, REACH + 1)], np.int32)
    used, around, posts, first_thread = [], [], [], 0
    for stream in (stream for stream in streams if len(stream.words)):
        pieces = np.split(stream.words, range(PIECE_TOKENS, len(stream.words), PIECE_TOKENS))
        drawn = [rng.random(len(piece), np.float32) < chance.take(piece) for piece in pieces]
        at = np.flatnonzero(np.concatenate(drawn))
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
        posts.append(stream.posts.select(pl.col.thread + first_thread, "tokens")[post])
        first_thread += int(stream.posts["thread"].to_numpy().max()) + 1
    order = np.argsort(word := np.concatenate(used), kind="stable")
    return Uses(
        word[order], np.concatenate(around).take(order, 0), pl.concat(posts)[order], words.height
    )


def _context_counts(uses: Uses, words: slice, by_place: bool) -> sparse.csr_array:
    """Some words by CONTEXT_WORDS. The edge of the post is a context too, `by_place`."""
    starts = uses.starts[words.start : words.stop + 1]
    around, size = uses.around[starts[0] : starts[-1]], CONTEXT_WORDS
    if by_place:
        around, size = around[:, REACH - 2 : REACH + 2], CONTEXT_WORDS // 4
    first = 1 + np.arange(around.shape[1], dtype=np.int32) * size * by_place
    # All other contexts fall in one last column.
    ids = np.where((around < size - 1) & (by_place | (around >= 0)), around + first, CONTEXT_WORDS)
    lengths, rows = around.shape[1] * np.diff(starts), np.arange(len(starts) - 1)
    counts = count_by_group(ids.ravel(), lengths, CONTEXT_WORDS + 1, rows, len(rows))
    # The array's own astype would sort its cells first.
    counts.data = counts.data.astype(np.float32)
    return counts[:, :-1]


@vectorised
def _there_and_back(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    basis: np.ndarray,
    there: np.ndarray,
    back: np.ndarray,
) -> None:
    """For a sparse X: there += X basis, and back += Xᵀ there."""
    for row in range(len(there)):
        total = load(there, row, DIMENSIONS)
        for cell in range(starts[row], starts[row + 1]):
            prefetch(basis, columns[min(cell + CELLS_AHEAD, len(columns) - 1)], DIMENSIONS)
            total += values[cell] * load(basis, columns[cell], DIMENSIONS)
        store(there, row, total)
        for cell in range(starts[row], starts[row + 1]):
            prefetch(back, columns[min(cell + CELLS_AHEAD, len(columns) - 1)], DIMENSIONS)
            store(back, columns[cell], load(back, columns[cell], DIMENSIONS) + values[cell] * total)


def context_vectors(uses: Uses, by_place: bool) -> np.ndarray:
    """Words by DIMENSIONS, at unit length: alike for words of one topic, or `by_place`, where the
    two nearest words on each side count apart, for words that play the same part in a sentence."""
    parts = [slice(first, first + BLOCK_WORDS) for first in range(0, uses.words, BLOCK_WORDS)]
    blocks = [_context_counts(uses, part, by_place) for part in parts]
    # The power keeps rare contexts from counting too much (Levy, Goldberg and Dagan 2015).
    common = sum(counts.sum(axis=0) for counts in blocks) ** 0.75
    common /= max(common.sum(), 1)
    for counts in blocks:
        expected = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * common[counts.indices]
        counts.data = np.log(np.maximum(counts.data / expected, 1))
        counts.eliminate_zeros()

    def project(onto: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        there = np.zeros((uses.words, DIMENSIONS), np.float32)
        basis, back = aligned(onto.shape, np.float32), aligned(onto.shape, np.float32)
        basis[:] = onto
        for part, ppmi in zip(parts, blocks, strict=True):
            _there_and_back(ppmi.indptr, ppmi.indices, ppmi.data, basis, there[part], back)
        return there, back

    # Subspace iteration from a fixed start.
    basis = np.random.default_rng(0).standard_normal((CONTEXT_WORDS, DIMENSIONS), np.float32)
    for _ in range(3):
        basis = linalg.qr(project(basis)[1], mode="economic")[0]
    vectors = unit_length(project(basis)[0])
    return unit_length(vectors - vectors.mean(axis=0))
