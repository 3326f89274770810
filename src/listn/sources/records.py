"""Batches of records from any container, as frames of text with a `line` column."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.messages import InputError
from listn.sources.formats import compression, container
from listn.sources.json_records import json_blocks, json_fields
from listn.sources.parquet import parquet_fields, parquet_frames
from listn.sources.rows import Header, body_rows, day_zero, find_header, widest_row
from listn.sources.streams import MAX_RECORD_BYTES, Allowance, Encoding, too_long

BATCH_RECORDS = 50_000
BATCH_BYTES = 32 * 2**20
# Output column -> the file's field.
Wanted = Mapping[str, str]


@dataclass(frozen=True)
class Records:
    fields: list[str]
    batches: Callable[[Wanted], Iterator[pl.DataFrame]]
    # The day from which a workbook counts its dates, where it says.
    day_zero: date | None = None


def open_records(
    path: Path, encoding: Encoding, allowance: Allowance, is_header: Callable[[list[str]], bool]
) -> Records:
    kind = container(path)
    if kind in ("parquet", "xlsx") and compression(path):
        raise InputError(f"{path}: {kind} files are compressed already. Unpack this one first.")
    if kind == "parquet":
        return Records(parquet_fields(path), lambda wanted: parquet_batches(path, wanted))
    if kind == "json":
        fields = json_fields(path, encoding, replace(allowance))
        return Records(fields, lambda wanted: _json_batches(path, wanted, encoding, allowance))
    header = find_header(path, encoding, is_header) or widest_row(path, encoding)
    return Records(
        header.names,
        lambda wanted: _table_batches(path, header, wanted, encoding, allowance),
        day_zero(path) if kind == "xlsx" else None,
    )


def parquet_batches(path: Path, wanted: Wanted) -> Iterator[pl.DataFrame]:
    def frames() -> Iterator[pl.DataFrame]:
        row = 1
        for frame in parquet_frames(path, list(set(wanted.values()))):
            columns = [as_text(path, frame[field]).alias(name) for name, field in wanted.items()]
            result = pl.DataFrame(columns).with_row_index("line", row)
            sizes = result.select(pl.col(pl.String).str.len_bytes()).sum_horizontal()
            if (oversized := result["line"].filter(sizes > MAX_RECORD_BYTES)).len():
                raise too_long(path, oversized[0])
            yield result
            row += frame.height

    return rebatch(frames(), BATCH_RECORDS, BATCH_BYTES)


def as_text(path: Path, column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        raise _not_one_value(path, column.name)
    if column.dtype.is_float():
        # pandas stores whole-number ids as floats once one of them is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _not_one_value(path: Path, field: str) -> InputError:
    return InputError(
        f"{path}: the field `{field}` holds a list or an object, not one value. "
        "Name another field in `corpus.columns`; an inner one is written `outer.inner`."
    )


def text_series(path: Path, field: str, values: list[Any]) -> pl.Series:
    is_number = bool(values) and type(values[0]) is int
    for dtype in (pl.Int64,) if is_number else (pl.String,):
        try:
            return pl.Series(values, dtype=dtype).cast(pl.String)
        except (TypeError, OverflowError, UnicodeError):
            continue
    if any(hasattr(value, "__len__") and not isinstance(value, str | bytes) for value in values):
        raise _not_one_value(path, field)
    return pl.Series([_scalar_text(value) for value in values], dtype=pl.String)


def _scalar_text(value: Any) -> str | None:
    if value is None or value != value:  # NaN is how pandas writes a missing value
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text.encode(errors="replace").decode()


def _json_batches(
    path: Path, wanted: Wanted, encoding: Encoding, allowance: Allowance
) -> Iterator[pl.DataFrame]:
    # A dotted name may be a key of its own, or lead into a nested object.
    keys = list({key for field in wanted.values() for key in (field, field.partition(".")[0])})

    def column(field: str, records: list[Any]) -> pl.Series:
        values = list(map(attrgetter(f"f{keys.index(field)}"), records))
        outer, dot, inner = field.partition(".")
        if dot:
            objects = map(attrgetter(f"f{keys.index(outer)}"), records)
            values = [
                nested.get(inner) if isinstance(nested, dict) else value
                for nested, value in zip(objects, values, strict=True)
            ]
        return text_series(path, field, values)

    def frames() -> Iterator[pl.DataFrame]:
        for lines, records in json_blocks(path, keys, encoding, allowance):
            yield _frame(lines, {name: column(field, records) for name, field in wanted.items()})

    return rebatch(frames(), BATCH_RECORDS, BATCH_BYTES)


def _frame(lines: Sequence[int], columns: dict[str, pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({"line": np.fromiter(lines, np.uint32), **columns})


def _table_batches(
    path: Path, header: Header, wanted: Wanted, encoding: Encoding, allowance: Allowance
) -> Iterator[pl.DataFrame]:
    pick = {name: itemgetter(header.names.index(field)) for name, field in wanted.items()}

    def frames() -> Iterator[pl.DataFrame]:
        rows = body_rows(path, header, encoding, allowance)
        while True:
            lines, block, size = [], [], 0
            for line, cells in rows:
                lines.append(line)
                block.append(cells)
                size += sum(map(len, cells))
                if size > BATCH_BYTES // 32:
                    break
            if not block:
                return
            yield _frame(
                lines,
                {name: pl.Series(map(get, block), dtype=pl.String) for name, get in pick.items()},
            )

    return rebatch(frames(), BATCH_RECORDS, BATCH_BYTES)


def rebatch(frames: Iterator[pl.DataFrame], rows: int, size: int) -> Iterator[pl.DataFrame]:
    """Join small frames until they reach a number of rows or of bytes."""
    held: list[pl.DataFrame] = []
    held_rows = held_size = 0.0
    for frame in frames:
        held.append(frame)
        held_rows += frame.height
        held_size += frame.estimated_size()
        if held_rows >= rows or held_size >= size:
            yield pl.concat(held, rechunk=True)
            held, held_rows, held_size = [], 0, 0
    if held_rows:
        yield pl.concat(held, rechunk=True)
