"""The tools that a user would pick for a ranked list. They need Python 3.13 or earlier."""

import contextlib
import io
from pathlib import Path

import numpy as np
import pandas as pd


def _by_author_and_half(posts: Path) -> pd.DataFrame:
    """Both tools need two sides. A text for each author is far cheaper for them than each post."""
    table = pd.read_parquet(posts).dropna(subset="body")
    table["half"] = np.where(table["created_utc"] < table["created_utc"].median(), "early", "late")
    return table.groupby(["author", "half"])["body"].agg("\n".join).reset_index()


def scattertext_terms(posts: Path) -> list[str]:
    """Words by their scaled F-score against general English."""
    import scattertext

    texts, split = _by_author_and_half(posts), scattertext.whitespace_nlp
    words = scattertext.UnigramsFromSpacyDoc()
    corpus = scattertext.CorpusFromPandas(
        texts, "half", "body", nlp=split, feats_from_spacy_doc=words
    ).build()
    return list(corpus.get_scaled_f_scores_vs_background().index)


def fighting_words(posts: Path) -> list[str]:
    """Words by their z between the earlier and the later posts."""
    from convokit import Corpus, FightingWords, Speaker, Utterance

    rows = enumerate(_by_author_and_half(posts).itertuples(index=False))
    corpus = Corpus(
        utterances=[
            Utterance(id=str(n), speaker=Speaker(id=author), text=text, meta={"half": half})
            for n, (author, half, text) in rows
        ]
    )
    model = FightingWords(ngram_range=(1, 1))
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit(
            corpus, lambda one: one.meta["half"] == "early", lambda one: one.meta["half"] == "late"
        )
    return list(model.get_ngram_zscores().index)
