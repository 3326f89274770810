"""What Snakemake does not notice by itself: edits to the library, and swapped input files."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
STATE = Path(".snakemake/listn")
# A smaller file is known by its content, a larger one by its size and time. A move keeps both.
HASHED_BYTES = 256 * 2**20

_IMPORT = re.compile(r"^\s*(?:from|import) listn\.([\w.]+)", re.MULTILINE)
_ASSET = re.compile(r"""with_name\("([\w.]+\.(?:js|css|html))"\)""")


def _module_file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the library files that it names."""
    text = path.read_text(encoding="utf-8")
    needs = [_module_file(module) for module in _IMPORT.findall(text)]
    needs += [path.with_name(name) for name in _ASSET.findall(text)]
    return hashlib.sha256(text.encode()).digest(), needs


def source_files(module: str) -> list[Path]:
    found, waiting = set(), [_module_file(module)]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _read(path)[1]
    return sorted(found)


def call(target: str) -> str:
    """A rule's `call` parameter: the function to run, and a hash of all the code it imports."""
    digests = (_read(path)[0] for path in source_files(target.rpartition(".")[0]))
    return f"{target}@{hashlib.sha256(b''.join(digests)).hexdigest()[:16]}"


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamps(paths: Iterable[Path]) -> dict[Path, str]:
    """What each file holds, wherever it lies. An older file in its place changes it too."""
    memory = STATE / "checksums.json"
    known = json.loads(memory.read_bytes()) if memory.exists() else {}
    found, size = {}, len(known)
    for path in paths:
        status = path.stat()
        found[path] = f"{status.st_size} {status.st_mtime_ns}"
        if status.st_size <= HASHED_BYTES:
            version = f"{path.resolve()} {found[path]} {status.st_ctime_ns}"
            found[path] = known[version] = known.get(version) or checksum(path)
    if len(known) > size:
        with contextlib.suppress(OSError):  # it only saves time
            write_whole(memory, json.dumps(known))
    return found


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial-{os.getpid()}")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
