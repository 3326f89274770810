"""Running the workflow for a benchmark, and printing what was measured."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import yaml

from listn.store.paths import PROJECT

CORES = 2
# As it was before any benchmark limited its own threads. Jobs look for `python` on the path.
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
# Or a checkout with no bytecode yet would compile its source again in every job.
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Cost:
    seconds: float
    # Peaks: of all processes together, and of the largest one.
    gigabytes: float
    largest_job: float


def measure_command(command: Sequence[str], folder: Path) -> Cost:
    began, total, largest = time.perf_counter(), 0, 0
    with (folder / "output.log").open("w") as output:
        process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=output, stderr=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [
                    one.memory_info().rss for one in (process, *process.children(recursive=True))
                ]
                total, largest = max(total, sum(sizes)), max(largest, *sizes)
            with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.2)
    if process.returncode:
        sys.exit((folder / "output.log").read_text()[-3000:])
    return Cost(time.perf_counter() - began, total / 1e9, largest / 1e9)


def listn(folder: Path, *arguments: str) -> Cost:
    return measure_command([sys.executable, "-m", "listn.cli", *arguments], folder)


def build(folder: Path, settings: dict[str, Any], *targets: str, checkout: Path = PROJECT) -> Cost:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    # Another checkout has its own Python and libraries.
    start = [sys.executable, "-m", "snakemake"] if checkout == PROJECT else [str(checkout / "run")]
    command = [*start, *(f"results/{name}" for name in targets)]
    command += ["--snakefile", str(checkout / "Snakefile"), "--cores", str(CORES)]
    return measure_command([*command, "--configfile", "config.yaml"], folder)


def build_afresh(
    folder: Path, settings: dict[str, Any], target: str, checkout: Path = PROJECT
) -> Cost:
    shutil.rmtree(folder, ignore_errors=True)
    return build(folder, settings, target, checkout=checkout)


def quickest(costs: Iterable[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.seconds)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
