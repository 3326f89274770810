"""A word's counts in some posts, with how unevenly they fall on members and on threads.

For clusters g (members, or threads) with n_g tokens and x_g uses of a word, the scatter of its
count around a rate r is

    Σ (x_g - r n_g)²  =  Σ x_g²  -  2 r Σ x_g n_g  +  r² Σ n_g²

so three sums serve for any r, and those of separate posts add up.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from listn.compiled import compiled
from listn.values import Stream

# A post's words are touched this many posts ahead, so that they are in the cache when needed.
AHEAD = 6


@compiled
def _sums(
    words: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    tokens: np.ndarray,
    clusters: np.ndarray,
    size: int,
) -> tuple[np.ndarray, int]:
    """(size + 1) by 4: for each word Σx, Σ[x > 0], Σx² and Σxn. The last row has n in place of x.

    Post p is `words[firsts[p] : ends[p]]`, and the posts of a cluster are together. The second
    result only keeps the compiler from dropping the reads ahead.
    """
    sums = np.zeros((size + 1, 4))
    # The open cluster's counts, and the words that it has used. Unsigned places need no check.
    own, used = np.zeros(size, np.int32), np.empty(size + 1, np.uint32)
    distinct, length, touched, last = np.uint64(0), 0, 0, len(firsts) - 1
    for post in range(last + 1):
        soon = min(post + AHEAD, last)
        if firsts[soon] < ends[soon]:
            touched += words[firsts[soon]] + words[ends[soon] - 1]
        for word in words[firsts[post] : ends[post]]:
            used[distinct] = word
            distinct += np.uint64(own[word] == 0)
            own[word] += 1
        length += tokens[post]
        if post == last or clusters[post + 1] != clusters[post]:
            for word in used[:distinct]:
                count, own[word] = float(own[word]), 0
                sums[word, 0] += count
                sums[word, 1] += 1
                sums[word, 2] += count * count
                sums[word, 3] += count * length
            sums[size, 0] += length
            sums[size, 1] += 1
            sums[size, 2] += float(length) * length
            distinct, length = np.uint64(0), 0
    return sums, touched


@compiled
def _in_order_of(keys: np.ndarray, items: np.ndarray) -> np.ndarray:
    """A stable counting sort of `items` by `keys[item]`, several times as fast as argsort."""
    places = np.zeros(keys.max() + 2 if len(keys) else 1, np.int64)
    for item in items:
        places[keys[item] + 1] += 1
    places, ordered = np.cumsum(places), np.empty_like(items)
    for item in items:
        ordered[places[keys[item]]] = item
        places[keys[item]] += 1
    return ordered


@dataclass(frozen=True)
class Moments:
    # 2 by (words + 1) by 4: what `_sums` gives for members, and for threads.
    sums: np.ndarray

    def __add__(self, other: Moments) -> Moments:
        return Moments(self.sums + other.sums)

    def __sub__(self, other: Moments) -> Moments:
        return Moments(self.sums - other.sums)

    @property
    def count(self) -> np.ndarray:
        return self.sums[0, :-1, 0]

    @property
    def users(self) -> np.ndarray:
        return self.sums[0, :-1, 1]

    @property
    def tokens(self) -> float:
        return float(self.sums[0, -1, 0])

    @property
    def members(self) -> int:
        return int(self.sums[0, -1, 1])

    def scatter(self, rate: np.ndarray, thread_weight: float) -> np.ndarray:
        """2 by words: over members, and over threads."""
        words, lengths = self.sums[:, :-1], self.sums[:, -1:, 2]
        scatter = words[:, :, 2] - 2 * rate * words[:, :, 3] + rate**2 * lengths
        return scatter * [[1], [thread_weight]]


def moments(stream: Stream, sides: np.ndarray, count: int, words: int) -> list[Moments]:
    """For each of `count` sides. `sides` has each post's, or -1."""
    # Copies, so that the arrays are of one kind and the kernels are compiled once.
    users, threads, tokens = (
        np.array(stream.posts[name], np.int32) for name in ("user", "thread", "tokens")
    )
    side, chosen, starts = sides.astype(np.int32), np.flatnonzero(sides >= 0), stream.starts
    ends = np.cumsum(np.bincount(side[chosen], minlength=count))

    def by(clusters: np.ndarray) -> list[np.ndarray]:
        ordered = _in_order_of(side, _in_order_of(clusters, chosen))
        return [
            _sums(
                stream.words,
                starts[posts],
                starts[1:][posts],
                tokens[posts],
                clusters[posts],
                words,
            )[0]
            for posts in np.split(ordered, ends[:-1])
        ]

    with ThreadPoolExecutor(2) as pool:
        return [
            Moments(np.stack(pair)) for pair in zip(*pool.map(by, (users, threads)), strict=True)
        ]


def breakdown(names: pl.Series, parts: list[Moments]) -> pl.DataFrame:
    """A row for each part of the corpus, whose `count` and `users` have an entry for each word."""
    return pl.DataFrame(
        {
            "name": names,
            "tokens": [part.tokens for part in parts],
            "members": [part.members for part in parts],
            "count": np.array([part.count for part in parts], np.int32),
            "users": np.array([part.users for part in parts], np.int32),
        }
    )
