"""The files that the settings name."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from listn.messages import InputError
from listn.settings import Settings
from listn.sources.archives import is_file, size_of
from listn.sources.folders import expand
from listn.sources.formats import CONVOKIT_POSTS, container
from listn.store import paths
from listn.store.sheets import is_blank
from listn.store.whole import checksum, replacing

TABLE_SETTINGS = (
    *("lexicons", "annotations", "test_set", "standard_words", "background"),
    *("corpus.categories", "corpus.bots"),
)
# The first release kept its sample beside the sheets too.
_WRITTEN_BESIDE_SHEETS = (*paths.VERDICTS.values(), f"{paths.SHEETS}/sample.parquet")
FEW_FILES, BUNDLE_BYTES = 16, 32 * 2**20


def source_name(path: Path) -> str:
    """The start of the name under which a file's posts are kept. Sources are read in its order."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", path.name)[:40] + "-"


def bundled(files: list[Path]) -> list[list[Path]]:
    """The files of each source. Where there are many small ones, neighbours share a source."""
    sizes = [
        size_of(path) if is_file(path) and path.name not in CONVOKIT_POSTS else BUNDLE_BYTES
        for path in files
    ]
    if sum(size < BUNDLE_BYTES / 2 for size in sizes) <= FEW_FILES:
        return [[path] for path in files]
    bundles: list[list[Path]] = []
    room = 0
    for path, size in zip(files, sizes, strict=True):
        if size > room:
            bundles.append([])
            room = BUNDLE_BYTES
        bundles[-1].append(path)
        room -= size
    return bundles


def is_table(posts: object) -> bool:
    """Polars' or pandas'."""
    return hasattr(posts, "lazy") or (hasattr(posts, "iloc") and hasattr(posts, "columns"))


def paths_given(posts: Any) -> list[Any]:
    entries = list(posts) if isinstance(posts, list | tuple | Iterator) else [posts]
    if not (entries and all(isinstance(one, str | os.PathLike) for one in entries)):
        raise InputError(
            f"The posts must be a pandas or Polars table, or paths, not {type(posts).__name__}."
        )
    return entries


def files_given(posts: Any, setting: str) -> list[Path]:
    """Of posts that no study's settings name."""
    entries = (Path(entry).expanduser() for entry in paths_given(posts))
    return [path for entry in entries for path in expand(entry, setting, False, lambda _: False)]


class Inputs:
    """Each setting's files, found when first asked for. Relative paths start at `root`."""

    def __init__(self, settings: Settings, root: Path = Path()) -> None:
        self.settings, self.root, self._start = settings, root, root.resolve()
        self.downloads = {root / paths.DOWNLOADS / name for name in settings.downloads}
        ours = (paths.RESULTS, paths.DOWNLOADS, paths.REVIEWS, *map(Path, _WRITTEN_BESIDE_SHEETS))
        self._folders: dict[Path, Path] = {}
        self._ours = {(root / path).resolve() for path in ours}

    def _real(self, path: Path) -> Path:
        """As `resolve`, which is slow for thousands of files."""
        if path.is_symlink() or path.name in ("", ".."):
            return path.resolve()
        if path.parent not in self._folders:
            self._folders[path.parent] = path.parent.resolve()
        return self._folders[path.parent] / path.name

    def _find(self, entries: list[str], setting: str, others: set[Path]) -> list[Path]:
        def has_other_use(path: Path) -> bool:
            return self._real(path) in others or (path.suffix == ".xlsx" and is_blank(path))

        files, is_text = [], setting != "corpus.paths"
        for path in (self.root / Path(entry).expanduser() for entry in entries):
            is_download = path in self.downloads
            files += [path] if is_download else expand(path, setting, is_text, has_other_use)
        return list({self._real(path): path for path in files}.values())

    def table(self, setting: str) -> list[Path]:
        """The files of a setting other than the posts."""
        value = self.settings.select(setting)[setting]
        entries = value if isinstance(value, list) else [value] * (value is not None)
        files = self._find([entry for entry in entries if entry != "wordfreq"], setting, self._ours)
        if len(files) > 1 and not isinstance(value, list):
            raise InputError(f"`{setting}` takes one file, but {value} matches {len(files)}.")
        return files or [paths.BOTS] * (setting == "corpus.bots")

    @cached_property
    def tables(self) -> dict[str, list[Path]]:
        return {name: self.table(name) for name in TABLE_SETTINGS}

    def label_files(self, unasked: bool = True) -> list[Path]:
        """Those in `annotations`, and then those that need no setting: the reviews, and the filled
        sheets among those handed out. A copy of a listed file is no second annotator."""
        listed = self.table("annotations")
        found = [
            path
            for folder in (paths.REVIEWS, paths.SHEETS) * unasked
            for path in sorted((self.root / folder).glob("[!.~]*"))
            if container(path) in ("delimited", "xlsx") and path.resolve() not in self._ours
        ]
        taken = {checksum(path) for path in listed if path.is_file()}
        return listed + [one for one in found if not is_blank(one) and checksum(one) not in taken]

    @cached_property
    def posts(self) -> list[Path]:
        """A folder of posts may also hold the tables that other settings name."""
        entries = self.settings.corpus.paths
        named = {(self.root / Path(entry).expanduser()).resolve() for entry in entries}
        others = {path.resolve() for files in self.tables.values() for path in files} - named
        found = self._find(entries, "corpus.paths", self._ours | others)
        if not (posts := [path for path in found if self._real(path) not in others]):
            raise InputError("`corpus.paths` holds only tables that other settings name.")
        return sorted(posts, key=lambda path: (source_name(path), path.parts))

    def with_absolute_paths(self) -> dict[str, Any]:
        """The settings, for a folder other than the one that their paths start from."""
        config = self.settings.model_dump()
        for name, value in self.settings.select("corpus.paths", *TABLE_SETTINGS).items():
            section = config["corpus"] if name.startswith("corpus.") else config
            if value and value != ["wordfreq"]:
                entries = [value] if isinstance(value, str) else value
                found = [str(self._start / Path(entry).expanduser()) for entry in entries]
                section[name.removeprefix("corpus.")] = (
                    found[0] if isinstance(value, str) else found
                )
        return config

    def fetch_downloads(self) -> None:
        """Those that a setting names and that are not there yet. The workflow has a rule for it."""
        named = {path for files in self.tables.values() for path in files}
        for path in sorted(self.downloads & named):
            if not path.exists():
                from listn.sources.download import download

                with replacing(path) as partial:
                    download(self.settings.downloads[path.name], partial)
