"""An acronym's likely expansion: a run of words with its initials, used about the same things."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from listn.values import Stream, Vocabulary, unit_length

LONGEST, OFTEN_CAPITALS = 5, 0.25
# Runs are sought in about this many tokens.
MOST_TOKENS = 12_000_000
FEWEST_USERS, CLEAR_MARGIN = 3, 0.1
# By an acronym's length: many runs of words share two initials by chance.
LEAST_SCORE = np.array([np.inf, np.inf, 1.15, 0.8, 0.4, 0.4])
_BASE = 27


def _key(word: str) -> int:
    return sum((ord(letter) - ord("a") + 1) * _BASE**place for place, letter in enumerate(word))


def _runs(
    stream: Stream, initials: np.ndarray, acronym_of: np.ndarray, is_minor: np.ndarray
) -> pl.DataFrame:
    """acronym, user, post, and the run's `words`, for each run that spells an acronym.

    A minor word inside a run may give a letter, as in "proof of stake", or be skipped.
    """
    post = np.repeat(np.arange(stream.posts.height), stream.posts["entries"].to_numpy())
    is_word = initials[stream.words] >= 0
    words, post = np.asarray(stream.words[is_word], np.int32), post[is_word]
    found = []
    for places in (np.arange(len(words)), np.flatnonzero(~is_minor[words])):
        letters, keys = initials[words[places]], np.zeros(len(places), np.int32)
        for size in range(1, min(LONGEST, len(places)) + 1):
            keys = keys[: len(places) - size + 1] + letters[size - 1 :] * _BASE ** (size - 1)
            at = np.flatnonzero(acronym_of[keys] >= 0)
            first, last = places[at], places[at + size - 1]
            is_whole = (
                (post[first] == post[last])
                & (last - first <= LONGEST)
                & ~is_minor[words[first]]
                & ~is_minor[words[last]]
            )
            at, first, last = at[is_whole], first[is_whole], last[is_whole]
            spelled = {
                f"w{n}": np.where(first + n <= last, words[np.minimum(first + n, last)], -1)
                for n in range(LONGEST + 1)
            }
            found.append(
                pl.DataFrame({"acronym": acronym_of[keys[at]], "post": post[first], **spelled})
            )
    runs = pl.concat(found).unique()
    used = np.flatnonzero(np.isin(words, acronym_of[acronym_of >= 0]))
    both = pl.DataFrame({"acronym": words[used], "post": post[used], "beside": True}).unique()
    runs = runs.join(both, on=["acronym", "post"], how="left")
    return runs.with_columns(user=stream.posts["user"].gather(runs["post"]))


def find_expansions(
    streams: Iterable[Stream], vocabulary: Vocabulary, topics: np.ndarray, is_minor: np.ndarray
) -> pl.Series:
    """For each word of the vocabulary; null for most."""
    words, terms = vocabulary.words, vocabulary.words["word"]
    result = pl.repeat(None, len(terms), dtype=pl.String, eager=True)
    in_capitals = pl.col.capitals >= OFTEN_CAPITALS * (pl.col.inside + 1)
    acronyms = words.with_row_index().filter(
        in_capitals, pl.col.word.str.contains(f"^[a-z]{{2,{LONGEST}}}$")
    )
    if acronyms.is_empty():
        return result
    acronym_of = np.full(_BASE**LONGEST, -1, np.int32)
    acronym_of[[_key(word) for word in acronyms["word"]]] = acronyms["index"]
    # Phrases are passed over, and any other initial spells nothing.
    initials = np.array(
        [-1 if " " in word else _key(word[0]) * ("a" <= word[0] <= "z") for word in terms], np.int32
    )
    count = words["count"].to_numpy()
    share = min(MOST_TOKENS / count.sum(), 1)
    parts = []
    for stream in (stream for stream in streams if len(stream.words)):
        posts = int(np.ceil(share * stream.posts.height))
        parts.append(
            _runs(
                Stream(stream.words[: stream.starts[posts]], stream.posts.head(posts)),
                initials,
                acronym_of,
                is_minor,
            )
        )
    spelled = [f"w{n}" for n in range(LONGEST + 1)]
    runs = (
        pl.concat(parts)
        .group_by("acronym", *spelled)
        .agg(
            users=pl.col.user.n_unique(),
            beside=pl.col.user.filter(pl.col.beside).n_unique(),
            count=pl.len(),
        )
        .filter(pl.col.users >= FEWEST_USERS, pl.all_horizontal(pl.col(spelled) != pl.col.acronym))
        .sort("acronym", *spelled)
    )
    if runs.is_empty():
        return result
    ids, acronym = runs.select(spelled).to_numpy(), runs["acronym"].to_numpy()
    is_content = (ids >= 0) & ~is_minor[ids]
    meaning = unit_length(np.einsum("rn,rnd->rd", is_content.astype(np.float32), topics[ids]))
    # The share of its rarest word's uses that fall in the run.
    binding = (
        runs["count"].to_numpy() / share / np.where(is_content, count[ids], np.inf).min(axis=1)
    )
    score = (
        (meaning * topics[acronym]).sum(axis=1)
        + 0.15 * np.log(binding)
        + 0.1 * np.log(runs["users"].to_numpy())
        + 0.3 * np.log1p(runs["beside"].to_numpy())
    )
    # With two letters there are many rivals, and the best must be clear of them.
    letters = terms.str.len_chars().to_numpy()[acronym]
    ranked = runs.with_columns(
        score=score, least=LEAST_SCORE[letters], margin=CLEAR_MARGIN * (letters == 2)
    )
    ranked = ranked.sort("score", descending=True, maintain_order=True)
    rival = (
        pl.col.score.filter(pl.col.w0 != pl.col.w0.first()).max().over("acronym").fill_null(-np.inf)
    )
    best = ranked.filter(
        pl.col.acronym.is_first_distinct(),
        pl.col.score >= pl.max_horizontal("least", rival + pl.col.margin),
    )
    texts = [" ".join(terms[n] for n in row if n >= 0) for row in best.select(spelled).rows()]
    return result.scatter(best["acronym"], texts)
