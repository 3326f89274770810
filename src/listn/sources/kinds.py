"""Naming the files that are not read, each with the way on."""

import re
from pathlib import Path

from listn.messages import InputError
from listn.sources.formats import uncompressed

OPENING_BYTES = 4096
_AS_TABLE = "as CSV, with columns for the author, time and text"
_SQLITE = f"an SQLite database. Export its table of posts {_AS_TABLE}: `sqlite3 -header -csv`"
_XML = f"XML. Convert it, as with `pandas.read_xml`, and save the posts {_AS_TABLE}"
_HTML = "a web page. Export the posts again, as JSON or CSV"
_MAILBOX = f"a mailbox. Read it with Python's `mailbox`, and save the messages {_AS_TABLE}"
_ARCHIVE = "an archive of a kind that LISTN does not open. Unpack it, and name the folder"
_WORKBOOK = "a kind of workbook that LISTN does not open. Save it as xlsx or CSV"
_OBJECTS = f"a file of Python's or R's objects, which can run code. Save the posts {_AS_TABLE}"

_BY_SUFFIX = {
    ".zst_blocks": "in Arctic Shift's zst_blocks format. Download the .zst form of the dump, or "
    "convert it to NDJSON with that project's tools",
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), _SQLITE),
    ".xml": _XML,
    **dict.fromkeys((".html", ".htm"), _HTML),
    **dict.fromkeys((".mbox", ".eml"), _MAILBOX),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar", ".zip"), _ARCHIVE),
    **dict.fromkeys((".xls", ".ods", ".numbers"), _WORKBOOK),
    **dict.fromkeys((".pkl", ".pickle", ".rds", ".rdata", ".rda"), _OBJECTS),
    **dict.fromkeys(
        (".part", ".crdownload", ".partial", ".!qb"), "an unfinished download. Finish it"
    ),
}
_BY_OPENING = {
    rb"SQLite format 3": _SQLITE,
    rb"<(?:!doctype html|html)": _HTML,
    rb"<[?!a-zA-Z][^>\n]*>": _XML,
    rb"(?:\xe2\x80\x8e)?\[?\d+[./-]\d+[./-]\d+,? \d+[:.]\d\d[^\n,;\t]{0,12}(?:\]| -) ": (
        "a WhatsApp chat. Convert it with a tool such as whatstk or chat-miner, and save the "
        f"messages {_AS_TABLE}"
    ),
    rb"={20,}\r?\nGuild: ": "DiscordChatExporter's plain text. Export it again, as JSON or CSV",
    rb"From \S+ .*\d\d:\d\d.*\r?\n[\w-]+: ": _MAILBOX,
    rb"window\.YTD": "from X's archive of one account. Export many accounts' posts with its API",
    rb"\[?\s*\{\s*'": "Python's printout of its objects, not JSON. Write them with `json.dumps`",
    rb"%PDF-": "a PDF. Export the posts again, as JSON or CSV",
    rb"PK\x03\x04": "a zip archive or a workbook. End its name in .zip or .xlsx",
    rb"PAR1": "a Parquet file. End its name in .parquet",
    rb"\x1f\x8b": "compressed. End its name in .gz",
    rb"\x28\xb5\x2f\xfd": "compressed. End its name in .zst",
}
_ANY_OPENING = re.compile(b"|".join(b"(%s)" % one for one in _BY_OPENING), re.I)
PADDING = b"\xef\xbb\xbf\x00 \t\r\n"


def refuse_by_name(path: Path) -> None:
    if kind := _BY_SUFFIX.get(uncompressed(path).suffix.lower()):
        raise InputError(f"{path} is {kind}.")


def refuse_by_content(path: Path, opening: bytes) -> None:
    if found := _ANY_OPENING.match(opening.lstrip(PADDING)):
        raise InputError(f"{path} is {[*_BY_OPENING.values()][(found.lastindex or 1) - 1]}.")


def is_json(opening: bytes) -> bool:
    return bool(re.match(rb'[\[\s]*(?:\{\s*["}]|\]\s*$)', opening.lstrip(PADDING)))
