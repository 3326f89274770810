"""Counting word ids by who or where they were used."""

import numpy as np
from scipy import sparse


def indicator(groups: np.ndarray, size: int) -> sparse.csr_array:
    """Groups by items, with a one where the item is in the group. Group -1 is none."""
    items = np.flatnonzero(groups >= 0).astype(np.int32)
    cells = (groups[items].astype(np.int32), items)
    return sparse.csr_array((np.ones(len(items), np.int32), cells), shape=(size, len(groups)))


def run_sums(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Run n has the next `lengths[n]` values, and may be empty."""
    sums, filled = np.zeros(len(lengths)), lengths > 0
    sums[filled] = np.add.reduceat(values, (np.cumsum(lengths) - lengths)[filled], dtype=float)
    return sums


def count_by_group(
    ids: np.ndarray, lengths: np.ndarray, words: int, groups: np.ndarray, size: int
) -> sparse.csr_array:
    """Groups by words, where text n has the next `lengths[n]` ids and lies in `groups[n]`."""
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    # The product sums a text's repeats of a word, so nothing needs sorting.
    texts = sparse.csr_array(
        (np.ones(len(ids), np.int32), ids, starts), shape=(len(lengths), words)
    )
    return indicator(groups, size) @ texts
