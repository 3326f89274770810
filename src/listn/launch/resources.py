"""Memory and time for a job, from the size of its input."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from listn.sources.archives import on_disk

Estimate = Callable[..., int]


def _megabytes(paths: Any) -> float:
    """Counts what is inside a folder, which Snakemake's own `input.size_mb` does not."""
    total = 0
    for path in {on_disk(Path(path)) for path in paths}:
        files = path.rglob("*") if path.is_dir() else [path]
        total += sum(file.stat().st_size for file in files if file.is_file())
    return total / 2**20


def scaled(
    base: float,
    per_megabyte: float = 0,
    most: float = float("inf"),
    files: Callable[[Any], list[Path]] | None = None,
) -> Estimate:
    """`base` and a share of the size of the input, or of `files`, doubled at each retry."""

    def estimate(wildcards: Any, input: Any, attempt: int) -> int:
        size = per_megabyte and _megabytes(files(wildcards) if files else input)
        return int(min(base + per_megabyte * size, most) * 2 ** (attempt - 1))

    return estimate
