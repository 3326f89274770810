"""A correction to the score, learned from known terms and annotations.

Words are split into folds, and each fold is corrected by a model of the other folds' labels. So no
word is ever scored by a model that saw its label.
"""

import zlib

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit

from listn.scoring.bootstrap import nearest_seed
from listn.scoring.signals import SIGNALS

FOLDS = 10
# With fewer terms than this there is nothing to learn, and the score stays as it is.
FEWEST_SEEDS = 10
# The correction is pulled toward nothing with this force, and then applied by this share.
RIDGE = 30.0
SHARE = 0.5
# A word with no label may still be in-group, so it counts less than one labelled "no".
LABELLED_NO = 3.0
AFFIX_LENGTHS = (3, 4, 5)


def _affixes(words: list[str]) -> sparse.csr_array:
    """Words by the runs of letters with which words begin or end."""
    number: dict[str, int] = {}
    cells = {
        (row, number.setdefault(affix, len(number)))
        for row, word in enumerate(words)
        for size in AFFIX_LENGTHS
        for affix in (f"<{word}>"[: size + 1], f"<{word}>"[-size - 1 :])
    }
    rows, columns = np.array(sorted(cells)).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)))


def _affix_surprise(
    affixes: sparse.csr_array, seeds: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """How many more seeds than expected share a word's most telling affix, itself aside."""
    cells = affixes.tocoo()
    found, due = ((affixes.T @ part)[cells.col] - part[cells.row] for part in (seeds, expected))
    best = np.zeros(affixes.shape[0])
    np.maximum.at(best, cells.row, np.log((found + 0.5) / (np.maximum(due, 0) + 0.5)))
    return best


def _logistic(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, ridge: np.ndarray
) -> np.ndarray:
    """Newton's method, with a penalty of its own for each coefficient."""

    def loss(beta: np.ndarray) -> float:
        logits = features @ beta
        return float(weights @ (np.logaddexp(0, logits) - labels * logits) + ridge @ beta**2 / 2)

    beta = np.zeros(features.shape[1])
    for _ in range(50):
        p = expit(features @ beta)
        gradient = features.T @ (weights * (p - labels)) + ridge * beta
        step = np.linalg.solve(
            (features.T * (weights * p * (1 - p))) @ features + np.diag(ridge), gradient
        )
        before = loss(beta)
        while loss(beta - step) > before + 1e-9:
            step /= 2
        beta -= step
        if np.abs(step).max() < 1e-5:
            break
    return beta


def learn_from_labels(
    signals: pl.DataFrame, base: np.ndarray, positive: np.ndarray, negative: np.ndarray
) -> np.ndarray:
    correction = np.zeros(len(base))
    if not positive.any():
        return correction
    words, vectors = signals["word"].to_list(), signals["vector"].to_numpy()
    fold_of = np.array([zlib.crc32(word.encode()) % FOLDS for word in words])
    affixes, line = _affixes(words), np.column_stack([np.ones(len(base)), base])
    for fold in range(FOLDS):
        train = fold_of != fold
        seeds, weights = positive & train, train * np.where(negative, LABELLED_NO, 1)
        if seeds.sum() < FEWEST_SEEDS:
            continue
        plain = _logistic(line, seeds, weights, np.full(2, 1e-3))
        expected = expit(line @ plain) * train
        learned = [
            nearest_seed(vectors, np.flatnonzero(seeds)),
            _affix_surprise(affixes, seeds.astype(float), expected),
        ]
        extra = np.column_stack(
            [signals.select(*SIGNALS).to_numpy(), np.log(signals["ratio"]), *learned]
        )
        extra = (extra - extra.mean(axis=0)) / np.maximum(extra.std(axis=0), 1e-9)
        ridge = np.concatenate([np.full(2, 1e-3), np.full(extra.shape[1], RIDGE)])
        features = np.column_stack([line, extra])
        gain = features @ _logistic(features, seeds, weights, ridge) - line @ plain
        correction[~train] = SHARE * gain[~train] / max(plain[1], 1)
    return correction
