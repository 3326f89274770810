"""Handing out annotation sheets. None is a rule's output, so Snakemake never touches one."""

import time
from itertools import count
from pathlib import Path

from listn.messages import notice
from listn.store.paths import OUTDATED, SHEETS
from listn.store.whole import checksum

REPLACED = OUTDATED / SHEETS.name


def _seal(sheet: Path) -> Path:
    """Lists the checksums with which the sheet has been handed out."""
    return sheet.with_name(f".{sheet.name}.blank")


def is_blank(sheet: Path) -> bool:
    """Any sheet that is not byte for byte as it was handed out counts as filled."""
    return _seal(sheet).exists() and checksum(sheet) in _seal(sheet).read_text().split()


def _is_open(sheet: Path) -> bool:
    locks = (f"~${sheet.name}", f".~lock.{sheet.name}#")  # Excel's and LibreOffice's
    return any(sheet.with_name(lock).exists() for lock in locks)


def _create(sheet: Path, content: bytes) -> bool:
    """Never over another file."""
    try:
        file = sheet.open("xb", buffering=0)
    except FileExistsError:
        return False
    with file:
        try:
            file.write(content)
        except OSError:
            sheet.unlink()
            raise
    return True


def _withdraw(sheet: Path) -> None:
    """Move a blank sheet away. It is never deleted, since someone may be saving it right now."""
    REPLACED.mkdir(parents=True, exist_ok=True)
    moved = sheet.rename(REPLACED / f"{time.time_ns()}-{sheet.name}")
    if checksum(moved) not in _seal(sheet).read_text().split():
        _create(sheet, moved.read_bytes())


def hand_out(blank: Path) -> None:
    """Put the blank under the first name that holds nobody's work."""
    SHEETS.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        sheet = SHEETS / ("sheet.xlsx" if number == 1 else f"sheet-{number}.xlsx")
        if sheet.exists() and checksum(sheet) == checksum(blank):
            break
        if sheet.exists() and is_blank(sheet) and not _is_open(sheet):
            _withdraw(sheet)
        if not sheet.exists():
            with _seal(sheet).open("a") as seals:
                seals.write(checksum(blank) + "\n")
            if _create(sheet, blank.read_bytes()):
                break
        notice(f"{sheet} is in use, and is kept.")
    notice(f"The sheet to fill in is {sheet}.")
