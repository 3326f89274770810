"""The paper's "bootstrap" scores: likeness to known terms, which it calls seeds."""

import numpy as np
import polars as pl

from listn.scoring.table import score_table
from listn.values import unit_length

SEED_BLOCK = 512


def seed_rows(words: pl.Series, known: pl.DataFrame) -> np.ndarray:
    return np.flatnonzero(words.is_in(known["word"].implode()).to_numpy())


def nearest_seed(vectors: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Each word's greatest cosine with a seed other than itself."""
    unit, best = unit_length(vectors), np.full(len(vectors), -1.0)
    for start in range(0, len(seeds), SEED_BLOCK):
        block = seeds[start : start + SEED_BLOCK]
        likeness = unit[block] @ unit.T
        likeness[np.arange(len(block)), block] = -1
        best = np.maximum(best, likeness.max(axis=0))
    return best


def score_word2vec(trained: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    seeds = seed_rows(trained["word"], known)
    likeness = nearest_seed(trained["vector"].to_numpy(), seeds)
    scores = {"baseline/word2vec-bootstrap": likeness} if len(seeds) else {}
    return score_table(trained["word"], scores)
