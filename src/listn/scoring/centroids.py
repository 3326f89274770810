"""The relevance of words to groups of users."""

import numpy as np
import polars as pl
from scipy import sparse

from listn.values import Vectors


def relevance(groups: sparse.csr_array, users: Vectors, words: Vectors, biases: bool) -> np.ndarray:
    """Groups by words: the reconstruction at each group's mean user. No group may be empty."""
    sizes = groups.sum(axis=1)[:, None]
    result = (groups @ users.vectors / sizes).astype(np.float32) @ words.vectors.T
    if biases:
        result += (groups @ users.bias[:, None] / sizes).astype(np.float32)
        result += words.bias
    return result


def membership(
    pairs: pl.DataFrame, by: str, active: np.ndarray
) -> tuple[list[str], sparse.csr_array]:
    """The groups that have active users, and who is in each. `pairs` has `user` and `by`."""
    pairs = pairs.select("user", by).drop_nulls().unique().sort(by, "user")
    pairs = pairs.filter(pl.col.user.is_in(pl.Series(active).cast(pairs["user"].dtype).implode()))
    names = pairs[by].unique(maintain_order=True).to_list()
    cells = (pairs[by].rle_id().to_numpy(), np.searchsorted(active, pairs["user"].to_numpy()))
    ones = np.ones(pairs.height, np.float32)
    return names, sparse.csr_array((ones, cells), shape=(len(names), len(active)))
