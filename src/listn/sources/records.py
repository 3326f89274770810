"""Batches of records from any container, as frames of text with a `line` column."""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.messages import InputError
from listn.sources.formats import compression, container
from listn.sources.json_records import JsonFile
from listn.sources.kinds import OPENING_BYTES, PADDING, is_json, refuse_by_content
from listn.sources.layouts import match_layout
from listn.sources.parquet import parquet_fields, parquet_frames
from listn.sources.platforms import HEADERLESS, LAYOUTS
from listn.sources.rows import Header, body_rows, day_zero, find_header, opening_rows, widest_row
from listn.sources.streams import (
    MAX_RECORD_BYTES,
    Allowance,
    Encoding,
    open_bytes,
    too_long,
    wrong_encoding,
)

BATCH_RECORDS = 50_000
BATCH_BYTES = 32 * 2**20
# Half an emoji is valid JSON, but cannot be stored as UTF-8.
_SURROGATE = re.compile("[\ud800-\udfff]")
# Output column -> the file's field.
Wanted = Mapping[str, str]


@dataclass(frozen=True)
class Records:
    fields: list[str]
    batches: Callable[[Wanted], Iterator[pl.DataFrame]]
    # The day from which a workbook counts its dates, where it says.
    day_zero: date | None = None
    is_json: bool = False
    # The accounts that it lists apart from its posts, as they are met.
    people: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    # The fields of the replies that are nested in its posts, likewise.
    of_replies: dict[str, None] = dataclasses.field(default_factory=dict)


def opening_of(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(OPENING_BYTES)


def _json_records(path: Path, opening: bytes, columns: Wanted, allowance: Allowance) -> Records:
    if opening[:2] in (b"\xff\xfe", b"\xfe\xff"):
        raise wrong_encoding(path, Encoding(setting=None))
    if opening.strip(PADDING) and not re.search(rb"(?m)^\s*[{[]", opening.lstrip(PADDING)):
        raise InputError(
            f"{path} is read as JSON, by its name, but holds something else. If it is a table, "
            "end its name in .csv."
        )
    file = JsonFile(path, opening, columns, allowance)

    def batches(wanted: Wanted) -> Iterator[pl.DataFrame]:
        for lines, values in file.blocks(list(wanted.values())):
            texts = {name: text_series(path, one, values(one)) for name, one in wanted.items()}
            yield _frame(lines, texts)

    return Records(
        file.fields, batches, is_json=True, people=file.finder.people, of_replies=file.of_replies
    )


def _headerless(path: Path, encoding: Encoding) -> Header | None:
    for row in opening_rows(path, encoding):
        for pattern, names in HEADERLESS.items():
            if len(row.names) == len(names) and re.match(pattern, "\n".join(row.names)):
                return replace(row, names=names, line=row.line - 1)
    return None


def open_records(
    path: Path, encoding: Encoding, allowance: Allowance, columns: Wanted, required: tuple[str, ...]
) -> Records:
    """`columns` are the user's, and a header is a row that then has the `required` roles."""
    kind = container(path)
    if kind in ("parquet", "xlsx") and compression(path):
        raise InputError(f"{path}: {kind} files are compressed already. Unpack this one first.")
    if kind == "parquet":
        return Records(parquet_fields(path, holds_posts=True), partial(parquet_batches, path))
    if kind != "xlsx":
        refuse_by_content(path, opening := opening_of(path))
        if kind == "json" or is_json(opening):
            return _json_records(path, opening, columns, allowance)

    def is_header(names: list[str]) -> bool:
        return not match_layout(names, columns, LAYOUTS).missing(required)

    found = find_header(path, encoding, is_header) or _headerless(path, encoding)
    header = found or widest_row(path, encoding)
    return Records(
        header.names,
        lambda wanted: _table_batches(path, header, wanted, encoding, allowance),
        day_zero(path) if kind == "xlsx" else None,
    )


def parquet_batches(path: Path, wanted: Wanted) -> Iterator[pl.DataFrame]:
    row = 1
    for frame in parquet_frames(path, list(set(wanted.values()))):
        columns = [as_text(path, frame[field]).alias(name) for name, field in wanted.items()]
        result = pl.DataFrame(columns).with_row_index("line", row)
        sizes = result.select(pl.col(pl.String).str.len_bytes()).sum_horizontal()
        if (oversized := result["line"].filter(sizes > MAX_RECORD_BYTES)).len():
            raise too_long(path, oversized[0])
        yield result
        row += frame.height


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
    with contextlib.suppress(TypeError, OverflowError, UnicodeError):
        if is_number:
            return pl.Series(values, dtype=pl.Int64).cast(pl.String)
        return pl.Series(values, dtype=pl.String)
    if any(hasattr(value, "__len__") and not isinstance(value, str | bytes) for value in values):
        raise _not_one_value(path, field)
    return pl.Series([_scalar_text(value) for value in values], dtype=pl.String)


def _scalar_text(value: Any) -> str | None:
    if value is None or value != value:  # NaN is how pandas writes a missing value
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return _SURROGATE.sub(" ", text)


def _frame(lines: Sequence[int], columns: dict[str, pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({"line": np.fromiter(lines, np.uint32), **columns})


def _table_batches(
    path: Path, header: Header, wanted: Wanted, encoding: Encoding, allowance: Allowance
) -> Iterator[pl.DataFrame]:
    pick = {name: itemgetter(header.names.index(field)) for name, field in wanted.items()}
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
        texts = {name: pl.Series(map(get, block), dtype=pl.String) for name, get in pick.items()}
        yield _frame(lines, texts)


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
