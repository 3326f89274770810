"""From a path, folder or glob in the settings to files. None is passed over without a word."""

import glob
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from listn.messages import InputError, listing, notice
from listn.sources.archives import entries_of, is_file, open_raw
from listn.sources.formats import CONTAINERS, CONVOKIT_POSTS, compression, uncompressed
from listn.sources.kinds import OPENING_BYTES, is_json, refuse_by_content, refuse_by_name

IsOurs = Callable[[Path], bool]
# What lies beside data without being any: notes, code, settings, checksums and media.
_NOT_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|copying|citation|notes?|\w+sums?)(\.\w+)?|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|ya?ml|toml|py|ipynb|r|rmd|sh|sha\d*|md5|torrent"
    r"|png|jpe?g|gif|webp|svg|mp[34]|m4a|mkv|webm|mov|ogg|opus|wav|vtt|srt)"
)
# Where a folder has these entries, those that match are the export's own trappings.
_TRAPPINGS: dict[tuple[str, ...], str] = {
    **{
        (name,): rf"(?!{name}$)(conversations|corpus|index|speakers|users|utterances|info\..*)"
        r"\.(jsonl?|p)|.*-bin\.p"
        for name in reversed(CONVOKIT_POSTS)
    },
    # Slack
    (
        "users.json",
        "channels.json",
    ): r"(users|org_users|channels|groups|dms|mpims|integration_logs|canvases|lists|"
    r"file_conversations|huddle_transcripts|content_flags)\.json|__uploads",
    # Telegram Desktop's attachments, which may be files of any kind
    ("result.json",): "chats|contacts|files|photos|profile_pictures|round_video_messages|stickers"
    "|stories|video_files|voice_messages",
}
_HIDDEN = re.compile(r"\.|~\$|__MACOSX|.*\.(json|csv)_Files$")


def _in_folder(entries: list[Path], is_ours: IsOurs) -> Iterator[Path]:
    names = {path.name for path in entries}
    trappings = [pattern for signs, pattern in _TRAPPINGS.items() if names.issuperset(signs)][-1:]
    skipped = [path for path in entries if any(re.fullmatch(one, path.name) for one in trappings)]
    if folders := [path for path in skipped if entries_of(path)]:
        notice(
            f"These are taken for an export's attachments, and are not read: {listing(folders, 5)}."
        )
    for path in entries:
        if not (_HIDDEN.match(path.name) or path in skipped or is_ours(path)):
            inner = entries_of(path)
            yield from [path] if inner is None else _in_folder(inner, is_ours)


def _is_known(path: Path, text: bool) -> bool:
    """A file with no suffix, such as Pottery_comments, holds JSON as Reddit's dumps do."""
    suffix = uncompressed(path).suffix.lower()
    if suffix == ".txt" and not (text or compression(path)):
        with open_raw(path) as file:
            refuse_by_content(path, opening := file.read(OPENING_BYTES))
        return is_json(opening)
    return suffix in (*CONTAINERS, "") or bool(compression(path))


def _data_in(folder: Path, files: list[Path], setting: str, text: bool) -> list[Path]:
    other = {
        path
        for path in files
        if CONTAINERS.get(path.suffix.lower(), "text") == "text" and _NOT_DATA.fullmatch(path.name)
    }
    data = [path for path in files if path not in other]
    for path in data:
        refuse_by_name(path)
    if unknown := [path for path in data if not _is_known(path, text)]:
        raise InputError(
            f"`{setting}` names the folder {folder}, which holds files of an unknown kind: "
            f"{listing(unknown, 5)}. Move them away, or name only the files to read, as in "
            f"{folder / '*.csv'}."
        )
    if other:
        notice(f"In {folder}, these are not data, and are not read: {listing(sorted(other), 5)}.")
    return data


def expand(path: Path, setting: str, text: bool, is_ours: IsOurs) -> list[Path]:
    """`text` admits any .txt file in folders. `is_ours` knows what there has another use."""
    exists = is_file(path) or entries_of(path) is not None
    matches = [path] if exists else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not matches:
        raise InputError(f"`{setting}` names {path}, which does not exist in {Path.cwd()}.")
    files = []
    for match in matches:
        if (entries := entries_of(match)) is None:
            refuse_by_name(match)
            files.append(match)
        else:
            files += _data_in(match, list(_in_folder(entries, is_ours)), setting, text)
    if not files:
        raise InputError(f"`{setting}` names {path}, which holds no file to read.")
    return files
