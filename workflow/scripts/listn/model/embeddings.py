"""The stored form of a fit, the same for both solvers. Reading it needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from listn.messages import InputError
from listn.store import read_json, scan_parquet, write_json

FORMAT = 1


def _write_table(path: Path, table: np.ndarray, steps: list[str], keys: list[pl.DataFrame]) -> None:
    """A row group per step: step, the keys, d0, d1, ..., bias."""
    names = [*(f"d{number}" for number in range(table.shape[2] - 1)), "bias"]
    frames = (
        key.select(pl.lit(step).alias("step"), pl.all())
        .hstack(pl.DataFrame(np.ascontiguousarray(values.T, np.float32), names, orient="col"))
        .to_arrow()
        for step, key, values in zip(steps, keys, table, strict=True)
    )
    first = next(frames)
    plain = {"compression": "none", "use_dictionary": ["step"], "write_statistics": ["step"]}
    with pq.ParquetWriter(path, first.schema, **plain) as writer:
        writer.write_table(first)
        for frame in frames:
            writer.write_table(frame)


def write_embeddings(
    folder: Path,
    tables: list[np.ndarray],
    words: pl.Series,
    active: list[np.ndarray],
    record: dict[str, Any],
) -> None:
    """`tables` are U, W and perhaps V. `record` tells how the fit went, and names its steps."""
    folder.mkdir(parents=True, exist_ok=True)
    users = [pl.DataFrame({"active": flags}).with_row_index("user") for flags in active]
    keys = {"users": users, "words": [words.to_frame("word")] * len(active), "contexts": users}
    for (name, key), table in zip(keys.items(), tables, strict=False):
        _write_table(folder / f"{name}.parquet", table, record["steps"], key)
    write_json({"format": FORMAT} | record, folder / "fit.json")


@dataclass(frozen=True)
class Vectors:
    vectors: np.ndarray
    bias: np.ndarray


@dataclass(frozen=True)
class Embeddings:
    folder: Path

    @cached_property
    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = read_json(self.folder / "fit.json")
        if record["format"] > FORMAT:
            raise InputError(f"{self.folder} was fitted by a newer LISTN. Upgrade to read it.")
        return record

    @property
    def steps(self) -> list[str]:
        return list(self.record["steps"])

    def _step(self, name: str, step: str) -> pl.LazyFrame:
        return scan_parquet(self.folder / f"{name}.parquet").filter(pl.col.step == step)

    @cached_property
    def vocabulary(self) -> pl.Series:
        return self._step("words", self.steps[0]).select("word").collect().to_series()

    def words(self, step: str) -> Vectors:
        return _vectors(self._step("words", step).drop("word").collect())

    def directions(self, steps: list[str]) -> np.ndarray:
        """Each word's mean vector over some steps, at unit length."""
        total = self.words(steps[0]).vectors.copy(order="C")
        for step in steps[1:]:
            total += self.words(step).vectors
        return unit_length(total)

    def users(self, step: str) -> tuple[np.ndarray, Vectors]:
        """The ids and vectors of the users who are active at a step."""
        frame = self._step("users", step).filter("active").collect()
        return frame["user"].to_numpy(), _vectors(frame)


def _vectors(frame: pl.DataFrame) -> Vectors:
    return Vectors(frame.select(pl.col(r"^d\d+$")).to_numpy(), frame["bias"].to_numpy())


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
