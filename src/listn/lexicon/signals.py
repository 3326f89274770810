"""The evidence that the recommended score weighs. Each signal is higher for in-group words."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from scipy import sparse

from listn.values import (
    Counts,
    Embeddings,
    StepTokens,
    Vocabulary,
    places_in,
    presence_by_step,
    sparse_matrix,
)

SIGNALS = {
    "overuse": "used more than in the background",
    "returning": "members come back to it in later steps",
    "company": "its users favour other over-used words",
    "neighbours": "its nearest words in LISTN-C are over-used",
    "root": "over-used words are built on it",
    "brevity": "short, like a clipping or an acronym",
    "own_words": "in people's own sentences, not pasted ones",
    "shared": "not mostly one person's",
    "lower_case": "not written like a Name",
    "spelling": "not a slip for a commoner word",
}
NEIGHBOURS = 20
SHORTEST_ROOT, LONGEST_ENDING = 3, 4
SHORTEST_SLIP, SLIP_RARITY, COMMON_RATE = 5, 100, 3e-6
# A user's taste for over-used words is shrunk as if they had written this many plain ones too.
PRIOR_TOKENS = 200
_BLOCK = 256


def distinct_contexts(step: StepTokens, vocabulary: Vocabulary) -> np.ndarray:
    """In how many different runs of five words each word stands. Pasted text adds only one."""
    words = vocabulary.words["word"]
    tokens, bits = step.stream(), np.uint64(len(words).bit_length())
    word_id, by_user = vocabulary.word_ids(step), vocabulary.writers(step) >= 0
    codes = tokens.words.hash().to_numpy()
    starts = np.concatenate([[0], np.cumsum(tokens.lengths)])
    keys = []
    for first in range(0, len(by_user), 4096):
        posts = slice(first, first + 4096)
        lengths = tokens.lengths[posts]
        ids = tokens.ids[starts[first] : starts[first] + lengths.sum()]
        # Two blanks after each post keep a context from reaching into the next.
        at = np.arange(len(ids)) + 2 * np.repeat(np.arange(len(lengths)), lengths)
        padded = np.zeros(len(ids) + 2 * len(lengths) + 4, np.uint64)
        padded[at + 2] = codes[ids]
        context = padded[:-4] * 3 + padded[1:-3] * 5 + padded[3:-1] * 7 + padded[4:] * 11
        word = word_id[ids]
        kept = np.repeat(by_user[posts], lengths) & (word >= 0)
        keys.append(word[kept].astype(np.uint64) << (64 - bits) | context[at[kept]] >> bits)
    ordered = np.concatenate(keys)
    ordered.sort()
    is_new = np.append(ordered[1:] != ordered[:-1], True)[: len(ordered)]
    bounds = np.arange(len(words) + 1, dtype=np.uint64) << (64 - bits)
    return np.diff(np.searchsorted(ordered[is_new], bounds))


def neighbour_mean(unit: np.ndarray, values: np.ndarray, pool: ThreadPoolExecutor) -> np.ndarray:
    """The mean of `values` over about the NEIGHBOURS nearest other words."""
    size = len(unit)
    if size < 2:
        return np.zeros(size)
    fold = max(min(size // (10 * NEIGHBOURS), 32), 1)

    def block(start: int) -> np.ndarray:
        likeness = unit[start : start + _BLOCK] @ unit.T
        rows = len(likeness)
        likeness[np.arange(rows), start + np.arange(rows)] = -2
        # The best of each of many small groups gives the cut-off far sooner than a full sort.
        best = likeness[:, : size - size % fold].reshape(rows, fold, -1).max(axis=1)
        rank = min(NEIGHBOURS, best.shape[1] - 1)
        cut = np.partition(best, -rank, axis=1)[:, -rank]
        row, column = np.divmod(np.flatnonzero(likeness >= cut[:, None]), size)
        return np.bincount(row, values[column], rows) / np.bincount(row, minlength=rows)

    return np.concatenate(list(pool.map(block, range(0, size, _BLOCK))))


def best_derivative(words: pl.Series, values: np.ndarray) -> np.ndarray:
    """The highest value among the words made by adding an ending to each word."""
    best, length = np.zeros(len(words)), words.str.len_chars().to_numpy().astype(int)
    for ending in range(1, LONGEST_ENDING + 1):
        root = places_in(words.str.head(-ending), words)
        found = (root >= 0) & (length - ending >= SHORTEST_ROOT)
        np.maximum.at(best, root[found], values[found])
    return best


def is_misspelling(words: list[str], counts: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """One letter away from a word that is far commoner, both here and in the background."""

    def shortened(word: str) -> set[str]:
        return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}

    sources: dict[str, int] = {}
    for row in np.flatnonzero(rates >= COMMON_RATE)[::-1].tolist():
        sources.update(dict.fromkeys(shortened(words[row]), row))
    result = np.zeros(len(words), bool)
    for row in np.flatnonzero(rates < COMMON_RATE).tolist():
        word = words[row]
        result[row] = len(word) >= SHORTEST_SLIP and any(
            counts[source] > 2 * counts[row]
            and rates[source] > SLIP_RARITY * rates[row]
            and not word.startswith(words[source])
            for source in (sources[form] for form in shortened(word) if form in sources)
        )
    return result


def _user_habits(
    counts: Mapping[str, Counts], shape: tuple[int, int], excess: np.ndarray, written: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word: the users who use it in several steps, its heaviest user's count, and the sum
    over its users of their taste for over-used words."""
    # Users by words: the count, and the number of steps with any.
    uses, steps = (sparse.csr_array(shape, dtype=np.int32) for _ in range(2))
    for counted in counts.values():
        step = sparse_matrix(counted.content, shape, "count")
        uses += step
        step.data[:] = 1
        steps += step
    returning = np.bincount(steps.indices[steps.data > 1], minlength=shape[1])
    heaviest = np.zeros(shape[1], np.int32)
    np.maximum.at(heaviest, uses.indices, uses.data)
    taste = uses @ excess / (written + PRIOR_TOKENS)
    return (
        returning,
        heaviest,
        np.bincount(uses.indices, np.repeat(taste, np.diff(uses.indptr)), shape[1]),
    )


def gather_signals(
    vocabulary: Vocabulary,
    steps: list[StepTokens],
    counts: Mapping[str, Counts],
    fit: Embeddings,
    threads: int,
) -> pl.DataFrame:
    """word, count, ratio, a column for each of SIGNALS, and each word's direction in the fit."""
    words, terms = vocabulary.words, vocabulary.words["word"]
    count, rates = words["count"].to_numpy(), words["background"].to_numpy()
    present = presence_by_step(counts)
    written = np.bincount(present["user"], present["tokens"], vocabulary.users.height)
    ratio = np.log(count / written.sum() / rates)
    excess = np.maximum(ratio, 0)
    returning, heaviest, tastes = _user_habits(counts, vocabulary.shape, excess, written)
    company = tastes / words["users"].to_numpy()
    unit = fit.directions(fit.steps)
    with ThreadPoolExecutor(threads) as pool:
        contexts = sum(pool.map(lambda step: distinct_contexts(step, vocabulary), steps))
        neighbours = neighbour_mean(unit, excess, pool)
    parts = terms.str.count_matches(" ").to_numpy() + 1
    values = {
        # The log of the log ratio, bent so that it is defined for under-used words too.
        "overuse": np.log(np.logaddexp(0, 2 * ratio) / 2),
        "returning": np.log1p(returning),
        "company": np.log(np.maximum(company, 1e-9)),
        "neighbours": np.log1p(neighbours),
        "root": np.log1p(best_derivative(terms, excess)),
        "brevity": -np.log(np.maximum(terms.str.len_chars().to_numpy(), SHORTEST_ROOT)),
        "own_words": np.log(contexts / count),
        "shared": -heaviest / count,
        "lower_case": -words["titled"].to_numpy() / count,
        "spelling": -1.0 * is_misspelling(terms.to_list(), count, rates),
    }
    values["brevity"] += np.log(parts)
    signals = {name: value.astype(np.float64) for name, value in values.items()}
    return words.select("word", "count").with_columns(
        ratio=np.exp(ratio), **signals, vector=pl.Series(unit)
    )
