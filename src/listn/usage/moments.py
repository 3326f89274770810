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
from listn.simd import prefetch
from listn.values import Stream

# A post's words are fetched this many posts before their turn.
AHEAD = 6


@compiled
def _sums(words: np.ndarray, posts: np.ndarray, size: int) -> np.ndarray:
    """(size + 1) by 4: for each word Σx, Σ[x > 0], Σx² and Σxn. The last row has n in place of x.

    `posts` is from `_by_cluster`.
    """
    firsts, ends, tokens, clusters = posts[:, 0], posts[:, 1], posts[:, 2], posts[:, 3]
    sums = np.zeros((size + 1, 4))
    # The open cluster's counts, and the words that it has used. Unsigned places need no check.
    own, used = np.zeros(size, np.int32), np.empty(size + 1, np.uint32)
    distinct, length, last = np.uint64(0), 0, len(firsts) - 1
    for post in range(last + 1):
        soon = min(post + AHEAD, last)
        for half in range(3):
            place = firsts[soon] + half * (ends[soon] - firsts[soon]) // 2
            prefetch(words, place, 1)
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
    return sums


@compiled
def _by_cluster(
    clusters: np.ndarray, sides: np.ndarray, starts: np.ndarray, tokens: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The posts that have a side, by side and then by cluster; and where each side's end.

    Each is a row: where its words begin and end, its tokens, and its cluster. Two counting sorts
    are several times as fast as argsort.
    """
    next_of_cluster = np.zeros(clusters.max() + 2 if len(clusters) else 1, np.int64)
    next_of_side = np.zeros(count + 1, np.int64)
    for post in range(len(sides)):
        if sides[post] >= 0:
            next_of_cluster[clusters[post] + 1] += 1
            next_of_side[sides[post] + 1] += 1
    next_of_cluster, next_of_side = np.cumsum(next_of_cluster), np.cumsum(next_of_side)
    order, places = np.empty(next_of_side[-1], np.int32), np.empty(len(sides), np.int32)
    for post in range(len(sides)):
        if sides[post] >= 0:
            order[next_of_cluster[clusters[post]]] = post
            next_of_cluster[clusters[post]] += 1
    for post in order:
        places[post] = next_of_side[sides[post]]
        next_of_side[sides[post]] += 1
    rows = np.empty((len(order), 4), starts.dtype)
    for post in range(len(sides)):
        if sides[post] >= 0:
            row = rows[places[post]]
            row[0], row[1] = starts[post], starts[post + 1]
            row[2], row[3] = tokens[post], clusters[post]
    return rows, next_of_side[:-1]


@dataclass(frozen=True)
class Moments:
    # 2 by (words + 1) by 4: what `_sums` gives for members, and for threads unless they were
    # left out.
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


def moments(
    stream: Stream, sides: np.ndarray, count: int, words: int, with_threads: bool = True
) -> list[Moments]:
    """For each of `count` sides. `sides` has each post's, or -1. Only `scatter` needs threads."""
    # Copies, so that the arrays are of one kind and the kernels are compiled once.
    side, tokens = sides.astype(np.int32), np.array(stream.posts["tokens"], np.int32)
    starts = stream.starts.astype(np.int32 if len(stream.words) < 2**30 else np.int64)

    def by(column: str) -> list[np.ndarray]:
        clusters = np.array(stream.posts[column], np.int32)
        posts, ends = _by_cluster(clusters, side, starts, tokens, count)
        return [_sums(stream.words, part, words) for part in np.split(posts, ends[:-1])]

    with ThreadPoolExecutor(2) as pool:
        sums = pool.map(by, ("user", "thread") if with_threads else ("user",))
        return [Moments(np.stack(parts)) for parts in zip(*sums, strict=True)]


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
