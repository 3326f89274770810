"""Small tables with known columns: counts, categories and labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from listn.messages import InputError, listing
from listn.sources.formats import container, field_key
from listn.sources.parquet import parquet_fields
from listn.sources.records import parquet_batches
from listn.sources.rows import Header, Row, body_rows, find_header, opening_rows, widest_row
from listn.sources.streams import Allowance, Encoding

Columns = Mapping[str, Sequence[str]]
WORD_COLUMN = ("word", "words", "term", "terms", "token", "keyword", "expression")


def position(keys: list[str], names: Sequence[str]) -> int | None:
    return next((keys.index(name) for name in names if name in keys), None)


def locate(
    path: Path, columns: Columns, encoding: Encoding, is_value: Callable[[str], bool] | None = None
) -> tuple[Header, list[int]] | None:
    """The header and the place of each column.

    Two columns with no header are accepted when `is_value` knows the second.
    """

    def places(keys: list[str]) -> list[int]:
        found = (position(keys, names) for names in columns.values())
        return [place for place in found if place is not None]

    header = find_header(path, encoding, lambda keys: len(set(places(keys))) == len(columns))
    if header:
        return header, places([field_key(name) for name in header.names])
    if is_value:
        for row in opening_rows(path, encoding):
            if row.line == 1 and len(row.names) == 2 and is_value(row.names[1]):
                return replace(row, names=["", ""], line=0), [0, 1]
    return None


def read_table(
    path: Path, columns: Columns, encoding: Encoding, is_value: Callable[[str], bool] | None = None
) -> Iterator[Row]:
    """Each row's line and its cells, trimmed, in the order of `columns`."""
    if container(path) == "parquet":
        yield from _parquet_rows(path, columns)
        return
    located = locate(path, columns, encoding, is_value)
    if located is None:
        raise _no_header(path, columns, widest_row(path, encoding).names)
    header, places = located
    for line, cells in body_rows(path, header, encoding, Allowance(path), pad=True):
        yield line, [cells[place].strip() for place in places]


def _no_header(path: Path, columns: Columns, found: list[str]) -> InputError:
    return InputError(
        f"{path} needs a header row with the columns {' and '.join(columns)}. "
        f"It has: {listing(name[:40] for name in found if name) or 'nothing'}."
    )


def _parquet_rows(path: Path, columns: Columns) -> Iterator[Row]:
    fields = parquet_fields(path)
    places = [position([field_key(name) for name in fields], names) for names in columns.values()]
    wanted = [fields[place] for place in places if place is not None]
    if len(wanted) < len(columns):
        raise _no_header(path, columns, fields)
    for batch in parquet_batches(path, dict(zip(columns, wanted, strict=True))):
        for line, *cells in batch.select("line", *columns).iter_rows():
            yield line, ["" if cell is None else str(cell).strip() for cell in cells]
