"""The stored form of the matrices: their non-zero cells, sorted by row."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from listn.store import read_parquet

CELLS = {"row": pl.Int32, "column": pl.Int32, "value": pl.Float32}
# Users by words. A word used less than in the background has a count but a value of zero.
CONTENT = CELLS | {"count": pl.Int32}
COMMUNITY_COUNTS = {"community": pl.String, "word": pl.Int32, "count": pl.Int32}
PRESENCE = {"user": pl.Int32, "community": pl.String, "posts": pl.Int32, "tokens": pl.Int64}


def read_matrix(path: Path, shape: tuple[int, int], values: str = "value") -> sparse.csr_array:
    cells = read_parquet(path, "row", "column", values).filter(pl.col(values) > 0)
    starts = np.searchsorted(cells["row"].to_numpy(), np.arange(shape[0] + 1, dtype=np.int32))
    return sparse.csr_array(
        (
            cells[values].to_numpy(writable=True),
            cells["column"].to_numpy(writable=True),
            starts.astype(np.int32),
        ),
        shape=shape,
    )


def step_name(path: Path) -> str:
    """Each step's tables lie in a folder named after it."""
    return path.parent.name
