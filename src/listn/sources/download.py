"""Fetching a published file, whole and as pinned."""

import csv
import tempfile
import zipfile
from pathlib import Path

import pooch

from listn.messages import InputError, log
from listn.setting_types import Download

TIMEOUT_SECONDS, RETRIES = 60, 2


class _Progress:
    """What pooch asks of a progress bar. It logs each whole percent."""

    def __init__(self) -> None:
        self.total = self.done = 0

    def update(self, size: int) -> None:
        before, self.done = self.done, self.done + size
        if self.total and 100 * before // self.total < 100 * self.done // self.total <= 100:
            log.info(f"{self.done / self.total:.0%} of {self.total / 1e6:.0f} MB")

    def reset(self) -> None:
        self.done = 0

    close = reset


def download(pin: Download, file: Path) -> None:
    """Save the pin's `url`; or only some rows of its CSV; or each line's first word in a zip."""
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        registry, urls = {"file": pin.get("sha256")}, {"file": pin["url"]}
        source = pooch.create(folder, "", registry=registry, urls=urls, retry_if_failed=RETRIES)
        downloader = pooch.HTTPDownloader(_Progress(), 2**16, timeout=TIMEOUT_SECONDS)
        try:
            fetched = Path(source.fetch("file", downloader=downloader))
            if "first_words_of" in pin:
                _first_words(fetched, pin["first_words_of"], file)
            elif "rows_where" in pin:
                _matching_rows(fetched, pin["rows_where"], file)
            else:
                fetched.replace(file)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"Could not download {pin['url']}: {error}. Try again, or get the file yourself "
                "and give its path in the setting that names this download."
            ) from None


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
