"""word2vec's CBOW with negative sampling, on word ids.

It is gensim's procedure with gensim's defaults. If they are `shared`, each negative sample serves
five targets in a row: the expected update is the same, and far fewer rows are fetched from memory.
A target's rows are all read before any is changed.

    h = mean of the context's input vectors
    g = rate x (label - sigmoid(h · out))       for the target's and each negative's output vector
    out += g h;   each input vector += Σ g out
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from listn.compiled import aligned, vectorised
from listn.setting_types import Word2vec
from listn.simd import dot, load, padded, prefetch, store
from listn.values import Stream

NEGATIVES, NOISE_POWER, SAMPLE = 5, 0.75, 1e-3
FIRST_RATE, LAST_RATE = 0.025, 0.0001
# Beyond this, as in gensim, a pair is not trained.
SATURATED, SIGMOID_STEPS = 6, 1000
# The rate is constant within a piece of about this many words.
PIECE_WORDS = 100_000
NOISE_BITS = 20
# A word's vectors are fetched this many places before its turn.
AHEAD = 8


@vectorised
def _thin(
    words: np.ndarray, starts: np.ndarray, chance: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The words that survive subsampling, and where each post's begin. AHEAD more follow."""
    kept, bounds = np.zeros(len(draws) + AHEAD, np.uint32), np.zeros(len(starts), np.int64)
    count = 0
    for post in range(len(starts) - 1):
        for place in range(starts[post], starts[post + 1]):
            kept[count] = words[place]
            count += draws[place - starts[0]] < chance[words[place]]
        bounds[post + 1] = count
    return kept[: count + AHEAD], bounds


@cache
def _kernel_for(width: int) -> Callable[..., None]:
    """Compiled for one width, since a row in registers has a fixed size."""

    @vectorised
    def train(
        words: np.ndarray,
        bounds: np.ndarray,
        reaches: np.ndarray,
        noise: np.ndarray,
        sigmoid: np.ndarray,
        rate: float,
        inputs: np.ndarray,
        outputs: np.ndarray,
    ) -> None:
        rows, gains = np.empty(NEGATIVES + 1, np.uint32), np.empty(NEGATIVES + 1, np.float32)
        # How many negative samples are drawn for each word.
        fresh = len(noise) // len(words)
        for post in range(len(bounds) - 1):
            for place in range(bounds[post], bounds[post + 1]):
                word, soon = words[place + AHEAD], (place + AHEAD) * fresh
                prefetch(inputs, word, width)
                prefetch(outputs, word, width)
                for n in range(soon, soon + fresh):
                    prefetch(outputs, noise[n], width)
                first = max(place - reaches[place], bounds[post])
                end = min(place + reaches[place] + 1, bounds[post + 1])
                if end - first < 2:
                    continue
                mean = load(inputs, words[first + (first >= place)], width)
                for other in range(first + 1, end - 1):
                    mean += load(inputs, words[other + (other >= place)], width)
                mean = mean * (np.float32(1) / np.float32(end - first - 1))
                for n in range(NEGATIVES + 1):
                    row = rows[n] = noise[place * fresh + n - 1] if n else words[place]
                    at = dot(mean, load(outputs, row, width)) + np.float32(SATURATED)
                    at *= np.float32(SIGMOID_STEPS / 2 / SATURATED)
                    is_trained = (0 < at < SIGMOID_STEPS) & ((n == 0) | (row != rows[0]))
                    likely = sigmoid[np.uint32(at) if is_trained else np.uint32(0)]
                    gains[n] = (np.float32(n == 0) - likely) * np.float32(rate * is_trained)
                error = gains[0] * load(outputs, rows[0], width)
                for n in range(1, NEGATIVES + 1):
                    error += gains[n] * load(outputs, rows[n], width)
                for other in range(first, end - 1):
                    row = words[other + (other >= place)]
                    store(inputs, row, load(inputs, row, width) + error)
                for n in range(NEGATIVES + 1):
                    store(outputs, rows[n], load(outputs, rows[n], width) + gains[n] * mean)

    return train


def _pieces(streams: list[Stream]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A step's words, and the starts of some of its posts."""
    total = sum(len(stream.words) for stream in streams)
    size = max(min(PIECE_WORDS, total // 20), 1)
    for stream in streams:
        cuts = np.searchsorted(stream.starts, np.arange(0, len(stream.words), size))
        for first, last in zip(cuts, [*cuts[1:], len(stream.starts) - 1], strict=False):
            yield np.asarray(stream.words), stream.starts[first : last + 1]


def train_cbow(
    streams: list[Stream], counts: np.ndarray, settings: Word2vec, shared: bool
) -> np.ndarray:
    """Words by dimensions."""
    rng, size = np.random.default_rng(0), settings.dimensions
    width = padded(size)
    inputs, outputs = (aligned((len(counts), width), np.float32) for _ in range(2))
    inputs[:, :size] = rng.uniform(-1 / size, 1 / size, (len(counts), size))
    rarity = SAMPLE * counts.sum() / counts
    chance = (np.sqrt(rarity) + rarity).astype(np.float32)
    # A word's share of this table is its chance of being a negative sample.
    shares = np.cumsum(counts**NOISE_POWER)
    evenly = (np.arange(2**NOISE_BITS) + 0.5) / 2**NOISE_BITS * shares[-1]
    noise = np.searchsorted(shares, evenly).astype(np.uint32)
    sigmoid = 1 / (1 + np.exp(-np.linspace(-SATURATED, SATURATED, SIGMOID_STEPS, dtype=np.float32)))
    done, total = 0, settings.epochs * sum(len(stream.words) for stream in streams)
    for _ in range(settings.epochs):
        for words, starts in _pieces(streams):
            draws = rng.random(starts[-1] - starts[0], np.float32)
            kept, bounds = _thin(words, starts, chance, draws)
            reaches = rng.integers(1, settings.window + 1, len(kept), np.int32)
            samples = len(kept) * (1 if shared else NEGATIVES)
            drawn = noise[rng.integers(0, len(noise), samples, np.uint32)]
            rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * done / total
            _kernel_for(width)(kept, bounds, reaches, drawn, sigmoid, rate, inputs, outputs)
            done += len(draws)
    return inputs[:, :size]
