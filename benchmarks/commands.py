"""How long each command and library call keeps its user waiting, in studies that speed.py built."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

import polars as pl
import yaml

from harness import ENVIRONMENT, build, listn, print_table, seconds
from listn import load_run
from listn.run import Run

LABELS = 40


def reviewing(folder: Path) -> dict[str, float]:
    """It leaves its labels, which make a glossary."""
    began, command = time.perf_counter(), [sys.executable, "-m", "listn.cli", "review"]
    command += ["--annotator", "benchmark"]
    server = subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    )
    times: dict[str, list[float]] = {}
    try:
        assert server.stdout
        address, token = server.stdout.readline().split()[1].split("?token=")
        ready = time.perf_counter() - began

        def ask(name: str, **fields: str) -> Any:
            headers = {"X-Token": token, "Content-Type": "application/json"}
            asked = time.perf_counter()
            with urlopen(
                Request(f"{address}api/{name}", json.dumps(fields).encode(), headers)
            ) as reply:
                answer = json.load(reply)
            times.setdefault(name, []).append(time.perf_counter() - asked)
            return answer

        queue = ask("queue")
        for number in range(LABELS):
            word = queue["next"]["word"]
            ask("uses", word=word, count="8")
            queue = ask("change", word=word, label="in-group" if number % 3 else "no")
    finally:
        server.kill()
        server.communicate()
    return {
        "listn review: ready": ready,
        "listn review: the next word, median": median(times["change"]),
        "listn review: a concordance, median": median(times["uses"]),
        "listn review: a concordance, slowest": max(times["uses"]),
    }


def commands(folder: Path, posts: str, word: str, steps: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        lines = {
            "init": ["init", f"{out}/study", posts],
            "explain": ["explain", word],
            "examples": ["examples", word],
            "plot": ["plot", word, "-o", f"{out}/use.png"],
            "compare, two steps": ["compare", steps[0], steps[-1]],
            "compare, a sub-group": ["compare", "subgroup:1"],
            "tag": ["tag", posts, "-o", f"{out}/tagged.csv"],
        }
        return {f"listn {name}": listn(folder, *line).seconds for name, line in lines.items()}


def calls(folder: Path, word: str) -> dict[str, float]:
    """Each includes `load_run`, so that none finds what another has read."""
    works: dict[str, Callable[[Run], object]] = {
        "lexicon": Run.lexicon,
        "neighbours": lambda run: run.neighbours(word),
        "course": lambda run: run.course(word),
        "course by community": lambda run: run.course(word, "community"),
        "subgroups": Run.subgroups,
        "embeddings": lambda run: run.embeddings().words(run.embeddings().steps[0]).vectors,
        "glossary": Run.glossary,
    }

    def timed(work: Callable[[Run], object]) -> float:
        return seconds(lambda: work(load_run(folder, progress=False)))

    return {f"Run.{name}": timed(work) for name, work in works.items()}


def waits(folder: Path) -> dict[str, float]:
    settings = yaml.safe_load((folder / "config.yaml").read_text())
    build(folder, settings, "lexicon.csv")
    simulated = [str(folder / "results/simulation/posts.parquet")]
    posts = settings.get("corpus", {}).get("paths", simulated)[0]
    word, steps = pl.read_csv(folder / "results/lexicon.csv")["word"][0], load_run(folder).steps
    try:
        times = reviewing(folder) | commands(folder, posts, word, steps) | calls(folder, word)
        return times | {"Then glossary.csv": build(folder, settings, "glossary.csv").seconds}
    finally:
        for path in folder.glob("reviews/*benchmark*"):
            path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=Path, nargs="+", help="such as WORK/warming and WORK/run")
    times = {folder.name: waits(folder.resolve()) for folder in parser.parse_args().studies}
    names = next(iter(times.values()))
    print_table(
        ["Seconds", *times], ([name, *(one[name] for one in times.values())] for name in names)
    )


if __name__ == "__main__":
    main()
