"""`recommended/default`: the learned score, corrected by what seeds and labels teach."""

import numpy as np
import polars as pl

from listn.lexicon.learning import learn_from_labels
from listn.messages import notice
from listn.scoring.table import RECOMMENDED, score_table

SHOWN_TERMS = 15


def tell_top_terms(ranked: pl.Series) -> None:
    notice(f"Top terms: {', '.join(ranked.head(SHOWN_TERMS))}.")


def recommend(signals: pl.DataFrame, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    return signals["score"].to_numpy() + learn_from_labels(signals, positive, negative)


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
    tell_top_terms(table.sort(RECOMMENDED, "word", descending=[True, False])["word"])
    return table
