"""Signals from who uses a word, and how evenly."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from listn.compiled import compiled
from listn.values import Counts, Vocabulary

# A user's taste for over-used words is shrunk as if they had written this many plain ones too.
PRIOR_TOKENS = 200
# Users are taken in blocks of about this many tokens, so memory does not grow with the corpus.
BLOCK_TOKENS = 30_000_000


@compiled
def _add_users(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    written: np.ndarray,
    excess: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`starts` is steps by (users + 1): where their cells begin in `words` and `counts`.

    `sums` is words by 4: the users who come back to it, the most uses by one, and the sums of its
    users' taste and log tokens.
    """
    uses, steps = np.zeros(len(sums), np.int32), np.zeros(len(sums), np.int32)
    used = np.empty(len(sums) + 1, np.int32)
    for user in range(len(written)):
        distinct, taste = 0, 0.0
        for step in range(len(starts)):
            for cell in range(starts[step, user], starts[step, user + 1]):
                word = used[distinct] = words[cell]
                distinct += steps[word] == 0
                uses[word] += counts[cell]
                steps[word] += 1
                taste += counts[cell] * excess[word]
        taste, activity = taste / (written[user] + PRIOR_TOKENS), np.log1p(written[user])
        for word in used[:distinct]:
            sums[word, 0] += steps[word] > 1
            sums[word, 1] = max(sums[word, 1], uses[word])
            sums[word, 2] += taste
            sums[word, 3] += activity
            uses[word] = steps[word] = 0


def _busiest_step(counts: Mapping[str, Counts], count: np.ndarray, tokens: float) -> np.ndarray:
    """Each word's most uses in one step, beyond that step's share."""
    busiest = np.zeros(len(count))
    for step in counts.values():
        used, share = step.communities.collect(), float(step.presence["tokens"].sum()) / tokens
        here = np.bincount(used["word"], used["count"], len(count))
        busiest = np.maximum(busiest, here - share * count)
    return busiest


def user_signals(
    counts: Mapping[str, Counts], vocabulary: Vocabulary, excess: np.ndarray, written: np.ndarray
) -> dict[str, np.ndarray]:
    """`excess` is each word's over-use, and `written` each user's tokens."""
    count, users = (vocabulary.words[name].to_numpy() for name in ("count", "users"))
    sums = np.zeros((len(count), 4))
    firsts = np.unique(np.cumsum(written) // BLOCK_TOKENS, return_index=True)[1]
    for first, end in pairwise([*firsts.tolist(), len(written)]):
        inside = pl.col.row.is_between(first, end - 1)
        parts = [step.content.filter(inside).drop("value").collect() for step in counts.values()]
        rows = np.arange(first, end + 1, dtype=np.int32)
        starts = np.array([np.searchsorted(part["row"].to_numpy(), rows) for part in parts])
        starts += np.cumsum([0, *map(len, parts[:-1])])[:, None]
        words, uses = (
            np.concatenate([part[name] for part in parts]) for name in ("column", "count")
        )
        _add_users(starts, words, uses, written[first:end], excess, sums)
    returning, heaviest, taste, activity = sums.T

    def of_its_users(total: np.ndarray) -> np.ndarray:
        """Their mean, in standard deviations over the words."""
        means = total / users
        return (means - np.median(means)) / max(means.std(), 1e-9)

    return {
        "users": np.log(users / np.median(users)),
        "uses_each": np.log(count / users),
        "returning": np.log1p(returning),
        "one_person": heaviest / count,
        "one_step": _busiest_step(counts, count, written.sum()) / count,
        "company": of_its_users(taste),
        "regulars": of_its_users(activity),
    }
