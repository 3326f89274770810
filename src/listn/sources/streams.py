"""Opening a possibly compressed file, so that a cut or corrupt one is always an error."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from listn.messages import InputError
from listn.sources.archives import open_raw, size_of
from listn.sources.formats import compression

MAX_RECORD_BYTES = 16 * 2**20
READING_FAULTS = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    # The setting with which the user could choose another.
    setting: str | None = "table_encoding"


def _open_zstd(file: IO[bytes]) -> Any:
    # Reddit dumps use a 2 GiB window, which decoders refuse unless told.
    return zstd.open(file, "rb", options={zstd.DecompressionParameter.window_log_max: 31})


_OPENERS: dict[str | None, Callable[..., Any]] = {
    None: nullcontext,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is cut short or corrupt ({cause}). Download or export it again.")


def too_long(path: Path, line: int | str) -> InputError:
    return InputError(
        f"{path}, line {line}: one record is over the limit of {MAX_RECORD_BYTES >> 20} MiB. "
        "Check that the file holds one post per record."
    )


def wrong_encoding(path: Path, encoding: Encoding) -> InputError:
    other = f", or set `{encoding.setting}` to its encoding, such as cp1252 or utf-16"
    return InputError(
        f"{path} is not {encoding.name.upper()} text. Save it as UTF-8"
        f"{other * bool(encoding.setting)}."
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        if size_of(path) == 0:
            raise damaged(path, "it is empty")
        with open_raw(path) as raw, _OPENERS[compression(path)](raw) as stream:
            yield stream
    except PermissionError:
        raise InputError(f"{path} cannot be read: permission denied.") from None
    except READING_FAULTS as error:
        raise damaged(path, error) from None


@contextmanager
def open_text(path: Path, encoding: Encoding) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if encoding.name.lower() in ("utf-8", "utf8") else encoding.name
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, codec, newline="")
        except UnicodeError:
            raise wrong_encoding(path, encoding) from None


def read_lines(path: Path, encoding: Encoding) -> Iterator[str]:
    with open_text(path, encoding) as text:
        number = 0
        while line := text.readline(MAX_RECORD_BYTES + 1):
            number += 1
            if len(line) > MAX_RECORD_BYTES:
                raise too_long(path, number)
            yield line


@dataclass
class Allowance:
    """How many malformed records of one file may be skipped."""

    path: Path
    most: int = 0
    setting: str | None = None
    used: int = 0

    def spend(self, line: int, cause: str, is_stray: bool = True) -> None:
        """Skipping is advised only for a stray fault, and not for one that the whole file has."""
        self.used += 1
        if self.used <= self.most:
            return
        text = f"{self.path}, line {line}: {cause}."
        if self.setting and is_stray:
            text += (
                f" Mend the file, or raise `{self.setting}` (now {self.most}) "
                "to skip and count such records."
            )
        raise InputError(text)
