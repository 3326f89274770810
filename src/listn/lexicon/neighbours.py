"""Each word's nearest words in a space of unit vectors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

NEIGHBOURS = 20
# Neighbours are sought among this many of the commonest words, so that time grows linearly.
CANDIDATES = 8000
_BLOCK = 256


def neighbour_means(unit: np.ndarray, values: np.ndarray, pool: ThreadPoolExecutor) -> np.ndarray:
    """The mean of `values` (words by columns) over about the NEIGHBOURS nearest other words."""
    size = min(len(unit), CANDIDATES)
    if size < 2:
        return np.zeros_like(values)
    fold = max(min(size // (10 * NEIGHBOURS), 32), 1)

    def block(start: int) -> np.ndarray:
        likeness = unit[start : start + _BLOCK] @ unit[:size].T
        rows = len(likeness)
        own = np.arange(min(rows, max(size - start, 0)))
        likeness[own, start + own] = -2
        # The best of each of many small groups gives the cut-off far sooner than a full sort.
        best = likeness[:, : size - size % fold].reshape(rows, fold, -1).max(axis=1)
        rank = min(NEIGHBOURS, best.shape[1] - 1)
        cut = np.partition(best, -rank, axis=1)[:, -rank]
        row, column = np.divmod(np.flatnonzero(likeness >= cut[:, None]), size)
        starts = np.searchsorted(row, np.arange(rows))
        return np.add.reduceat(values[column], starts) / np.bincount(row)[:, None]

    return np.concatenate(list(pool.map(block, range(0, len(unit), _BLOCK))))
