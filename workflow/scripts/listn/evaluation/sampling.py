"""Choosing the words to annotate, as in section 6 of the paper."""

from pathlib import Path

import numpy as np
import polars as pl

from listn.evaluation.tables import BASELINES, against_known
from listn.labels.annotations import with_known_terms
from listn.labels.values import LABELS
from listn.messages import notice
from listn.store import read_parquet, write_parquet

SAMPLE = {"word": pl.String}


def draw_sample(by_seed: Path, known: Path, standard: Path, sample: Path, top: int) -> None:
    data = against_known(by_seed, known)
    novel = np.flatnonzero(~read_parquet(standard)["standard"].to_numpy())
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
    write_parquet(data.words.gather(sorted(chosen)).to_frame(), sample, SAMPLE)


def label_from_truth(sample: Path, truth: Path, known: Path, labels: Path) -> None:
    """Label the simulated community's sample by what was planted."""
    planted = pl.read_csv(truth, infer_schema=False, glob=False).filter(kind="term")["word"]
    labelled = read_parquet(sample).with_columns(label=pl.col.word.is_in(planted.implode()))
    write_parquet(with_known_terms(labelled, read_parquet(known)), labels, LABELS)
