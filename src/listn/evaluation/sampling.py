"""Choosing the words to annotate."""

import numpy as np
import polars as pl

from listn.evaluation.tables import BASELINES, against_known
from listn.labels.annotations import with_known_terms
from listn.messages import notice
from listn.scoring.table import RECOMMENDED
from listn.setting_types import Annotation
from listn.values import Scores

# With no known terms there is no telling which methods are best.
STAND_INS = ("baseline/npmi", "listn-c/cluster-5")


def _best_methods(scores: Scores, known: pl.DataFrame) -> list[str]:
    if scores.mean["word"].is_in(known["word"].implode()).any():
        data = against_known(scores, known)
        return [name for name in (data.best(*BASELINES), data.best("listn-")) if name]
    return [name for name in STAND_INS if name in scores.mean]


def draw_sample(
    scores: Scores, known: pl.DataFrame, standard: pl.DataFrame, settings: Annotation
) -> pl.DataFrame:
    """The top of each method, less the known terms. Every method in the pool is judged on its own
    best words, which keeps Table 2 fair. The paper's sample is that of its section 6."""
    is_papers, words = settings.sample == "paper", scores.mean["word"]
    methods = [RECOMMENDED] * (not is_papers) + _best_methods(scores, known)
    rows = np.flatnonzero(~(standard["standard"].to_numpy() & is_papers))
    tops = [
        rows[np.argsort(-scores.mean[method].to_numpy()[rows], kind="stable")[: settings.top]]
        for method in methods
    ]
    pooled = words.gather(np.unique(np.concatenate(tops))).to_frame()
    chosen = pooled.join(known, on="word", how="anti", maintain_order="left")
    notice(f"The annotation sample has {chosen.height:,} words, from {', '.join(methods)}.")
    return chosen


def label_from_truth(
    sample: pl.DataFrame, truth: pl.DataFrame, known: pl.DataFrame
) -> pl.DataFrame:
    """Label the simulated community's sample by what was planted."""
    planted = truth.filter(kind="term")["word"]
    return with_known_terms(sample.with_columns(label=pl.col.word.is_in(planted.implode())), known)
