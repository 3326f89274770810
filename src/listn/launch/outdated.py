"""Keeping results/ true to its provenance. Snakemake refreshes only what it is asked for."""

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

from listn.messages import InputError
from listn.store import paths
from listn.store.paths import OUTDATED, PROVENANCE, RESULTS

# Set for the Snakemake that is asked which results are outdated.
ASKING = "LISTN_ASKING"
# It stays once real posts have been read here, whatever a later run fails at or sets aside.
REAL_STUDY = RESULTS / "corpus" / "holds-real-posts"
_ACCOUNT = Path(paths.CENSUS["summary"])


def holds_real_study() -> bool:
    return REAL_STUDY.exists() or (
        _ACCOUNT.exists() and not json.loads(_ACCOUNT.read_bytes())["simulated"]
    )


def refuse_to_replace_a_study() -> None:
    """For a run of the simulation."""
    if holds_real_study():
        raise InputError(
            f"{RESULTS.resolve()} holds a study of real posts, and with no `corpus.paths` this run "
            "would replace it with the simulation. Give the study's settings with `--configfile` "
            f"(the last ones are in {PROVENANCE / 'config.yaml'}), or run the simulation elsewhere "
            "with `--directory`. A study saved from a table needs its posts in a file first."
        )


def results_for_people(outputs: Iterable[str], brought: Iterable[Path]) -> list[Path]:
    """Those of the rules' outputs that people open, and so may have edited."""
    files = {Path(path) for path in outputs if Path(path).parent in (RESULTS, paths.SHEETS)}
    names = {path.name for path in files}
    named = {path.resolve() for path in brought if path.name in names or path.is_symlink()}
    for path in files:
        if path.parent == RESULTS and path.resolve() in named:
            raise InputError(
                f"The settings name {path}, which the workflow writes itself. Copy it to a place "
                f"outside {RESULTS}/, and name the copy."
            )
    return sorted(path for path in files if path.is_file() and path.resolve() not in named)


def would_rebuild(files: list[Path], config: dict[str, Any]) -> list[Path]:
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir=paths.STATE) as settings:
        json.dump(config, settings)
        settings.flush()
        command = [sys.executable, "-m", "snakemake", "--snakefile", f"{paths.PROJECT}/Snakefile"]
        command += ["--summary", "--rerun-triggers", "mtime", "params", "input"]
        command += ["--configfile", settings.name, "--", *map(str, files)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {ASKING: "1"}
        )
    rows = (line.split("\t") for line in done.stdout.splitlines())
    current = {Path(row[0]) for row in rows if row[-1] == "no update"}
    return [path for path in files if path not in current]


def set_aside(files: list[Path]) -> None:
    """What was set aside before moves down a level, so nothing is ever overwritten."""
    archive = OUTDATED / f"before {datetime.now(UTC):%Y-%m-%d %H.%M.%S.%f}"
    for path in list(OUTDATED.glob("*")):
        if path.is_file() or path.name == PROVENANCE.name:
            archive.mkdir(exist_ok=True)
            path.rename(archive / path.name)
    OUTDATED.mkdir(exist_ok=True)
    if PROVENANCE.exists():
        shutil.copytree(PROVENANCE, OUTDATED / PROVENANCE.name)
    for path in files:
        path.rename(OUTDATED / path.name)


def prune(sources: Iterable[str]) -> None:
    """After a run, delete the copies of posts that have left the corpus."""
    if not Path(paths.CENSUS["steps"]).exists():
        return
    steps = json.loads(Path(paths.CENSUS["steps"]).read_bytes())
    kept = {*sources, *(paths.folder_of(step).partition("/")[0] for step in steps)}
    for pattern in (paths.POSTS, paths.TOKENS, paths.PHRASED, paths.MATRICES, paths.LINKS):
        for folder in Path(pattern.partition("{")[0]).glob("*/"):
            if folder.name not in kept:
                shutil.rmtree(folder)
