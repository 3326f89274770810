"""The evidence that the ranking weighs: a number for each word and each entry of `wording.py`."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from listn.lexicon.acronyms import find_expansions
from listn.lexicon.contexts import REACH, Uses, context_vectors, sample_uses
from listn.lexicon.families import find_heads
from listn.lexicon.model import assess, shipped_model
from listn.lexicon.neighbours import neighbour_means
from listn.lexicon.spelling import best_derivative, is_misspelling, rates_abroad, strangeness
from listn.lexicon.users import user_signals
from listn.lexicon.wording import BORROWED
from listn.text.tokeniser import EMOJI
from listn.values import (
    Background,
    Counts,
    Embeddings,
    Stream,
    Vocabulary,
    places_in,
    presence_by_step,
)

Columns = dict[str, np.ndarray]
FUNCTION_WORDS, ORDINARY_WORDS = 50, 8000
# The classes of the word before. In other languages these signals are missing, and the model has
# learned to do without them.
ENGLISH_BEFORE = {
    "after_a": "a an another every each any some no",
    "after_the": "the this that these those",
    "after_my": "my your our their his her its",
    "after_to": "to i we you they will can dont just not would should",
    "after_is": "is are was be so too very really get got being",
    "after_of": "of in on at for with from by like and or",
}


def _of_forms(words: pl.DataFrame) -> Columns:
    inside = words["inside"].to_numpy() + 1
    forms = ("capital_first", "capitals", "camel_case", "ticker", "code", "possessive")
    shares = {form: np.sqrt(words[form].to_numpy() / inside) for form in forms}
    return shares | {"opens_sentence": 1 - inside / (words["count"].to_numpy() + 1)}


def _of_contexts(
    uses: Uses, terms: pl.Series, is_function: np.ndarray, own: Columns, language: str
) -> Columns:
    def beside(values: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The mean over each word's uses. Beyond the post, the value is zero."""
        padded, columns = np.append(values, values.dtype.type(0)), np.atleast_2d(places.T)
        return np.mean([uses.mean(padded.take(column)) for column in columns], axis=0)

    def same_word(neighbour: np.ndarray) -> np.ndarray:
        """A function word or the post's edge gets a key of its own, so it never repeats."""
        own_keys = -np.arange(len(neighbour)) - 2
        keys = np.where(np.append(is_function, True)[neighbour], own_keys, neighbour)
        return np.log(uses.repeats(keys))

    phrasing = np.zeros(len(uses.word), np.uint64)
    for place, factor in enumerate((1, 7919, 104_729**2, 1_299_709**2), REACH - 2):
        phrasing += uses.around[:, place].astype(np.uint64) * np.uint64(factor)
    length = uses.mean(np.log1p(uses.posts["tokens"].to_numpy()))
    columns = {
        "same_before": same_word(uses.before),
        "same_after": same_word(uses.after),
        "pasted": np.log(uses.repeats(phrasing)),
        "one_thread": np.log(uses.repeats(uses.posts["thread"].to_numpy())),
        "function_before": beside(is_function, uses.before),
        "function_after": beside(is_function, uses.after),
        "opens_post": uses.mean(uses.before < 0),
        "ends_post": uses.mean(uses.after < 0),
        "long_posts": length - np.median(length),
        "overused_beside": beside(own["excess"], uses.around),
        "names_before": beside(own["capital_first"], uses.before),
        "names_after": beside(own["capital_first"], uses.after),
    }
    for name, listed in ENGLISH_BEFORE.items():
        share = np.sqrt(beside(terms.is_in(listed.split()).to_numpy(), uses.before))
        columns[name] = share if language == "en" else np.full(len(terms), np.nan)
    return columns


def _of_spelling(
    words: pl.DataFrame, ordinary: pl.Series, excess: np.ndarray, language: str
) -> Columns:
    terms = words["word"]
    count, rates = (words[name].to_numpy() for name in ("count", "background"))
    abroad = np.median(rates_abroad(terms, language), axis=1)
    is_emoji = terms.str.contains(f"^{EMOJI}").to_numpy()
    strange = strangeness(terms.to_list(), ordinary.to_list())
    return {
        # An emoji's length and letters say nothing.
        "length": np.where(is_emoji, np.nan, np.log(terms.str.len_chars().to_numpy())),
        "strange": np.where(is_emoji, np.nan, strange - np.median(strange)),
        "digits": terms.str.contains(r"\d").to_numpy(),
        "slip": is_misspelling(terms.to_list(), count, rates),
        "root": np.log1p(best_derivative(terms, excess)),
        "abroad": abroad,
        "as_common_abroad": np.clip(abroad - np.log10(rates), -3, 1),
    }


def _of_families(users: np.ndarray, heads: np.ndarray) -> Columns:
    return {
        "inflected": np.sqrt(1 - users / np.bincount(heads, users)[heads]),
        "derived": heads != np.arange(len(heads)),
    }


def _of_parts(
    terms: pl.Series, own: Columns, count: np.ndarray, tokens: float, topics: np.ndarray
) -> Columns:
    """Of a phrase's two ends. For a single word, both are the word itself."""
    # A quantity, as in "layer 2", is not in the vocabulary. The phrase stands in for it.
    first, last = (
        np.where(place < 0, np.arange(len(terms)), place)
        for place in (places_in(terms.str.split(" ").list.get(end), terms) for end in (0, -1))
    )
    share = np.log(count / tokens)
    columns = {
        "cohesion": (share - share[first] - share[last]) / np.maximum(-share, 1e-9),
        "three_words": terms.str.count_matches(" ").to_numpy() > 1,
    }
    for end, rows in (("first", first), ("last", last)):
        columns[f"share_of_{end}"] = share - share[rows]
        columns[f"like_{end}"] = (topics * topics[rows]).sum(axis=1)
        for name in ("overuse", "background", "capital_first", "function_before", "derived"):
            columns[f"{end}_{name}"] = own[name][rows]
    return columns


def gather_signals(
    vocabulary: Vocabulary,
    background: Background,
    streams: Mapping[str, Stream],
    counts: Mapping[str, Counts],
    fit: Embeddings,
    language: str,
    threads: int,
) -> pl.DataFrame:
    """word, count, ratio, head, expansion; the signals, and what `assess` makes of them; and each
    word's `vector` in the fit and `topic`."""
    words, terms = vocabulary.words, vocabulary.words["word"]
    count, rates = words["count"].to_numpy(), words["background"].to_numpy()
    present = presence_by_step(counts)
    written = np.bincount(present["user"], present["tokens"], vocabulary.users.height)
    ratio = np.log(count / written.sum() / rates)
    excess = np.maximum(ratio, 0)
    listed = background.table["word"]
    ordinary = listed.filter(listed.str.contains(r"^\p{L}+$")).head(ORDINARY_WORDS)
    is_function = terms.is_in(ordinary.head(FUNCTION_WORDS).implode()).to_numpy()
    own = {"overuse": ratio, "background": np.log10(rates), "excess": excess} | _of_forms(words)
    # The pool does the arithmetic, while this thread does what needs Python itself. This is the
    # last long job of a small study, so even with one core of its own it takes up an idle one.
    with ThreadPoolExecutor(max(threads, 2)) as pool:
        of_users = pool.submit(user_signals, counts, vocabulary, excess, written)
        uses, unit = sample_uses(streams.values(), vocabulary), fit.directions(fit.steps)
        spaces = pool.map(partial(context_vectors, uses), (False, True))
        of_contexts = pool.submit(_of_contexts, uses, terms, is_function, dict(own), language)
        own |= _of_spelling(words, ordinary, excess, language)
        topics, roles = spaces
        expansions = pool.submit(find_expansions, streams.values(), vocabulary, topics, is_function)
        heads = find_heads(words, topics, language)
        own |= _of_families(words["users"].to_numpy(), heads)
        own |= of_users.result() | of_contexts.result()
        values = np.column_stack([own[name] for name in BORROWED])
        for space, vectors in (("topic", topics), ("role", roles), ("listn", unit)):
            means = neighbour_means(vectors, values, pool)
            own |= zip((f"{space}_{name}" for name in BORROWED), means.T, strict=True)
    # The background cannot tell ED from ed, so here an acronym's own rate stands alone.
    in_capitals = own["capitals"] ** 2 * count / written.sum() * 1e6
    own["as_acronym"] = np.log1p(in_capitals) * expansions.result().is_not_null().to_numpy()
    own |= _of_parts(terms, own, count, written.sum(), topics)
    signals = {name: value.astype(np.float64) for name, value in own.items()}
    table = words.select("word", "count").with_columns(
        ratio=np.exp(ratio),
        head=terms.gather(heads),
        expansion=expansions.result(),
        **signals,
        vector=pl.Series(unit),
        topic=pl.Series(topics),
    )
    return table.hstack(assess(table, shipped_model()))
