"""From the paths in the settings to the files that jobs read."""

import glob
import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from listn.files.formats import (
    CONTAINERS,
    CONVOKIT_POSTS,
    CONVOKIT_THREADS,
    compression,
    uncompressed,
)
from listn.messages import InputError

DOWNLOADS = Path("resources/downloads")
RESULTS = Path("results")
SIMULATION = RESULTS / "simulation"
_UNFINISHED = (".part", ".crdownload", ".partial", ".!qb")
_UNREADABLE = (".zip", ".tar", ".tgz", ".7z", ".rar", ".xls", ".ods", ".pkl", ".db", ".sqlite")


def _in_folder(folder: Path, text: bool) -> Iterator[Path]:
    if convokit := [folder / name for name in CONVOKIT_POSTS if (folder / name).is_file()]:
        yield convokit[0]
        return
    for path in sorted(folder.iterdir()):
        suffix = uncompressed(path).suffix.lower()
        if path.name.startswith((".", "~$")) or path.resolve() == RESULTS.resolve():
            continue
        if path.is_dir():
            yield from _in_folder(path, text)
        elif suffix == ".txt":
            yield from [path] * text
        elif (
            suffix in (*CONTAINERS, *_UNFINISHED, *_UNREADABLE)
            or compression(path)
            or re.match("R[CS]_", path.name)
        ):
            yield path


def _expand(entry: str, setting: str, text: bool) -> list[Path]:
    path = Path(entry).expanduser()
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise InputError(f"`{setting}` names {entry}, which does not exist in {Path.cwd()}.")
    files = [
        file
        for match in matches
        for file in (_in_folder(match, text) if match.is_dir() else [match])
    ]
    if not files:
        raise InputError(
            f"`{setting}` names {entry}, which holds no file of a type that LISTN reads."
        )
    for file in files:
        suffix = uncompressed(file).suffix.lower()
        if suffix in _UNFINISHED:
            raise InputError(f"{file} is an unfinished download. Finish it, or move it away.")
        if suffix in _UNREADABLE:
            raise InputError(
                f"{file}: LISTN does not read {suffix} files. Convert it, or move it away."
            )
        if re.search("[{}]", str(file)):
            raise InputError(f"{file}: Snakemake takes braces in a path for a wildcard. Rename it.")
    return files


def _distinct(paths: Iterable[Path]) -> list[Path]:
    return list({path.resolve(): path for path in paths}.values())


class Sources:
    """Every input of a run. The simulated community's own stand in only while it is the corpus."""

    def __init__(self, config: dict[str, Any], default_bots: Path) -> None:
        corpus = config["corpus"]
        self.simulated = not corpus["paths"]
        self._downloads = {DOWNLOADS / name for name in config["downloads"]}
        self.lexicons = self._files(config["lexicons"], "lexicons")
        self.annotations = self._files(config["annotations"], "annotations")
        self.test_set = self._one(config["test_set"], "test_set")
        self.standard_words = self._one(config["standard_words"], "standard_words")
        self.categories = self._one(corpus["categories"], "corpus.categories")
        self.bots = self._one(corpus["bots"], "corpus.bots") or [default_bots]
        self.background = self._files(
            [e for e in config["background"] if e != "wordfreq"], "background"
        )
        self.tables = [
            *(*self.lexicons, *self.annotations, *self.test_set, *self.standard_words),
            *(*self.categories, *self.bots, *self.background),
        ]
        if self.simulated:
            posts = [SIMULATION / "posts.parquet"]
            self.lexicons = self.lexicons or [SIMULATION / "simulated_lexicon.txt"]
            self.categories = self.categories or [SIMULATION / "categories.csv"]
        else:
            # A folder of posts may also hold the tables that other settings name.
            named = {Path(entry).expanduser().resolve() for entry in corpus["paths"]}
            others = {path.resolve() for path in self.tables} - named
            found = self._files(corpus["paths"], "corpus.paths", text=False)
            posts = sorted(path for path in found if path.resolve() not in others)
            if not posts:
                raise InputError("`corpus.paths` holds only tables that other settings name.")
        self.posts = {_key(path): path for path in posts}
        self.tallies = [RESULTS / "posts" / key / "tally.json" for key in self.posts]

    def _files(self, entries: list[str], setting: str, text: bool = True) -> list[Path]:
        return _distinct(
            file
            for entry in entries
            for file in (
                [Path(entry)] if Path(entry) in self._downloads else _expand(entry, setting, text)
            )
        )

    def _one(self, entry: str | None, setting: str) -> list[Path]:
        files = self._files([entry] if entry else [], setting)
        if len(files) > 1:
            raise InputError(f"`{setting}` takes one file, but {entry} matches {len(files)}.")
        return files

    def brought(self, paths: Iterable[Path]) -> list[Path]:
        """Those that the user brought, with the files read beside them. Rules make the others."""
        own = [p for p in paths if p not in self._downloads and p.parent != SIMULATION]
        beside = [path.with_name(CONVOKIT_THREADS) for path in own if path.name in CONVOKIT_POSTS]
        return own + [path for path in beside if path.is_file()]


def _key(path: Path) -> str:
    """A name for a file's jobs that does not change when other files come or go."""
    digest = hashlib.sha256(str(path).encode(errors="replace")).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '_', path.name)[:40]}-{digest}"
