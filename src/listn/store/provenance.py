"""The settings, versions and inputs that made the results."""

import json
import platform
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from listn import __version__
from listn.store.paths import POSTS, PROVENANCE
from listn.store.whole import write_text

SETTINGS, RECORD = PROVENANCE / "config.yaml", PROVENANCE / "run.json"


def read_provenance(root: Path) -> tuple[dict[str, Any], list[str]]:
    """The settings, and the names of the sources in order."""
    posts = json.loads((root / RECORD).read_bytes())["posts"]
    sources = [Path(path).parent.name for path in posts]
    return yaml.safe_load((root / SETTINGS).read_bytes()), sources


def write_provenance(
    root: Path,
    settings: dict[str, Any],
    sources: list[str],
    checksums: dict[str, str],
    versions: dict[str, str],
    finished: bool = True,
) -> None:
    # Jobs that did not need to run again keep the versions that they ran with.
    earlier = json.loads((root / RECORD).read_bytes()) if (root / RECORD).exists() else {}
    own = {"listn": __version__, "python": platform.python_version()}
    record = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds") if finished else None,
        "command": sys.argv[1:],
        "versions": earlier.get("versions", {}) | own | versions,
        "inputs": checksums,
        "posts": [POSTS.format(source=name) for name in sources],
    }
    write_text(root / RECORD, json.dumps(record, indent=2))
    write_text(root / SETTINGS, yaml.safe_dump(settings, sort_keys=False))
