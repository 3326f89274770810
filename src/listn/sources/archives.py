"""Files on disk, and files in a zip archive, which have paths such as export.zip/chat/day.json."""

import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from listn.messages import InputError


class _Archive:
    def __init__(self, path: Path) -> None:
        try:
            self.file = zipfile.ZipFile(path, metadata_encoding="utf-8")
        except zipfile.BadZipFile as error:
            raise InputError(
                f"{path} is cut short or corrupt ({error}). Download it again."
            ) from None
        except UnicodeError:
            raise InputError(
                f"{path} has file names that are not UTF-8. Unpack it, and name the folder."
            ) from None
        self.members: dict[Path, zipfile.ZipInfo] = {}
        self.folders: defaultdict[Path, set[Path]] = defaultdict(set)
        for member in (one for one in self.file.infolist() if not one.is_dir()):
            parts = [
                part for part in member.filename.replace("\\", "/").split("/") if part.strip(".")
            ]
            inner = path.joinpath(*parts)
            if self.members.setdefault(inner, member) is not member:
                raise InputError(
                    f"{path} holds {member.filename} twice. Unpack it, and name the folder."
                )
            for _ in parts:
                self.folders[inner.parent].add(inner)
                inner = inner.parent


@lru_cache(8)
def _opened(path: Path, version: tuple[int, int, int]) -> _Archive:
    return _Archive(path)


def _archive(path: Path) -> _Archive:
    status = path.stat()
    return _opened(path, (status.st_ino, status.st_size, status.st_mtime_ns))


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def on_disk(path: Path) -> Path:
    """The archive that holds a file, or else the file itself."""
    return next(filter(_is_archive, path.parents), path) if ".zip" in str(path).lower() else path


def _member(path: Path) -> zipfile.ZipInfo | None:
    return None if (outer := on_disk(path)) is path else _archive(outer).members.get(path)


def is_file(path: Path) -> bool:
    return bool(_member(path)) or path.is_file()


def size_of(path: Path) -> int:
    return member.file_size if (member := _member(path)) else path.stat().st_size


def entries_of(path: Path) -> list[Path] | None:
    """What lies in a folder or an archive; None for any other file."""
    if (outer := on_disk(path)) is not path or _is_archive(path):
        found = _archive(outer).folders.get(path)
        return sorted(found) if found else [] if outer is path else None
    return sorted(path.iterdir()) if path.is_dir() else None


def open_raw(path: Path) -> IO[bytes]:
    if not (member := _member(path)):
        return path.open("rb")
    try:
        return _archive(on_disk(path)).file.open(member)
    except RuntimeError:
        raise InputError(
            f"{on_disk(path)} has a password, or a compression that Python lacks. Unpack it, and "
            "name the folder."
        ) from None


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """For readers that jump about in a file, which is slow inside an archive."""
    if on_disk(path) is path:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with open_raw(path) as packed, (copy := Path(folder, path.name)).open("wb") as file:
            shutil.copyfileobj(packed, file)
        yield copy
