"""From a path, folder or glob in the settings to files. None is passed over without a word."""

import glob
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from listn.messages import InputError, listing, notice
from listn.sources.formats import CONTAINERS, CONVOKIT_POSTS, compression, uncompressed

_UNFINISHED = (".part", ".crdownload", ".partial", ".!qb")
_UNREADABLE = (".zip", ".tar", ".tgz", ".7z", ".rar", ".xls", ".ods", ".pkl", ".db", ".sqlite")
# What lies beside data without being any: notes, code, settings, checksums and media.
_NOT_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|copying|citation|notes?|\w+sums?)(\.\w+)?|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|ya?ml|toml|py|ipynb|r|rmd|sh|sha\d*|md5|torrent"
    r"|png|jpe?g|gif|webp|svg|mp[34]|webm|mov|ogg|wav)"
)
_CONVOKIT_PARTS = re.compile(
    r"(conversations|corpus|index|speakers|users|utterances|info\..*)\.(jsonl?|p)"
    r"|.*-bin\.p"
)


def _in_folder(folder: Path, is_ours: Callable[[Path], bool]) -> Iterator[Path]:
    convokit = [folder / name for name in CONVOKIT_POSTS if (folder / name).is_file()]
    yield from convokit[:1]
    for path in sorted(folder.iterdir()):
        hidden = path.name.startswith((".", "~$", "__MACOSX"))
        if not (hidden or is_ours(path) or (convokit and _CONVOKIT_PARTS.fullmatch(path.name))):
            yield from _in_folder(path, is_ours) if path.is_dir() else [path]


def _is_known(path: Path, text: bool) -> bool:
    """A file with no suffix, such as Pottery_comments, holds JSON as Reddit's dumps do."""
    suffix = uncompressed(path).suffix.lower()
    if suffix == ".txt":
        return text
    return suffix in (*CONTAINERS, *_UNFINISHED, *_UNREADABLE, "") or bool(compression(path))


def _data_in(folder: Path, setting: str, text: bool, is_ours: Callable[[Path], bool]) -> list[Path]:
    files = list(_in_folder(folder, is_ours))
    other = {
        path
        for path in files
        if _NOT_DATA.fullmatch(path.name) and CONTAINERS.get(path.suffix.lower(), "text") == "text"
    }
    if unknown := [path for path in files if path not in other and not _is_known(path, text)]:
        raise InputError(
            f"`{setting}` names the folder {folder}, which holds files of an unknown kind: "
            f"{listing(unknown, 5)}. Move them away, or name only the files to read, as in "
            f"{folder / '*.csv'}."
        )
    if other:
        notice(f"In {folder}, these are not data, and are not read: {listing(sorted(other), 5)}.")
    return [path for path in files if path not in other]


def expand(path: Path, setting: str, text: bool, is_ours: Callable[[Path], bool]) -> list[Path]:
    """`text` admits .txt files in folders. `is_ours` knows what there has another use."""
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise InputError(f"`{setting}` names {path}, which does not exist in {Path.cwd()}.")
    files = [
        file
        for match in matches
        for file in (_data_in(match, setting, text, is_ours) if match.is_dir() else [match])
    ]
    if not files:
        raise InputError(f"`{setting}` names {path}, which holds no file to read.")
    for file in files:
        suffix = uncompressed(file).suffix.lower()
        if suffix in _UNFINISHED:
            raise InputError(f"{file} is an unfinished download. Finish it, or move it away.")
        if suffix in _UNREADABLE:
            raise InputError(
                f"{file}: LISTN does not read {suffix} files. Convert it, or move it away."
            )
    return files
