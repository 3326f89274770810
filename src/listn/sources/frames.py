"""Records from a pandas or Polars table. Only the columns that are asked for are converted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from listn.messages import InputError
from listn.sources.nesting import refuse_nested_replies
from listn.sources.records import BATCH_RECORDS, Records, Wanted, as_text, text_series

# What messages call a table that is in memory.
TABLE = Path("the table")


def _polars_columns(table: pl.DataFrame, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for column in table:
        if isinstance(column.dtype, pl.List) and column.dtype.inner == pl.Struct:
            refuse_nested_replies(TABLE, column.name)
        if column.dtype == pl.Struct:
            yield from _polars_columns(column.struct.unnest(), f"{prefix}{column.name}.")
        else:
            yield prefix + column.name, column


def _inner_columns(name: str, column: Any) -> Iterator[tuple[str, Any]]:
    values = column.dropna() if column.dtype == object else ()
    first = next(iter(values), None)
    if isinstance(first, list) and any(
        isinstance(one, list) and one and isinstance(one[0], dict) for one in values
    ):
        refuse_nested_replies(TABLE, name)
    if isinstance(first, dict):
        for key in first:
            yield from _inner_columns(f"{name}.{key}", column.str.get(key))
    else:
        yield name, column


def _pandas_columns(table: Any) -> Iterator[tuple[str, Any]]:
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    for name, column in (table.reset_index(levels) if levels else table).items():
        yield from _inner_columns(str(name), column)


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
