"""An acronym's likely expansion: a run of words with its initials, used about the same things."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from listn.compiled import compiled
from listn.text.counting import count_by_group
from listn.values import Stream, Vocabulary, unit_length

LONGEST, OFTEN_CAPITALS = 5, 0.25
# Runs are sought in about this many tokens.
MOST_TOKENS = 12_000_000
FEWEST_USERS, CLEAR_MARGIN = 3, 0.1
# By an acronym's length: many runs of words share two initials by chance.
LEAST_SCORE = np.array([np.inf, np.inf, 1.15, 0.8, 0.4, 0.4])
# The letters, and one more for any other initial. A phrase is passed over.
_OTHER, _PHRASE = 26, -1
_SPELLED = [f"w{n}" for n in range(LONGEST + 1)]


def _initial(word: str) -> int:
    if " " in word:
        return _PHRASE
    return ord(word[0]) - ord("a") if "a" <= word[0] <= "z" else _OTHER


def _tree(acronyms: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Nodes by letters, the next node; and each node's acronym or -1. Node 0 leads nowhere, and
    node 1 is the root."""
    following = np.zeros((2 + LONGEST * acronyms.height, _OTHER + 1), np.int32)
    acronym_at, nodes = np.full(len(following), -1, np.int32), 2
    for row, word in acronyms.select("index", "word").rows():
        node = 1
        for letter in map(_initial, word):
            if not following[node, letter]:
                following[node, letter], nodes = nodes, nodes + 1
            node = following[node, letter]
        acronym_at[node] = row
    return following, acronym_at


@compiled
def _find_runs(
    words: np.ndarray,
    starts: np.ndarray,
    initials: np.ndarray,
    is_minor: np.ndarray,
    following: np.ndarray,
    acronym_at: np.ndarray,
) -> np.ndarray:
    """A row for each run that spells an acronym: that, the post, whether the post has the acronym
    too, and the places of the run's first and last words.

    A minor word inside a run may give a letter, as in "proof of stake", or be skipped.
    """
    found, last_used_in = [], np.full(len(initials), -1)
    for post in range(len(starts) - 1):
        for word in words[starts[post] : starts[post + 1]]:
            last_used_in[word] = post
        for first in range(starts[post], starts[post + 1]):
            with_minor = without = 0 if is_minor[words[first]] else 1
            for last in range(first, min(first + LONGEST + 1, starts[post + 1])):
                if not (with_minor or without):
                    break
                with_minor = following[with_minor, initials[words[last]]]
                if is_minor[words[last]]:
                    continue
                without = following[without, initials[words[last]]]
                # If no minor word has been met, the two are one run.
                for node in (with_minor, np.int32(0) if without == with_minor else without):
                    acronym = acronym_at[node]
                    if acronym >= 0:
                        found.append(
                            (int(acronym), post, int(last_used_in[acronym] == post), first, last)
                        )
    return np.array(found) if found else np.empty((0, 5), np.int64)


def _runs(
    stream: Stream, initials: np.ndarray, is_minor: np.ndarray, tree: tuple[np.ndarray, np.ndarray]
) -> pl.DataFrame:
    """acronym, user, beside, the run's words, and their `key`; once for each post."""
    is_word = initials[stream.words] != _PHRASE
    words = np.asarray(stream.words[is_word], np.int32)
    starts = stream.starts - np.searchsorted(np.flatnonzero(~is_word), stream.starts)
    found = _find_runs(words, starts, initials, is_minor, *tree)
    acronym, post, beside, first, last = np.ascontiguousarray(found.T)
    spelled = {
        name: np.where(first + n <= last, words.take(first + n, mode="clip"), -1)
        for n, name in enumerate(_SPELLED)
    }
    runs = pl.DataFrame({"acronym": acronym, **spelled})
    key, user = runs.hash_rows(), stream.posts["user"].gather(post)
    in_post = key ^ pl.Series(post).hash()
    return runs.with_columns(key=key, beside=beside > 0, user=user).filter(
        in_post.is_first_distinct()
    )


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
    tree, count = _tree(acronyms), words["count"].to_numpy()
    initials = np.array(list(map(_initial, terms)), np.int8)
    share, parts = min(MOST_TOKENS / count.sum(), 1), []
    for stream in (stream for stream in streams if len(stream.words)):
        posts = int(np.ceil(share * stream.posts.height))
        opening = Stream(stream.words[: stream.starts[posts]], stream.posts.head(posts))
        parts.append(_runs(opening, initials, is_minor, tree))
    runs = (
        pl.concat(parts)
        # Most runs are met once, and are soonest dropped before their users are counted.
        .filter(pl.col.key.is_duplicated())
        .group_by("key")
        .agg(
            pl.first("acronym", *_SPELLED),
            users=pl.col.user.n_unique(),
            beside=pl.col.user.filter(pl.col.beside).n_unique(),
            count=pl.len(),
        )
        .filter(pl.col.users >= FEWEST_USERS, pl.all_horizontal(pl.col(_SPELLED) != pl.col.acronym))
        .sort("acronym", *_SPELLED)
    )
    if runs.is_empty():
        return result
    ids, acronym = runs.select(_SPELLED).to_numpy(), runs["acronym"].to_numpy()
    is_content = (ids >= 0) & ~is_minor[ids]
    each = np.arange(len(ids))
    in_run = count_by_group(ids[is_content], is_content.sum(axis=1), len(terms), each, len(ids))
    meaning = unit_length(in_run @ topics)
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
    texts = [" ".join(terms[n] for n in row if n >= 0) for row in best.select(_SPELLED).rows()]
    return result.scatter(best["acronym"], texts)
