"""The cells of a content matrix: how much more than the background a user says a word."""

import numpy as np
import polars as pl

from listn.values import Vocabulary, conform

CONTENT = {"row": pl.Int32, "column": pl.Int32, "value": pl.Float32, "count": pl.Int32}


def ppmi(counts: np.ndarray, totals: np.ndarray | float, background: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(counts / totals / background, 1))


def content_cells(
    user: np.ndarray,
    word: np.ndarray,
    count: np.ndarray,
    totals: np.ndarray,
    vocabulary: Vocabulary,
) -> pl.DataFrame:
    """`totals` are each cell's user's tokens: all their words, as the background counts all."""
    value = ppmi(count, totals, vocabulary.words["background"].to_numpy()[word])
    return conform({"row": user, "column": word, "value": value, "count": count}, CONTENT)
