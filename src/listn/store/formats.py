"""Values to files and back. A file's suffix says how."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.machine import ahead
from listn.store.paths import RESULTS, SCRATCH
from listn.store.whole import replacing
from listn.text.spreadsheet import FORMULA

# Small groups let a concordance fetch one post without unpacking a month.
POSTS_ROW_GROUP = 16_384


def as_text_only(table: pl.DataFrame) -> pl.DataFrame:
    """For a CSV: no text can be taken for a spreadsheet's formula."""
    return table.with_columns(
        pl.col(pl.String).str.replace(FORMULA, "'$1"),
        pl.col(pl.Float32, pl.Float64).cast(pl.Float64).round_sig_figs(7),
    )


def _write_batches(batches: Iterable[pl.DataFrame], path: Path, **options: Any) -> None:
    """No row group holds parts of two batches, so a reader can skip those it does not want."""
    import pyarrow.parquet as pq

    # Polars' own form of strings saves copying every post.
    tables = ahead(batch.to_arrow(compat_level=pl.CompatLevel.newest()) for batch in batches)
    first, rows = next(tables), options.pop("rows", None)
    with pq.ParquetWriter(path, first.schema, store_schema=False, **options) as writer:
        writer.write_table(first, rows)
        for table in tables:
            writer.write_table(table, rows)


@dataclass(frozen=True)
class Folder:
    """A study's working directory."""

    root: Path
    simulated: bool = False
    # Called before any file takes its name.
    check: Callable[[], None] | None = None

    def has(self, name: str) -> bool:
        return (self.root / name).exists()

    def scan(self, name: str) -> pl.LazyFrame:
        return pl.scan_parquet((self.root / name).absolute(), glob=False)

    def read(self, name: str) -> Any:
        path = self.root / name
        if path.suffix == ".parquet":
            return self.scan(name).collect()
        if path.suffix == ".npy":
            return np.load(path, mmap_mode="r")
        if path.suffix == ".csv":
            return pl.read_csv(path, glob=False, infer_schema_length=None)
        return json.loads(path.read_bytes()) if path.suffix == ".json" else path.read_bytes()

    def write(self, name: str, value: Any) -> None:
        suffix = Path(name).suffix
        with replacing(self.root / name, self.check) as path:
            if suffix == ".parquet":
                value.lazy().collect().write_parquet(path, compression="lz4", row_group_size=2**19)
            elif suffix == ".csv":
                if Path(name).parent == RESULTS:
                    value = value.with_columns(simulated=self.simulated)
                as_text_only(value).write_csv(path)
            elif suffix == ".npy":
                with path.open("wb") as file:
                    np.save(file, value)
            elif suffix == ".json":
                path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", "utf-8")
            else:
                path.write_bytes(value.encode() if isinstance(value, str) else value)

    def write_posts(self, name: str, batches: Iterable[pl.DataFrame]) -> pl.LazyFrame:
        """There must be a batch, if only an empty one."""
        options = {"use_dictionary": ["community"], "write_statistics": ["time", "record"]}
        with replacing(self.root / name, self.check) as path:
            _write_batches(batches, path, rows=POSTS_ROW_GROUP, compression="lz4", **options)
        return self.scan(name)

    def write_steps(self, name: str, table: pl.LazyFrame) -> None:
        """Dense numbers, which do not compress, with a row group for each step."""
        options = {"use_dictionary": ["step"], "write_statistics": ["step"]}
        with replacing(self.root / name, self.check) as path:
            whole = table.collect()
            sizes = whole["step"].rle().struct["len"]
            parts = map(whole.slice, sizes.cum_sum() - sizes, sizes, strict=True)
            _write_batches(parts, path, compression="none", **options)

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """An empty folder for a while. What a killed job left there is cleared by its next try."""
        folder = self.root / SCRATCH / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            yield folder.absolute()
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def spool(self) -> Iterator[Callable[[Iterable[pl.DataFrame]], pl.LazyFrame]]:
        """A way to keep posts on disk for a while."""
        numbers = count()
        with self.scratch("posts") as folder:
            yield lambda batches: self.write_posts(f"{folder}/{next(numbers)}.parquet", batches)
