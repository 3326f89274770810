"""Multi-word terms: found over the whole corpus, then added to each step beside their words."""

import numpy as np
import polars as pl

from listn.corpus.filters import all_members, choose_filters
from listn.corpus.steps import step_tokens
from listn.messages import notice
from listn.setting_types import Settings
from listn.text.tokeniser import BOUNDARY
from listn.values import Background, StepTokens, Tokens, places_in

LONGEST = 3
# The commonest words of the language may lie inside a phrase, but not at either end. The next
# ones may end or begin it, as in "weed out" and "first gen", but not both.
FUNCTION_WORDS, COMMON_WORDS = 30, 150
# Normalised PMI of the ends of two and of three words: 0 is chance, and 1 is never apart.
MIN_COHESION = {2: 0.15, 3: 0.4}
# Three ids must fit in one integer.
_BITS = 21


def _ngrams(tokens: Tokens, ids: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of `size` usable words starts, and its key. Unusable words have id 0."""
    stream, text = ids[tokens.ids], tokens.texts()
    span = max(len(stream) - size + 1, 0)
    usable = text[:span] == text[size - 1 :]
    for offset in range(size):
        usable &= stream[offset : offset + span] > 0
    starts = np.flatnonzero(usable)
    keys = np.zeros(len(starts), np.int64)
    for offset in range(size):
        keys = (keys << _BITS) | stream[starts + offset]
    return starts, keys


def _count_ngrams(
    steps: list[StepTokens], words: pl.Series, is_content: np.ndarray, size: int
) -> pl.DataFrame:
    counted = pl.DataFrame(schema={"key": pl.Int64, "count": pl.Int64})
    mask = (1 << _BITS) - 1
    for step in steps:
        _, keys = _ngrams(step.stream(), places_in(step.words["word"], words) + 1, size)
        ends = is_content[(keys & mask) - 1] & is_content[(keys >> _BITS * (size - 1)) - 1]
        keys, counts = np.unique(keys[ends], return_counts=True)
        both = pl.concat([counted, pl.DataFrame({"key": keys, "count": counts})])
        counted = both.group_by("key").agg(pl.col("count").sum())
    return counted


def _commonness(words: pl.Series, background: Background) -> np.ndarray:
    """Each word's place among the COMMON_WORDS of the language, or -1."""
    listed = background.table["word"]
    return places_in(words, listed.filter(listed.str.contains(r"^\p{L}")).head(COMMON_WORDS))


def why_no_phrase(term: str, background: Background) -> str:
    """For words that enough people use in a row."""
    words = term.split()
    first, last = _commonness(pl.Series([words[0], words[-1]]), background)
    if len(words) > LONGEST:
        return f"a phrase has {LONGEST} words at most"
    if 0 <= first < FUNCTION_WORDS or 0 <= last < FUNCTION_WORDS or min(first, last) >= 0:
        return "it starts or ends with one of the language's commonest words"
    if words[0][0].isdigit() or words[0] == words[-1] or (first >= 0 and words[-1][0].isdigit()):
        return "it counts something, or repeats a word"
    return "its words come together, with no punctuation between, little more often than by chance"


def find_phrases(
    steps: list[StepTokens], background: Background, settings: Settings
) -> pl.DataFrame:
    """word, count, cohesion."""
    _, min_users = choose_filters(all_members(steps), settings)
    words = (
        pl.concat(step.words for step in steps)
        .filter(pl.col.word != BOUNDARY)
        .group_by("word")
        .agg(pl.col("count").sum())
        .sort("count", "word", descending=[True, False])
    )
    total = words["count"].sum()
    words = words.filter(pl.col("count") >= min_users).head((1 << _BITS) - 1)
    rank = _commonness(words["word"], background)
    is_content, is_common = (rank < 0) | (rank >= FUNCTION_WORDS), rank >= 0
    # A number may end a phrase, as in "layer 2", but before a word it counts things.
    is_number = words["word"].str.contains(r"^\p{N}").to_numpy()
    log_share = np.log(words["count"].to_numpy() / total)
    found = []
    for size in range(2, LONGEST + 1):
        grams = _count_ngrams(steps, words["word"], is_content, size)
        grams = grams.filter(pl.col("count") >= max(min_users, 2))
        keys, joint = grams["key"].to_numpy(), np.log(grams["count"].to_numpy() / total)
        parts = [(keys >> _BITS * n & (1 << _BITS) - 1) - 1 for n in reversed(range(size))]
        # Judged by its two ends, since the middle is often a function word.
        cohesion = (joint - log_share[parts[0]] - log_share[parts[-1]]) / -joint
        spelled = pl.DataFrame({str(n): words["word"].gather(part) for n, part in enumerate(parts)})
        phrases = spelled.select(pl.concat_str(pl.all(), separator=" ")).to_series()
        grams = grams.with_columns(word=phrases, cohesion=cohesion)
        first, last = parts[0], parts[-1]
        is_plain = is_number[first] | (first == last)
        is_plain |= is_common[first] & (is_common | is_number)[last]
        found.append(grams.filter((cohesion >= MIN_COHESION[size]) & ~is_plain))
    result = pl.concat(found).sort("word")
    notice(f"Found {result.height:,} phrases.")
    return result.select("word", "count", "cohesion")


def add_phrases(step: StepTokens, phrases: pl.DataFrame) -> StepTokens:
    """Drop the boundaries, and put each phrase after its first word."""
    known, plain = phrases["word"], step.stream()
    parts = known.str.split(" ")
    words = parts.explode(empty_as_null=False).drop_nulls().unique().sort()
    number = {word: place + 1 for place, word in enumerate(words)}
    keys = [sum(number[word] << _BITS * n for n, word in enumerate(part[::-1])) for part in parts]
    is_word = (plain.words != BOUNDARY).to_numpy()
    renumbered = np.cumsum(is_word, dtype=np.int32) - 1
    positions = [np.flatnonzero(is_word[plain.ids])]
    ids = [renumbered[plain.ids[positions[0]]]]
    for size in range(2, LONGEST + 1):
        starts, found = _ngrams(plain, places_in(plain.words, words) + 1, size)
        phrase = places_in(pl.Series(found), pl.Series(keys, dtype=pl.Int64))
        positions.append(starts[phrase >= 0])
        ids.append(phrase[phrase >= 0] + np.int32(is_word.sum()))
    merged, text, posts = np.concatenate(positions), plain.texts(), len(plain.lengths)
    result = Tokens(
        pl.concat([plain.words.filter(is_word), known]),
        np.concatenate(ids)[np.argsort(merged, kind="stable")],
        np.bincount(text[merged], minlength=posts),
        pl.concat([plain.forms.filter(is_word), plain.forms.clear(len(known)).fill_null(0)]),
    )
    lengths = np.bincount(text[positions[0]], minlength=posts)
    table = step.posts.collect().with_columns(tokens=lengths)
    return step_tokens(result, table, step.members["author"], step.tally)
