"""`recommended/default`: a weighted sum of signals, corrected by what seeds and labels teach."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from listn.scoring.learning import learn_from_labels
from listn.scoring.signals import SIGNALS
from listn.scoring.table import RECOMMENDED, write_scores
from listn.store import read_parquet

# Chosen by benchmarks/weights.py; docs/accuracy.md says how well they carry to another corpus.
WEIGHTS = {
    "overuse": 1.0,
    "returning": 0.15,
    "company": 0.9,
    "neighbours": 0.35,
    "root": 0.35,
    "brevity": 0.45,
    "own_words": 2.5,
    "shared": 1.75,
    "lower_case": 0.9,
    "spelling": 0.5,
}
PART_NAMES = (*SIGNALS.values(), "learned from known terms")


def contributions(signals: pl.DataFrame, weights: Mapping[str, float] = WEIGHTS) -> np.ndarray:
    """Words by signals: what each adds to the score, against the average word."""
    values = signals.select(*SIGNALS).to_numpy()
    return (values - values.mean(axis=0)) * [weights[name] for name in SIGNALS]


def score_parts(signals: pl.DataFrame, scores: np.ndarray) -> np.ndarray:
    """Words by PART_NAMES. Each row sums to the word's score."""
    plain = contributions(signals)
    return np.column_stack([plain, scores - plain.sum(axis=1)])


def recommend(signals: pl.DataFrame, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    return contributions(signals).sum(axis=1) + learn_from_labels(signals, positive, negative)


def score_recommended(signals: Path, known: Path, annotated: Path | None, scores: Path) -> None:
    table = read_parquet(signals)
    labels = read_parquet(annotated) if annotated else read_parquet(known).with_columns(label=True)
    positive, negative = (
        table["word"].is_in(labels.filter(label=value)["word"].implode()).to_numpy()
        for value in (True, False)
    )
    write_scores(table["word"], {RECOMMENDED: recommend(table, positive, negative)}, scores)
