"""Whether one side uses a word more than another, beyond what a few people or threads explain."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from listn.usage.moments import Moments

# Of the words that are called different, this share may be so by chance.
FALSE_DISCOVERY_RATE = 0.05
Z_95 = 1.96


@dataclass(frozen=True)
class Contrast:
    """For each word; positive toward the first side."""

    z: np.ndarray
    # log2 of the ratio of the rates, and half the width of its 95% interval.
    log_ratio: np.ndarray
    margin: np.ndarray

    @property
    def low(self) -> np.ndarray:
        return self.log_ratio - self.margin

    @property
    def high(self) -> np.ndarray:
        return self.log_ratio + self.margin


def contrast(
    strata: Iterable[tuple[Moments, Moments]], words: int, thread_weight: float = 1
) -> Contrast:
    """Sides a and b are compared within each stratum, and pooled as by Mantel and Haenszel:

        z = Σ (w_b x_a - w_a x_b) / √V        w is a side's share of its stratum's tokens

    V is the greatest of Σ (w_b² S_a + w_a² S_b), with S the scatter around the stratum's rate over
    members or over threads, and of what it would be if both sides were equally uneven. So k people
    or threads give a z of about √k at most, however much they write. `thread_weight` scales the
    threads' scatter.
    """
    first, second, pooled = np.zeros(words), np.zeros(words), np.zeros(words)
    own, counts, shares = np.zeros((2, words)), np.zeros(words), np.zeros(words)
    for a, b in strata:
        if not (a.tokens and b.tokens):
            continue
        tokens, both = a.tokens + b.tokens, a.count + b.count
        w_a, w_b = a.tokens / tokens, b.tokens / tokens
        s_a, s_b = (side.scatter(both / tokens, thread_weight) for side in (a, b))
        first += w_b * a.count
        second += w_a * b.count
        own += w_b**2 * s_a + w_a**2 * s_b
        pooled += w_a * w_b * np.maximum((s_a + s_b).max(axis=0), both)
        counts += both
        shares += w_a * w_b * both
    variance = np.maximum(np.maximum(own.max(axis=0), pooled), 1e-12)
    z = (first - second) / np.sqrt(variance)
    # One use, shared out as the tokens are, keeps the ratio finite and draws it toward one.
    prior = np.where(counts > 0, shares / np.maximum(counts, 1), 1)
    log_ratio = np.log2((first + prior) / (second + prior))
    # Test-based (Miettinen), so that the interval holds zero exactly when |z| is under 1.96. Near
    # a ratio of one that is 0/0, and the delta method takes over.
    delta = np.sqrt(variance) / np.maximum(shares, 1e-12) / math.log(2)
    error = np.where(np.abs(z) > 1e-3, np.abs(log_ratio) / np.maximum(np.abs(z), 1e-3), delta)
    return Contrast(z, log_ratio, Z_95 * error)


def each_against_rest(sides: list[Moments]) -> Iterator[Contrast]:
    everyone = reduce(Moments.__add__, sides)
    return (contrast([(side, everyone - side)], len(side.count)) for side in sides)


def discoveries(z: np.ndarray, looks: int = 1) -> np.ndarray:
    """Benjamini and Hochberg's, two-sided. Each z may be the best of several `looks`."""
    p = looks * np.array([math.erfc(value) for value in (np.abs(z) / math.sqrt(2)).tolist()])
    ordered = np.sort(p)
    passing = ordered[ordered <= FALSE_DISCOVERY_RATE * np.arange(1, len(p) + 1) / len(p)]
    return p <= passing.max(initial=-1)
