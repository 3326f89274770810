"""Clearing away what belongs to an earlier corpus, which Snakemake leaves unless asked for it."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from listn.launch.fingerprint import checksum
from listn.launch.job import RECEIPTS
from listn.launch.sources import RESULTS, Sources

OUTDATED = RESULTS / "outdated"
_ACCOUNT, _STEPS = RESULTS / "ingest.json", RESULTS / "corpus" / "steps.json"
_LAST_CORPUS = RECEIPTS.with_name("corpus")


def _prune(folder: Path, kept: set[str]) -> None:
    for path in folder.glob("*/"):
        if path.is_dir() and path.name not in kept:
            shutil.rmtree(path)


def clear_outdated(sources: Sources, outputs: Iterable[str], current: Iterable[str]) -> list[str]:
    """Of all rules' `outputs`, those in `current` were checked by this run.

    Returns the names of the results that were set aside.
    """
    checked = set(map(Path, current))
    if _ACCOUNT not in checked or not _STEPS.exists():
        return []
    _prune(RESULTS / "posts", set(sources.posts))
    steps = {step["name"] for step in json.loads(_STEPS.read_bytes())}
    for folder in ("tokens", "phrased", "matrices"):
        _prune(RESULTS / folder, steps)

    corpus = " ".join(checksum(path) for path in (_ACCOUNT, *sources.tallies) if path.exists())
    stale = []
    if _LAST_CORPUS.exists() and _LAST_CORPUS.read_text() != corpus:
        unchecked = sorted(set(map(Path, outputs)) - checked)
        stale = [path for path in unchecked if path.parent == RESULTS and path.exists()]
    for path in stale:
        OUTDATED.mkdir(exist_ok=True)
        path.replace(OUTDATED / path.name)
    _LAST_CORPUS.write_text(corpus)
    return [path.name for path in stale]
