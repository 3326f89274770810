"""The table of validation trials."""

from pathlib import Path

import polars as pl

from listn.store import read_json, write_csv


def tabulate_trials(trials: list[Path], table: Path) -> None:
    rows = pl.DataFrame([read_json(path) for path in trials], infer_schema_length=None)
    write_csv(rows.sort("held_out_loss", maintain_order=True), table)
