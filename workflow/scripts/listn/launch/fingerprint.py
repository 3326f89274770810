"""What Snakemake does not notice by itself: edits to the library, and swapped input files."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A smaller file is known by its content, a larger one by its size and time.
HASHED_BYTES = 4 * 2**20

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


def stamps(paths: Iterable[str | Path]) -> list[str]:
    """A rule's `stamps` parameter. It changes even when a file is replaced by an older one."""
    return [
        checksum(path)[:16]
        if (status := path.stat()).st_size <= HASHED_BYTES
        else f"{status.st_size} {status.st_mtime_ns}"
        for path in map(Path, paths)
    ]
