"""Around a run: the lock, what is said at the end, and provenance."""

import contextlib
import fcntl
import json
import os
import platform
import shutil
import sys
import uuid
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NoReturn

import yaml

from listn import __version__
from listn.launch.fingerprint import checksum, write_whole
from listn.launch.job import CURRENT_RUN, OWN_RUN, RECEIPTS
from listn.launch.outdated import OUTDATED
from listn.launch.sources import RESULTS, Sources
from listn.messages import listing

_held_locks: list[IO[str]] = []


def stop(message: object) -> NoReturn:
    """End the run with one plain message. Snakemake would wrap an exception in a traceback."""
    print(f"\nError: {message}", file=sys.stderr, flush=True)
    sys.stdout.flush()
    os._exit(1)


def begin() -> None:
    """Unlike Snakemake's own lock, this one goes when its process is killed."""
    RECEIPTS.parent.mkdir(parents=True, exist_ok=True)
    _held_locks.append((RECEIPTS.parent / "lock").open("w"))
    try:
        fcntl.flock(_held_locks[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        stop(f"Another run is at work in {Path.cwd()}. Wait for it, or stop it.")
    except OSError:
        print("This file system has no locks: start one run at a time here.", file=sys.stderr)
    os.environ[OWN_RUN] = uuid.uuid4().hex
    write_whole(CURRENT_RUN, os.environ[OWN_RUN])
    shutil.rmtree(RECEIPTS, ignore_errors=True)


def _receipts() -> list[dict[str, Any]]:
    receipts = []
    for path in sorted(RECEIPTS.glob("*.json"), key=lambda path: path.stat().st_mtime_ns):
        with contextlib.suppress(ValueError):  # a full disk leaves one empty
            receipts.append(json.loads(path.read_bytes()))
    return receipts


def _say(lines: list[str]) -> None:
    if lines:
        print("", *dict.fromkeys(lines), "", sep="\n", file=sys.stderr, flush=True)


def _moved(set_aside: list[Path]) -> list[str]:
    gone = [path.name for path in set_aside if not path.exists()]
    text = f"Results of an earlier corpus or settings are now in {OUTDATED}: {listing(gone)}."
    return [text] * bool(gone)


def report_failure(set_aside: list[Path]) -> None:
    errors = [f"Error: {receipt['error']}" for receipt in _receipts() if receipt["error"]]
    errors = errors or ["Error: a job was stopped from outside, perhaps for its memory or time."]
    _say(_moved(set_aside) + errors)


def report_success(simulated: bool, said: list[str], set_aside: list[Path]) -> None:
    notices = said + [text for receipt in _receipts() for text in receipt["notices"]]
    _say(
        notices + _moved(set_aside) + ["These results are for the simulated community."] * simulated
    )


def save_provenance(config: dict[str, Any], sources: Sources, finished: bool) -> None:
    folder = RESULTS / "provenance"
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / "run.json"
    # Jobs that did not need to run again keep the versions that they ran with.
    versions = json.loads(record.read_bytes())["versions"] if record.exists() else {}
    versions |= {"listn": __version__, "snakemake": version("snakemake")}
    versions |= {"python": platform.python_version()}
    for receipt in _receipts():
        versions |= receipt["versions"]
    # Ingest has already hashed the large files.
    tallies = sources.tallies
    inputs = {
        str(path): json.loads(tally.read_bytes())["sha256"]
        for path, tally in zip(sources.posts.values(), tallies, strict=True)
        if tally.exists()
    }
    others = {*sources.tables, *sources.brought(sources.posts.values())} - {*sources.posts.values()}
    inputs |= {str(path): checksum(path) for path in sorted(others) if finished and path.exists()}
    run = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds") if finished else None,
        "command": sys.argv[1:],
        "versions": versions,
        "inputs": inputs,
        "posts": [str(tally.with_name("posts.parquet")) for tally in tallies],
    }
    write_whole(record, json.dumps(run, indent=2))
    write_whole(folder / "config.yaml", yaml.safe_dump(config, sort_keys=False))
