"""`recommended/default`: a weighted sum of signals, corrected by what seeds and labels teach."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from listn.lexicon.learning import learn_from_labels
from listn.lexicon.signals import SIGNALS
from listn.messages import notice
from listn.scoring.table import RECOMMENDED, score_table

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
SHOWN_TERMS = 15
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


def rank_words(
    signals: pl.DataFrame, known: pl.DataFrame, annotated: pl.DataFrame | None
) -> pl.DataFrame:
    """`annotated` has `word` and `label`, and includes the known terms."""
    labels = known.with_columns(label=True) if annotated is None else annotated
    positive, negative = (
        signals["word"].is_in(labels.filter(label=value)["word"].implode()).to_numpy()
        for value in (True, False)
    )
    table = score_table(signals["word"], {RECOMMENDED: recommend(signals, positive, negative)})
    best = table.sort(RECOMMENDED, "word", descending=[True, False])["word"].head(SHOWN_TERMS)
    notice(f"Top terms: {', '.join(best)}.")
    return table
