"""Finding the posts that are in another language, whose ordinary words would all look like slang.

Each post is weighed by naive Bayes over each language's common words:

    evidence[post, L] = Σ over its distinct words w of log((rate_L(w) + floor) / (own(w) + floor))

A loan word in a sentence of the corpus's own language is outweighed by the words around it.
"""

from functools import cache

import numpy as np
import polars as pl
from scipy import sparse

from listn.corpus.rates import listed_rates
from listn.setting_types import Settings
from listn.text.counting import count_by_group, run_sums
from listn.text.frequencies import frequency_list
from listn.values import Background, Tokens

# Rarer words tell no language from another: they are names, slang and slips as often as not.
FLOOR = 2e-5
# A post is in a language beyond doubt with this much evidence. The others are judged by how
# common that language is among their author's posts, and in the step.
CERTAIN = 14.0
AUTHOR_PRIOR_POSTS = 3
RAREST_LANGUAGE = 1e-6
# Scripts without spaces have no word list to match, so each of their letters is evidence.
UNSPACED = "a script without spaces"
_UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_PER_LETTER = 2.0

TELLING_WORDS, LEAST_MIXED_IN = 40, 0.005

RIVALS = {"word": pl.String, "language": pl.String, "rate": pl.Float64}
OWN = ""


@cache
def _common_words() -> pl.DataFrame:
    import wordfreq

    lists = [
        frequency_list(name, "small", FLOOR).select("word", language=pl.lit(name), rate="rate")
        for name in sorted(wordfreq.available_languages("small"))
    ]
    # Lone letters are as often initials, variables or a word s p e l l e d out.
    return pl.concat(lists, rechunk=True).filter(pl.col.word.str.contains(r"^\p{L}."))


def language_rates(background: Background, settings: Settings) -> pl.DataFrame:
    """The common words of every language that wordfreq has, and under OWN the corpus's.

    The user's background may be small, or in another language than `language`. So both
    `language` and the one most like the background count as the corpus's own.
    """
    language = settings.language
    if settings.text.other_languages == "keep" or language == "und":
        return pl.DataFrame(schema=RIVALS)

    table = _common_words()
    in_background = pl.Series(listed_rates(background, table["word"]))
    shared = table.with_columns(pl.min_horizontal("rate", in_background))
    likeness = shared.group_by("language").agg(pl.col.rate.sum()).sort("rate", "language")
    own = [language, *likeness.tail(1).filter(pl.col.rate > 0.2)["language"]]
    rate = pl.col("count") / background.tokens
    listed = background.table.select("word", language=pl.lit(OWN), rate=rate)
    return (
        pl.concat([table, listed.filter(pl.col.rate >= FLOOR / 10)])
        .with_columns(pl.col.language.replace(dict.fromkeys(own, OWN)))
        .group_by("word", "language")
        .agg(pl.col.rate.max())
        .sort("language", "word")
    )


def _word_evidence(words: pl.Series, rates: pl.DataFrame) -> tuple[list[str], np.ndarray]:
    """The other languages, and words by those languages of log likelihood ratios."""
    rates = rates.join(words.to_frame("word").with_row_index("row"), on="word")
    names = sorted({OWN, *rates["language"].unique()})
    logs = np.zeros((len(words), len(names) + 1), np.float32)
    columns = rates["language"].cast(pl.Enum(names)).to_physical().to_numpy()
    logs[rates["row"].to_numpy(), columns] = np.log1p(rates["rate"].to_numpy() / FLOOR)
    logs[:, -1] = _PER_LETTER * words.str.count_matches(_UNSPACED_LETTER).to_numpy()
    return [*names[1:], UNSPACED], logs[:, 1:] - logs[:, :1]


def other_languages(tokens: Tokens, authors: np.ndarray, rates: pl.DataFrame) -> pl.Series:
    """Each text's language where that is not the corpus's own, and otherwise null."""
    names, by_word = _word_evidence(tokens.words, rates)
    # One pass with the best rival of each word clears nearly every text.
    is_suspect = run_sums(by_word.max(axis=1).take(tokens.ids), tokens.lengths) > 0
    suspects, texts = np.flatnonzero(is_suspect), tokens.of_texts(is_suspect)
    rows = np.arange(len(suspects))
    used = count_by_group(texts.ids, texts.lengths, len(tokens.words), rows, len(rows))
    evidence = (used > 0).astype(np.float32) @ by_word
    best, strength = evidence.argmax(axis=1), evidence.max(axis=1)

    certain = strength >= CERTAIN
    in_step = np.bincount(best[certain], minlength=len(names)) / len(authors) + RAREST_LANGUAGE
    cells = (authors[suspects][certain], best[certain])
    by_author = sparse.coo_array((np.ones(certain.sum()), cells), (authors.max() + 1, len(names)))
    writer = authors[suspects]
    prior = by_author.tocsr()[writer].toarray() + AUTHOR_PRIOR_POSTS * in_step
    prior /= np.bincount(authors)[writer, None] + AUTHOR_PRIOR_POSTS
    own_prior = np.maximum(1 - prior.sum(axis=1, keepdims=True), RAREST_LANGUAGE)
    odds = np.where(evidence > 0, evidence + np.log(prior / own_prior), -np.inf)
    foreign = odds.max(axis=1) > 0
    found = pl.Series(names).gather(odds.argmax(axis=1)[foreign])
    return found.clear(len(authors)).scatter(suspects[foreign], found)


def mixed_in(words: pl.DataFrame, terms: pl.Series, rates: pl.DataFrame) -> np.ndarray:
    """The rate of each of `terms` that other languages explain, where kept posts switch to them.

    A language's share of the corpus (`words`: word, count) shows in its commonest words of its own.
    """
    own = rates.filter(language=OWN).select("word", own="rate")
    here = words.select("word", here=pl.col("count") / pl.col("count").sum())
    shares = (
        rates.join(own, on="word", how="left")
        .filter(pl.col.rate > 30 * pl.col.own.fill_null(0))
        .sort("rate", "word", descending=True)
        .group_by("language")
        .head(TELLING_WORDS)
        .join(here, on="word", how="left")
        .group_by("language")
        .agg(share=(pl.col.here.fill_null(0) / pl.col.rate).median())
    )
    extra = np.zeros(len(terms))
    for language, share in shares.filter(pl.col.share >= LEAST_MIXED_IN).iter_rows():
        listed = frequency_list(language)
        rate = terms.replace_strict(listed["word"], listed["rate"], default=0.0)
        extra = np.maximum(extra, share * rate.to_numpy())
    return extra
