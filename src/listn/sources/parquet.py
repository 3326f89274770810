"""Reading Parquet in bounded memory, however far its compression expands."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from listn.sources.archives import unpacked
from listn.sources.nesting import refuse_nested_replies
from listn.sources.streams import MAX_RECORD_BYTES, damaged, too_long

MOST_ROWS, MOST_BYTES = 50_000, 128 * 2**20
# Posts pack to a twentieth at best.
MOST_PACKING = 1000


@contextmanager
def _open(path: Path, coded: list[str] | None = None) -> Iterator[pq.ParquetFile]:
    try:
        options = {"pre_buffer": False, "buffer_size": 2**20, "read_dictionary": coded}
        with unpacked(path) as whole, pq.ParquetFile(whole, **options) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise damaged(path, error) from None


def _flattened(table: pa.Table) -> pa.Table:
    """With a column for each field at any depth, named `outer.inner`."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def parquet_fields(path: Path, holds_posts: bool = False) -> list[str]:
    with _open(path) as file:
        schema = _flattened(pa.Table.from_batches([], file.schema_arrow)).schema
    for field in schema if holds_posts else ():
        if pa.types.is_struct(getattr(field.type, "value_type", pa.null())):
            refuse_nested_replies(path, field.name)
    return schema.names


def _record_bytes(coded: pq.ParquetFile, group: int, fields: list[str]) -> int:
    """How large a row group's values are once unpacked, found without unpacking them.

    A plain column shows its size in the metadata. A dictionary holds a repeated value only once,
    so there the longest entry counts.
    """
    metadata = coded.metadata.row_group(group)
    chunks = [metadata.column(number) for number in range(metadata.num_columns)]
    largest = 1
    for chunk in (chunk for chunk in chunks if chunk.path_in_schema in fields):
        size = chunk.total_uncompressed_size
        largest = max(largest, size // metadata.num_rows)
        # A few huge values among many small ones hide from the mean, but not from this.
        if size > max(2 * MOST_BYTES, MOST_PACKING * chunk.total_compressed_size):
            return size
        may_be_long = size > MOST_BYTES // MOST_ROWS
        if chunk.has_dictionary_page and may_be_long and largest <= MAX_RECORD_BYTES:
            first = next(coded.iter_batches(1, [group], [chunk.path_in_schema]))
            column = _flattened(pa.Table.from_batches([first])).column(0).chunk(0)
            if pa.types.is_dictionary(column.type):
                entries = pl.Series(column.dictionary).cast(pl.Binary).bin.size()
                largest = max(largest, int(entries.to_numpy().max(initial=0)))
    return largest


def parquet_frames(path: Path, fields: list[str]) -> Iterator[pl.DataFrame]:
    with _open(path) as file:
        texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
        with _open(path, texts) as coded:
            first_row = 1
            for group in range(file.num_row_groups):
                if not (rows := file.metadata.row_group(group).num_rows):
                    continue
                size = _record_bytes(coded, group, fields)
                if size > MAX_RECORD_BYTES:
                    raise too_long(path, f"{first_row} to {first_row + rows - 1}")
                for batch in file.iter_batches(min(MOST_BYTES // size, MOST_ROWS), [group], fields):
                    yield pl.DataFrame(_flattened(pa.Table.from_batches([batch])))
                first_row += rows
