"""The built-in word2vec beside gensim's, on all the given corpora as one text.

Each glossary term is scored by its nearest other term, as `baseline/word2vec-bootstrap` is.
"""

import time

import numpy as np
import polars as pl

from corpora import parse_corpora
from harness import print_table
from listn.evaluation.metrics import measure
from listn.scoring.bootstrap import nearest_seed
from listn.scoring.word2vec import train_word2vec
from listn.settings import Word2vec
from listn.store import slots
from listn.study import Study


def main() -> None:
    corpora = parse_corpora(__doc__)
    tables = (
        pl.read_parquet(one.source / "posts.parquet").with_columns(
            pl.col("author", "id").cast(pl.String) + one.name
        )
        for one in corpora
    )
    settings = {"corpus": {"step": "quarter"}, "filters": {"min_steps": 1, "min_users": 11}}
    study = Study.of(pl.concat(tables, how="vertical_relaxed"), settings, progress=False)
    vocabulary, streams = study.get(slots.VOCABULARY), list(study.each_step(slots.STREAM).values())
    words = vocabulary.words["word"]
    listed = {one.name: words.is_in(one.glossary()).to_numpy() for one in corpora if one.glossary()}
    rows = []
    for trainer in ("builtin", "gensim"):
        began = time.perf_counter()
        vectors = train_word2vec(
            streams, vocabulary, Word2vec.model_validate({"trainer": trainer})
        )["vector"].to_numpy()
        took = f"{time.perf_counter() - began:.0f} s"
        aps = [
            float(measure(nearest_seed(vectors, np.flatnonzero(one)), one)[0])
            for one in listed.values()
        ]
        rows.append([trainer, took, *aps, float(np.mean(aps))])
    print_table([f"{vocabulary.words['count'].sum():,} tokens", "Time", *listed, "Mean AP"], rows)


if __name__ == "__main__":
    main()
