"""Word counts by step and community, summed to any level."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from listn.matrices.cells import step_name
from listn.store import read_parquet


def read_steps(paths: list[Path]) -> pl.DataFrame:
    return pl.concat(
        read_parquet(path).with_columns(step=pl.lit(step_name(path))) for path in paths
    )


@dataclass(frozen=True)
class GroupCounts:
    # step, community, category, word, count
    counts: pl.DataFrame
    # step, community, category, tokens
    totals: pl.DataFrame

    @classmethod
    def read(
        cls, communities: list[Path], presence: list[Path], categories: pl.DataFrame
    ) -> "GroupCounts":
        counts, totals = (
            read_steps(paths).join(categories, on="community", how="left")
            for paths in (communities, presence)
        )
        return cls(counts, totals)

    def by(self, level: str) -> pl.DataFrame:
        """word, count, and the group's tokens, for each group in which the word occurs."""
        totals = self.totals.group_by(level).agg(pl.col.tokens.sum())
        counts = self.counts.group_by(level, "word").agg(pl.col("count").cast(pl.Int64).sum())
        return counts.join(totals, on=level)
