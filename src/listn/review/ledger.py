"""Writing one annotator's review, so that nothing is lost to a kill, a tab or a spreadsheet."""

import csv
import io
import json
import os
import re
import shutil
import time
from pathlib import Path

from filelock import FileLock

from listn.labels.annotations import REVIEW_ENCODING
from listn.labels.journal import Change, last_turn, read_journal, restore
from listn.labels.sheets import Entry, Sheet, read_sheet
from listn.labels.values import row_key
from listn.sources.formats import journal_of
from listn.store.whole import replacing
from listn.text.spreadsheet import as_text
from listn.text.tokeniser import Tokeniser

# A spreadsheet leaves these words alone. The others get a key, from which they can be read back.
_IS_SAFE = re.compile(r"(?!(?:true|false|null|none|nan?|inf)$)[a-z ]+")


def _write_through(path: Path, mode: str, content: bytes) -> None:
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _as_csv(sheet: Sheet) -> bytes:
    ours = [sheet.label_columns[0], "definition", "head", "turn"]
    headings = list(dict.fromkeys([*ours, *(name for row in sheet.rows.values() for name in row)]))
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(as_text, ["word", *headings, "key"]))
    for word, cells in sheet.rows.items():
        if any(cell for name, cell in cells.items() if name != "turn"):
            key = "" if _IS_SAFE.fullmatch(word) else row_key(word)
            writer.writerow(map(as_text, [word, *(cells.get(name, "") for name in headings), key]))
    # Excel reads UTF-8 only after this mark.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


class Ledger:
    """The file is the truth: it is read again whenever anything else has touched it."""

    def __init__(self, path: Path, tokeniser: Tokeniser) -> None:
        self.path, self._tokeniser = path, tokeniser
        self._sheet, self._journal = Sheet({}, ["label"]), list[Change]()
        self._read_at: object = None
        self._written_at: object = None

    def _version(self) -> object:
        files = (path.stat() for path in (self.path, journal_of(self.path)) if path.exists())
        return [(one.st_ino, one.st_size, one.st_mtime_ns) for one in files]

    def _refresh(self) -> None:
        if (version := self._version()) != self._read_at:
            exists, self._journal = self.path.exists(), read_journal(self.path)
            self._sheet = (
                read_sheet(self.path, self._tokeniser, REVIEW_ENCODING)
                if exists
                else Sheet({}, ["label"])
            )
            restore(self._sheet, self._journal)
            self._read_at = version

    def entries(self) -> dict[str, Entry]:
        self._refresh()
        return self._sheet.entries(self._sheet.label_columns[0])

    def _entry(self, word: str) -> Entry:
        return self._sheet.entry(word, self._sheet.label_columns[0])

    def _record(self, word: str, after: Entry, undoes: int = 0) -> None:
        turn = max(last_turn(self._sheet), *(change.turn for change in self._journal[-1:]), 0) + 1
        change = Change(turn, word, self._entry(word), after, undoes)
        if self.path.exists() and self._read_at != self._written_at:
            # Only rows and their cells are written back, so someone else's version is kept whole.
            (earlier := self.path.parent / ".earlier").mkdir(exist_ok=True)
            shutil.copy(self.path, earlier / f"{self.path.stem} {time.time_ns()}.csv")
        self._read_at = None
        change.apply(self._sheet)
        with replacing(self.path) as partial:
            _write_through(partial, "wb", _as_csv(self._sheet))
        _write_through(journal_of(self.path), "ab", b"\n" + json.dumps(change).encode())
        self._journal.append(change)
        self._read_at = self._written_at = self._version()

    def _lock(self) -> FileLock:
        self.path.parent.mkdir(exist_ok=True)
        return FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=10)

    def change(self, word: str, **parts: str) -> None:
        """Set some parts of a word's entry. They are on disk when this returns."""
        with self._lock():
            self._refresh()
            if (after := self._entry(word)._replace(**parts)) != self._entry(word):
                self._record(word, after)

    def undo(self) -> str | None:
        """Take back the last change that still stands, and return its word."""
        with self._lock():
            self._refresh()
            undone = {change.undoes for change in self._journal}
            for change in reversed(self._journal):
                stands = change.turn not in undone and self._entry(change.word) == change.after
                if stands and not change.undoes:
                    self._record(change.word, change.before, change.turn)
                    return change.word
        return None
