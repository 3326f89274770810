"""How long `listn review` keeps its user waiting."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

from harness import ENVIRONMENT

LABELS = 40


def reviewing(folder: Path) -> dict[str, float]:
    """Seconds. Its labels are deleted afterwards."""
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
        for path in folder.glob("reviews/*benchmark*"):
            path.unlink()
    return {
        "ready": ready,
        "the next word, median": median(times["change"]),
        "a concordance, median": median(times["uses"]),
        "a concordance, slowest": max(times["uses"]),
    }
