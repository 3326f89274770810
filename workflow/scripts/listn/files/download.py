"""Fetching a published file, whole and as pinned."""

import csv
import hashlib
import shutil
import tempfile
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import Any

from listn.messages import InputError

TIMEOUT_SECONDS = 60


def download(file: Path, pin: dict[str, Any]) -> None:
    """Save the pin's `url`; or only some rows of its CSV; or each line's first word in a zip."""
    url = pin["url"]
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        fetched = Path(folder, "fetched")
        try:
            _fetch(url, fetched, pin.get("sha256"))
            if "first_words_of" in pin:
                _first_words(fetched, pin["first_words_of"], file)
            elif "rows_where" in pin:
                _matching_rows(fetched, pin["rows_where"], file)
            else:
                fetched.replace(file)
        except (OSError, HTTPException, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"Could not download {url}: {error}. Try again, or get the file yourself "
                "and give its path in the setting that names this download."
            ) from None


def _fetch(url: str, target: Path, sha256: str | None) -> None:
    with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as reply, target.open("wb") as out:
        shutil.copyfileobj(reply, out)
        promised = reply.headers.get("Content-Length")
        if promised and out.tell() != int(promised):
            raise ValueError(f"it was cut short, at {out.tell():,} of {int(promised):,} bytes")
    with target.open("rb") as saved:
        found = hashlib.file_digest(saved, "sha256").hexdigest()
    if sha256 and found != sha256.lower():
        raise ValueError(f"its checksum is {found}, not the pinned {sha256}")


def _first_words(archive: Path, member: str, target: Path) -> None:
    with zipfile.ZipFile(archive) as opened, opened.open(member) as lines:
        target.write_bytes(b"".join(line.split(b" ", 1)[0] + b"\n" for line in lines))


def _matching_rows(table: Path, wanted: dict[str, str], target: Path) -> None:
    with (
        table.open(encoding="utf-8", newline="") as source,
        target.open("w", encoding="utf-8", newline="") as out,
    ):
        reader = csv.DictReader(source)
        writer = csv.DictWriter(out, reader.fieldnames or [])
        writer.writeheader()
        writer.writerows(
            row for row in reader if all(row[name] == value for name, value in wanted.items())
        )
