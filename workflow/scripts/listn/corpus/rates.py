"""How common a word or a phrase is in ordinary language."""

import re

import numpy as np
import polars as pl

from listn.corpus.steps import places_in

# Words at least this frequent in the background are standard, unless the user lists them.
STANDARD_RATE = 1e-7


def word_rates(words: pl.Series, background: pl.DataFrame, pseudo_count: float) -> np.ndarray:
    places = places_in(words, background["word"]).copy()
    # wordfreq files every number of two or more digits under zeros: x86 is x00.
    numbered = np.flatnonzero((places < 0) & words.str.contains(r"\d\d").to_numpy())
    shapes = [re.sub(r"\d{2,}", lambda run: "0" * len(run[0]), word) for word in words[numbered]]
    places[numbered] = places_in(pl.Series(shapes, dtype=pl.String), background["word"])
    counts = background["count"].to_numpy()
    return (np.where(places < 0, 0, counts[places]) + pseudo_count) / counts.sum()


def term_rates(
    terms: pl.DataFrame, words: pl.DataFrame, background: pl.DataFrame, pseudo_count: float
) -> np.ndarray:
    """Rates of `terms`, which may be phrases; `words` has the corpus count of their parts.

    A background lists no phrases, and multiplying the rates of their words would make every
    common collocation look rare. So a phrase is taken to be as over-used as its words are in the
    geometric mean, and to be no more common than its rarest word.
    """
    parts = (
        terms.select(total="count", word=pl.col.word.str.split(" "))
        .with_row_index("term")
        .explode("word", empty_as_null=False)
        .join(words.select("word", "count"), on="word", how="left", maintain_order="left")
    )
    parts = parts.with_columns(rate=word_rates(parts["word"], background, pseudo_count))
    scaled = (pl.col.rate / pl.col("count")).log().mean().exp() * pl.col.total.first()
    phrase_rate = pl.min_horizontal(scaled, pl.col.rate.min())
    rate = pl.when(pl.len() == 1).then(pl.col.rate.first()).otherwise(phrase_rate)
    return parts.group_by("term", maintain_order=True).agg(rate=rate)["rate"].to_numpy()
