"""Average precision and AUROC for many weightings of one ranking at once.

A bootstrap resample and a permutation are both weightings, so the scores are sorted only once.
"""

import math
from itertools import cycle, islice

import numpy as np
import polars as pl

METRICS = ("ap", "auroc")
# Weightings are taken in blocks of about this many cells.
BLOCK_CELLS = 2**19


class Ranking:
    def __init__(self, scores: np.ndarray, labels: np.ndarray) -> None:
        order = np.argsort(-scores, kind="stable")
        self.positives, self.negatives = order[labels[order]], order[~labels[order]]
        # For each positive: how many of each class score at least as much, and negatives more.
        own, other = -scores[self.positives], -scores[self.negatives]
        self.hits = np.searchsorted(own, own, side="right")
        self.misses = np.searchsorted(other, own, side="right")
        self.clear_misses = np.searchsorted(other, own, side="left")

    def measure(self, weights: np.ndarray) -> np.ndarray:
        """AP and AUROC for each column of `weights`; NaN where a class has no weight."""

        def running(rows: np.ndarray) -> np.ndarray:
            total = np.zeros((len(rows) + 1, weights.shape[1]))
            np.cumsum(rows, axis=0, out=total[1:])
            return total

        positive = weights[self.positives]
        found, wrong = running(positive), running(weights[self.negatives])
        hits, misses = found[self.hits], wrong[self.misses]
        precision = hits / np.maximum(hits + misses, 1)
        above = np.einsum("ij,ij->j", positive, misses + wrong[self.clear_misses]) / 2
        with np.errstate(invalid="ignore", divide="ignore"):
            ap = np.einsum("ij,ij->j", positive, precision) / found[-1]
            auroc = 1 - above / (found[-1] * wrong[-1])
        return np.stack([np.where(wrong[-1] > 0, ap, np.nan), auroc])


def measure(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return Ranking(scores, labels).measure(np.ones((len(scores), 1)))[:, 0]


def _blocks(total: int, rows: int) -> list[int]:
    size = max(BLOCK_CELLS // rows, 16)
    return [min(size, total - start) for start in range(0, total, size)]


def bootstrap_intervals(
    methods: list[list[np.ndarray]], labels: np.ndarray, resamples: int
) -> np.ndarray:
    """Methods by (low, high) by metrics: 95% intervals of the mean over seeds.

    Words are resampled within each class, so that every resample has both.
    """
    rng = np.random.default_rng(0)
    rankings = [[Ranking(scores, labels) for scores in runs] for runs in methods]
    blocks = []
    for size in _blocks(resamples, len(labels)):
        weights = np.zeros((len(labels), size))
        for rows in (np.flatnonzero(labels), np.flatnonzero(~labels)):
            weights[rows] = rng.multinomial(len(rows), np.full(len(rows), 1 / len(rows)), size).T
        means = [np.mean([run.measure(weights) for run in runs], axis=0) for runs in rankings]
        blocks.append(means)
    return np.percentile(np.concatenate(blocks, axis=2), [2.5, 97.5], axis=2).transpose(1, 0, 2)


def permutation_test(
    first: list[np.ndarray], second: list[np.ndarray], labels: np.ndarray, permutations: int
) -> np.ndarray:
    """For each metric, the p-value of the difference between two methods' means over their seeds.

    Two-sided and paired: each word's two ranks are swapped at random, under all seeds alike.
    Ranks, since the scores of two methods are on different scales.
    """
    size, rng = len(labels), np.random.default_rng(0)
    # Each run of a method takes part in the same number of pairs.
    pairs = islice(zip(cycle(first), cycle(second)), math.lcm(len(first), len(second)))
    rankings = [
        Ranking(np.concatenate([pl.Series(run).rank() for run in pair]), np.tile(labels, 2))
        for pair in pairs
    ]

    def difference(swapped: np.ndarray) -> np.ndarray:
        one = np.concatenate([~swapped, swapped]).astype(np.float32)
        other = 1 - one
        gaps = [ranking.measure(one) - ranking.measure(other) for ranking in rankings]
        return np.abs(np.mean(gaps, axis=0))

    observed = difference(np.zeros((size, 1), bool)) - 1e-12
    if exact := 2**size <= permutations:
        every = np.arange(2**size) >> np.arange(size)[:, None] & 1
        draws = iter([every.astype(bool)])
    else:
        draws = (rng.random((size, block)) < 0.5 for block in _blocks(permutations, 4 * size))
    extreme = np.sum([(difference(swapped) >= observed).sum(axis=1) for swapped in draws], axis=0)
    return extreme / 2**size if exact else (extreme + 1) / (permutations + 1)
