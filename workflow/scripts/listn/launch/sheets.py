"""Telling a blank annotation sheet from one that someone has worked in."""

import hashlib
from itertools import count
from pathlib import Path


def _checksum(sheet: Path) -> str:
    return hashlib.sha256(sheet.read_bytes()).hexdigest()


def _seal(sheet: Path) -> Path:
    return sheet.with_name(f".{sheet.name}.blank")


def seal(sheet: Path, written: Path) -> None:
    """Record that `written`, soon to be `sheet`, is blank."""
    with _seal(sheet).open("a") as seals:
        seals.write(_checksum(written) + "\n")


def is_edited(sheet: Path) -> bool:
    """Any sheet that is not byte for byte as it was written counts as filled."""
    if not sheet.exists():
        return False
    return not _seal(sheet).exists() or _checksum(sheet) not in _seal(sheet).read_text().split()


def split_sheets(folder: Path, returned: list[Path]) -> tuple[list[Path], Path]:
    """The sheets filled in place or listed as returned, and the first name a rule may write."""
    named = {path.resolve() for path in returned}
    own = [*folder.glob("sheet.xlsx"), *sorted(folder.glob("sheet-[0-9]*.xlsx"))]
    taken = [sheet for sheet in own if is_edited(sheet) or sheet.resolve() in named]
    names = (folder / f"sheet{f'-{n}' if n > 1 else ''}.xlsx" for n in count(1))
    return taken, next(sheet for sheet in names if sheet not in taken)
