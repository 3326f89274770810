"""What Snakemake does not notice by itself: edits to the library, and swapped input files."""

import ast
import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from listn.machine import cache_folder
from listn.store.whole import checksum, write_text

PACKAGE = Path(__file__).resolve().parents[1]
# A smaller file is known by its content, a larger one by its size and time. A move keeps both.
HASHED_BYTES = 256 * 2**20
_ASSETS = (".js", ".css", ".html", ".json")


def _digest(*parts: str) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


class Code(ast.NodeTransformer):
    """A file's syntax tree without what never runs: docstrings, and imports for a type checker."""

    def __init__(self, path: Path) -> None:
        # Dotted names, among which are all the modules that it imports; and its strings.
        self.imports, self.texts = list[str](), list[str]()
        self.tree = self.visit(ast.parse(path.read_bytes()))

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if getattr(node.test, "id", "") == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> ast.AST:
        self.imports += (alias.name for alias in node.names)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        self.imports += (str(node.module), *(f"{node.module}.{one.name}" for one in node.names))
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        self.texts.append(str(node.value))
        return node


def _read_code(path: Path) -> tuple[str, list[str]]:
    """The digest of a file's syntax tree, and the library's files that it may need."""
    if path.suffix != ".py":
        return checksum(path), []
    code = Code(path)
    modules = (name.removeprefix("listn.") for name in code.imports if name.startswith("listn."))
    needs = [PACKAGE / f"{name.replace('.', '/')}.py" for name in modules]
    needs += [path.parent / text for text in code.texts if text.endswith(_ASSETS)]
    return _digest(ast.dump(code.tree)), sorted(set(map(str, needs)))


def code_memory() -> Path:
    """All studies share it. What it holds depends on this file, and on Python's syntax trees."""
    reader = _digest(str(PACKAGE), checksum(Path(__file__)), str(sys.implementation.cache_tag))
    return cache_folder() / f"code-{reader}.json"


class Fingerprints:
    """Each file is read again only when it has been touched."""

    def __init__(self, memory: Path) -> None:
        self._memory, self._known = memory, dict[str, Any]()
        with contextlib.suppress(OSError, ValueError):
            self._known = json.loads(memory.read_bytes())
        self._used: dict[str, Any] = {}
        self._code: dict[str, tuple[str, list[str]]] = {}

    def _of(self, path: Path, read: Callable[[Path], Any]) -> Any:
        status = path.stat()
        version = f"{path.absolute()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if version not in self._used:
            self._used[version] = self._known.get(version) or read(path)
        return self._used[version]

    def content(self, path: Path) -> str:
        """It changes even when an older file takes this one's place."""
        if (status := path.stat()).st_size > HASHED_BYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        return self._of(path, checksum)

    def _digest_and_needs(self, path: str) -> tuple[str, list[str]]:
        if path not in self._code:
            digest, named = self._of(Path(path), _read_code)
            self._code[path] = digest, list(filter(os.path.isfile, named))
        return self._code[path]

    def files_needed(self, script: Path) -> list[str]:
        found, waiting = set(), [str(script)]
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += self._digest_and_needs(path)[1]
        return sorted(found)

    def code(self, script: Path) -> str:
        """Of a script and all that it imports from the library. Comments do not count."""
        digests = (self._digest_and_needs(path)[0] for path in self.files_needed(script))
        return _digest(*sorted(digests))

    def remember(self) -> None:
        if self._used.keys() != self._known.keys():
            with contextlib.suppress(OSError):  # it only saves time
                write_text(self._memory, json.dumps(self._used))
