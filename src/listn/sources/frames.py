"""Records from a pandas or Polars table. Only the columns that are asked for are converted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from listn.messages import InputError
from listn.sources.records import BATCH_RECORDS, Records, Wanted, as_text, text_series

# What messages call a table that is in memory.
TABLE = Path("the table")


def _polars_columns(table: pl.DataFrame) -> Iterator[tuple[str, Any]]:
    for column in table:
        inner = column.struct.unnest() if column.dtype == pl.Struct else None
        yield from (
            [(column.name, column)]
            if inner is None
            else ((f"{column.name}.{one.name}", one) for one in inner)
        )


def _pandas_columns(table: Any) -> Iterator[tuple[str, Any]]:
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    for name, column in (table.reset_index(levels) if levels else table).items():
        first = next(iter(column.dropna().head(1)), None)
        if isinstance(first, dict):
            yield from ((f"{name}.{key}", column.str.get(key)) for key in first)
        else:
            yield str(name), column


def _text(name: str, column: Any) -> pl.Series:
    if isinstance(column, pl.Series):
        return as_text(TABLE, column)
    if getattr(column.dtype, "tz", None):
        column = column.dt.tz_convert(None)
    if column.dtype.kind == "M" or str(column.dtype) in ("str", "string", "int64", "float64"):
        return as_text(TABLE, pl.Series(name, column))
    # Any other column may mix types.
    return text_series(TABLE, name, column.astype(object).where(column.notna(), None).tolist())


def table_records(table: Any) -> Records:
    is_polars = isinstance(table, pl.DataFrame | pl.LazyFrame)
    columns = list(_polars_columns(table.lazy().collect()) if is_polars else _pandas_columns(table))
    names = [name for name, _ in columns]

    def batches(wanted: Wanted) -> Iterator[pl.DataFrame]:
        if repeated := [name for name in wanted.values() if names.count(name) > 1]:
            raise InputError(f"The table has more than one column named `{repeated[0]}`. Keep one.")
        texts = pl.DataFrame(
            {role: _text(*columns[names.index(name)]) for role, name in wanted.items()}
        )
        return texts.with_row_index("line", 1).iter_slices(BATCH_RECORDS)

    return Records(names, batches)
