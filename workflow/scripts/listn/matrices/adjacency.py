"""Who shares threads with whom at one step."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from listn.corpus.steps import StepTokens
from listn.matrices.cells import CELLS
from listn.messages import notice
from listn.store import read_parquet, write_parquet
from listn.text.counting import places_in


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


def build_adjacency(tokens: Path, users: Path, matrix: Path, thread_cap: int, step: str) -> None:
    source, authors = StepTokens(tokens), read_parquet(users, "author")["author"]
    user = places_in(source.members["author"], authors)[source.posts["member"].to_numpy()]
    posts = source.posts.with_columns(user=user).filter(pl.col.user >= 0)
    shared, capped = adjacency(posts, len(authors), thread_cap)
    if capped:
        notice(
            f"{step}: {capped:,} threads have over {thread_cap} users (`model.thread_cap`), who "
            f"are linked only to the {thread_cap} most active."
        )
    cells = shared.tocoo()
    frame = pl.DataFrame({"row": cells.row, "column": cells.col, "value": cells.data})
    write_parquet(frame, matrix, CELLS)
