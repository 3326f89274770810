"""Keeping results/ true to its provenance. Snakemake refreshes only what it is asked for."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from listn.launch.fingerprint import PACKAGE, STATE, write_whole
from listn.launch.sheets import SHEETS
from listn.launch.sources import RESULTS, SIMULATION, Sources
from listn.messages import InputError

OUTDATED, PROVENANCE = RESULTS / "outdated", RESULTS / "provenance"
# Set for the Snakemake that is asked which results are outdated.
ASKING = "LISTN_ASKING"
_LAST_STATE = STATE / "state"


def refuse_to_replace_a_study() -> None:
    """For a run of the simulation."""
    account = RESULTS / "ingest.json"
    read = (json.loads(path.read_bytes())["path"] for path in RESULTS.glob("posts/*/tally.json"))
    if account.exists():
        is_real = not json.loads(account.read_bytes())["simulated"]
    else:
        is_real = any(Path(path).parent != SIMULATION for path in read)
    if is_real:
        raise InputError(
            f"{RESULTS.resolve()} holds a study of real posts, and with no `corpus.paths` this run "
            "would replace it with the simulation. Give the study's settings with `--configfile` "
            f"(the last ones are in {PROVENANCE / 'config.yaml'}), or run the simulation elsewhere "
            "with `--directory`."
        )


def results_for_people(outputs: Iterable[str], sources: Sources) -> list[Path]:
    """Those of the rules' outputs that people open, and so may have edited."""
    files = {Path(path) for path in outputs if Path(path).parent in (RESULTS, SHEETS)}
    brought = {path.resolve() for path in sources.stamps}
    for path in files:
        if path.parent == RESULTS and path.resolve() in brought:
            raise InputError(
                f"The settings name {path}, which the workflow writes itself. Copy it to a place "
                f"outside {RESULTS}/, and name the copy."
            )
    return sorted(path for path in files if path.is_file() and path.resolve() not in brought)


def _would_rebuild(files: list[Path], snakefile: str, config: dict[str, Any]) -> list[Path]:
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir=STATE) as settings:
        json.dump(config, settings)
        settings.flush()
        command = [sys.executable, "-m", "snakemake", "--snakefile", snakefile, "--summary"]
        command += ["--rerun-triggers", "mtime", "params", "input", "code"]
        command += ["--configfile", settings.name, "--", *map(str, files)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {ASKING: "1"}
        )
    rows = (line.split("\t") for line in done.stdout.splitlines())
    current = {Path(row[0]) for row in rows if row[-1] == "no update"}
    return [path for path in files if path not in current]


def set_aside(
    files: list[Path], snakefile: str, config: dict[str, Any], sources: Sources
) -> list[Path]:
    """Before any job, move the `files` that these settings, inputs and code would not make."""
    code = [path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))]
    state = hashlib.sha256(repr((config, sources.stamps, code)).encode()).hexdigest()
    if _LAST_STATE.exists() and _LAST_STATE.read_text() == state:
        return []
    stale = _would_rebuild(files, snakefile, config) if files else []
    if stale:
        # What was set aside before moves down a level, so nothing is ever overwritten.
        earlier = [
            path for path in OUTDATED.glob("*") if path.is_file() or path.name == "provenance"
        ]
        archive = OUTDATED / f"before {datetime.now(UTC):%Y-%m-%d %H.%M.%S.%f}"
        for path in earlier:
            archive.mkdir(exist_ok=True)
            path.rename(archive / path.name)
        OUTDATED.mkdir(exist_ok=True)
        if PROVENANCE.exists():
            shutil.copytree(PROVENANCE, OUTDATED / PROVENANCE.name)
        for path in stale:
            path.rename(OUTDATED / path.name)
    write_whole(_LAST_STATE, state)
    return stale


def prune(sources: Sources) -> None:
    """After a run, delete the copies of posts that have left the corpus."""
    if not (RESULTS / "ingest.json").exists():
        return
    steps = json.loads((RESULTS / "ingest.json").read_bytes())["posts_per_step"]
    kept = {"posts": sources.posts, "tokens": steps, "phrased": steps, "matrices": steps}
    for folder, names in kept.items():
        for path in (RESULTS / folder).glob("*/"):
            if path.name not in names:
                shutil.rmtree(path)
