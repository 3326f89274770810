"""How common a word or a phrase is in ordinary language."""

import numpy as np
import polars as pl

from listn.text.tokeniser import EMOJI
from listn.values import Background, places_in

# Words at least this frequent in the background are standard, unless the user lists them.
STANDARD_RATE = 1e-7
SEVERAL_EMOJI = 10


def _listed_counts(background: Background, words: pl.Series) -> np.ndarray:
    """Zero for a word that is not listed."""
    shares = np.ones(len(words))
    numbered = words.str.contains(r"\d\d").arg_true()
    # wordfreq files every number of two or more digits under zeros: x86 is x00.
    if background.facts.get("is_wordfreq") and len(numbered):
        from wordfreq.numbers import digit_freq, smash_numbers

        spelled = words.gather(numbered)
        shares[numbered] = [digit_freq(word) for word in spelled]
        words = words.clone().scatter(numbered, [smash_numbers(word) for word in spelled])
    places = places_in(words, background.table["word"])
    return np.where(places < 0, 0, background.table["count"].to_numpy()[places] * shares)


def listed_rates(background: Background, words: pl.Series) -> np.ndarray:
    return _listed_counts(background, words) / background.tokens


def unlisted_rate(background: Background, pseudo_count: float) -> float:
    return float(background.facts.get("unlisted", 0) + pseudo_count) / background.tokens


def word_rates(background: Background, words: pl.Series, pseudo_count: float) -> np.ndarray:
    rates = (_listed_counts(background, words) + pseudo_count) / background.tokens
    return np.maximum(rates, unlisted_rate(background, pseudo_count))


def _with_emoji_in_proportion(parts: pl.DataFrame, tokens: float) -> pl.DataFrame:
    """Chat has far more emoji than any background, and newer ones. So where there are many, each
    is judged against the others: a rate is raised until the middle one is not over-used."""
    is_emoji = pl.col.word.str.contains(f"^{EMOJI}")
    emoji = parts.filter(is_emoji).unique("word")
    if emoji.height < SEVERAL_EMOJI:
        return parts
    rate = pl.max_horizontal("rate", pl.lit(emoji["rate"].median()))
    overuse = emoji.select((pl.col("count") / tokens / rate).median()).item()
    return parts.with_columns(rate=pl.when(is_emoji).then(rate * max(overuse, 1)).otherwise("rate"))


def term_rates(
    terms: pl.DataFrame, words: pl.DataFrame, background: Background, pseudo_count: float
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
    parts = parts.with_columns(rate=word_rates(background, parts["word"], pseudo_count))
    parts = _with_emoji_in_proportion(parts, float(words["count"].sum()))
    scaled = (pl.col.rate / pl.col("count")).log().mean().exp() * pl.col.total.first()
    phrase_rate = pl.min_horizontal(scaled, pl.col.rate.min())
    rate = pl.when(pl.len() == 1).then(pl.col.rate.first()).otherwise(phrase_rate)
    return parts.group_by("term", maintain_order=True).agg(rate=rate)["rate"].to_numpy()
