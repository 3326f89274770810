"""A correction to the score, learned from known terms and annotations.

Words are split into folds, and each fold is corrected by a model of the other folds' labels. So no
word is ever scored by a model that saw its label.

Glossaries favour common words, and the terms still to be found are rarer. So the signals and the
frequency of a word only explain which terms are known; the correction comes from likeness to them.
"""

import zlib
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from listn.values import unit_length

FOLDS = 10
# With fewer terms than this there is nothing to learn, and the score stays as it is.
FEWEST_SEEDS = 10
RIDGE, LEAST_TRUST = 10.0, 0.02
# Score per unit of log odds.
SCALE = 1.2
# A word with no label may still be in-group, so it counts less than one labelled "no".
LABELLED_NO = 3.0
AFFIX_LENGTHS = (3, 4, 5)
SHORTEST_STEM = 4
NEAREST = 5
_BLOCK = 2048
# Beside the score, what makes a glossary list a word.
_LISTING_SIGNALS = ("overuse", "users", "returning", "length", "derived", "capital_first")


def _links(cells: set[tuple[int, int]], shape: tuple[int, int]) -> sparse.csr_array:
    rows, columns = np.array(sorted(cells), int).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _affixes(words: list[str]) -> sparse.csr_array:
    """Words by the runs of letters with which words begin or end."""
    number: dict[str, int] = {}
    cells = {
        (row, number.setdefault(affix, len(number)))
        for row, word in enumerate(words)
        for size in AFFIX_LENGTHS
        for affix in (f"<{word}>"[: size + 1], f"<{word}>"[-size - 1 :])
    }
    return _links(cells, (len(words), len(number)))


def _stems(words: list[str]) -> sparse.csr_array:
    """Words by the shorter words with which they begin or end."""
    number = {word: row for row, word in enumerate(words)}
    cells = {
        (row, number[stem])
        for row, word in enumerate(words)
        for size in range(SHORTEST_STEM, len(word))
        for stem in (word[:size], word[-size:])
        if stem in number
    }
    return _links(cells, (len(words), len(words)))


def _affix_surprise(
    affixes: sparse.csr_array, seeds: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """How many more seeds than expected share a word's most telling affix, itself aside."""
    cells = affixes.tocoo()
    found, due = ((affixes.T @ part)[cells.col] - part[cells.row] for part in (seeds, expected))
    best = np.zeros(affixes.shape[0])
    np.maximum.at(best, cells.row, np.log((found + 0.5) / (np.maximum(due, 0) + 0.5)))
    return best


def _nearest_seeds(vectors: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The mean cosine with the nearest few seeds other than the word itself."""
    means, nearest = [], min(NEAREST, len(seeds) - 1)
    for start in range(0, len(vectors), _BLOCK):
        likeness = vectors[start : start + _BLOCK] @ vectors[seeds].T
        own = np.flatnonzero((seeds >= start) & (seeds < start + _BLOCK))
        likeness[seeds[own] - start, own] = -1
        means.append(np.partition(likeness, -nearest, axis=1)[:, -nearest:].mean(axis=1))
    return np.concatenate(means)


def standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9)


def folds_of(words: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode()) % FOLDS for word in words])


def _logistic(features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(alpha=RIDGE, solver="newton-cholesky", tol=1e-9)
    return model.fit(features, labels, sample_weight=weights)


def learn_from_labels(
    signals: pl.DataFrame, positive: np.ndarray, negative: np.ndarray
) -> np.ndarray:
    correction = np.zeros(signals.height)
    if positive.sum() < FEWEST_SEEDS:
        return correction
    words = signals["word"].to_list()
    vectors = unit_length(np.hstack([signals[name].to_numpy() for name in ("vector", "topic")]))
    fold_of = folds_of(words)
    affixes, stems = _affixes(words), _stems(words)
    described = signals.select("score", *_LISTING_SIGNALS, pl.col.word.str.contains(" "))
    plain = standardised(described.fill_nan(0).to_numpy())
    for fold in range(FOLDS):
        train = fold_of != fold
        seeds, weights = (positive & train) * 1.0, train * np.where(negative, LABELLED_NO, 1)
        if not 2 <= seeds.sum() < train.sum():
            continue
        expected = _logistic(plain, seeds, weights).predict_proba(plain)[:, 1] * train
        surprise = (weights * (seeds - expected)).astype(vectors.dtype)
        likeness = [
            # Toward the unexpected seeds in the embedding, the word's own part taken out.
            vectors @ (surprise @ vectors) - surprise,
            _nearest_seeds(vectors, np.flatnonzero(seeds)),
            _affix_surprise(affixes, seeds, expected),
            stems @ seeds > 0,
        ]
        extra = standardised(np.column_stack(likeness))
        beta = _logistic(np.hstack([plain, extra]), seeds, weights).coef_[0]
        # A likeness counts as far as it predicts seeds, and never against a word. It always counts
        # a little, or with few seeds some folds would get no correction at all.
        trusted = np.maximum(beta, LEAST_TRUST)[plain.shape[1] :]
        correction[~train] = SCALE * extra[~train] @ trusted
    return correction
