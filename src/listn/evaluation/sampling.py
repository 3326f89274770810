"""Choosing the words to annotate, as in section 6 of the paper."""

import numpy as np
import polars as pl

from listn.evaluation.tables import BASELINES, Labelled
from listn.labels.annotations import with_known_terms
from listn.messages import notice


def draw_sample(data: Labelled, standard: pl.DataFrame, top: int) -> pl.DataFrame:
    """`data` is the whole vocabulary, labelled by the known terms."""
    novel = np.flatnonzero(~standard["standard"].to_numpy())
    methods = [name for name in (data.best(*BASELINES), data.best("listn-")) if name]
    chosen = {
        row
        for method in methods
        for row in novel[
            np.argsort(-np.mean(data.runs[method], axis=0)[novel], kind="stable")[:top]
        ]
        if not data.labels[row]
    }
    notice(f"The annotation sample has {len(chosen):,} words, from {' and '.join(methods)}.")
    return data.words.gather(sorted(chosen)).to_frame()


def label_from_truth(
    sample: pl.DataFrame, truth: pl.DataFrame, known: pl.DataFrame
) -> pl.DataFrame:
    """Label the simulated community's sample by what was planted."""
    planted = truth.filter(kind="term")["word"]
    return with_known_terms(sample.with_columns(label=pl.col.word.is_in(planted.implode())), known)
