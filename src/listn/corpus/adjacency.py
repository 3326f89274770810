"""Who shares threads with whom at one step."""

import numpy as np
import polars as pl
from scipy import sparse

from listn.messages import notice
from listn.values import StepTokens, Vocabulary, conform


def adjacency(posts: pl.DataFrame, users: int, cap: int) -> tuple[sparse.csr_array, int]:
    """Shared threads, each row summing to one; and how many threads were over the cap.

    A thread of n users costs n² cells. Above the cap, everyone in it is linked only to its `cap`
    most active users.
    """
    seats = (
        posts.drop_nulls("thread")
        .group_by("thread", "user")
        .len()
        .sort("thread", "len", "user", descending=[False, True, False])
        .with_columns(rank=pl.int_range(pl.len()).over("thread"))
    )
    shape = (users, int(seats["thread"].to_numpy().max(initial=0)) + 1)

    def attendance(rows: pl.DataFrame) -> sparse.csr_array:
        cells = (rows["user"].to_numpy(), rows["thread"].to_numpy())
        return sparse.csr_array((np.ones(rows.height, np.float32), cells), shape=shape)

    everyone, linked = attendance(seats), attendance(seats.filter(pl.col("rank") < cap))
    shared = everyone @ linked.T - sparse.diags_array(linked.sum(axis=1))
    shared.eliminate_zeros()
    shared.data /= np.repeat(shared.sum(axis=1), np.diff(shared.indptr))
    return shared, seats.filter(pl.col("rank") == cap).height


def link_users(
    name: str, step: StepTokens, vocabulary: Vocabulary, thread_cap: int
) -> pl.LazyFrame:
    """The matrix's cells: row, column, value."""
    posts = step.posts.select("thread").collect().with_columns(user=vocabulary.writers(step))
    shared, capped = adjacency(posts.filter(pl.col.user >= 0), vocabulary.users.height, thread_cap)
    if capped:
        notice(
            f"{name}: {capped:,} threads have over {thread_cap} users (`model.thread_cap`), who "
            f"are linked only to the {thread_cap} most active."
        )
    cells = shared.tocoo()
    columns = {"row": cells.row, "column": cells.col, "value": cells.data}
    return conform(columns, {"row": pl.Int32, "column": pl.Int32, "value": pl.Float32}).lazy()
