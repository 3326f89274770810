"""Writing what stages hand on: Parquet with a declared schema, JSON, and CSV for people."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

Schema = Mapping[str, Any]


def conform(frame: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    return frame.select(pl.col(name).cast(dtype) for name, dtype in schema.items())


def write_parquet(frame: pl.DataFrame, path: Path, schema: Schema) -> None:
    conform(frame, schema).write_parquet(path, compression="lz4", row_group_size=2**19)


def read_parquet(path: Path, *columns: str) -> pl.DataFrame:
    return pl.read_parquet(path, columns=list(columns) or None, glob=False)


def scan_parquet(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False)


def write_csv(frame: pl.DataFrame, path: Path) -> None:
    """Write a table in which no text can be taken for a spreadsheet formula."""
    frame.with_columns(
        pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1"),
        pl.col(pl.Float32, pl.Float64).cast(pl.Float64).round_sig_figs(7),
    ).write_csv(path)


def write_json(value: object, path: Path) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
