"""Likeness to known terms."""

from pathlib import Path

import numpy as np
import polars as pl

from listn.model.embeddings import unit_length
from listn.store import read_parquet

SEED_BLOCK = 512


def seed_rows(words: pl.Series, known: Path) -> np.ndarray:
    return np.flatnonzero(words.is_in(read_parquet(known)["word"].implode()).to_numpy())


def nearest_seed(vectors: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Each word's greatest cosine with a seed other than itself."""
    unit, best = unit_length(vectors), np.full(len(vectors), -1.0)
    for start in range(0, len(seeds), SEED_BLOCK):
        block = seeds[start : start + SEED_BLOCK]
        likeness = unit[block] @ unit.T
        likeness[np.arange(len(block)), block] = -1
        best = np.maximum(best, likeness.max(axis=0))
    return best
