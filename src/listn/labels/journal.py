"""The changes that `listn review` has made to a review, kept beside it.

A spreadsheet that opened the review earlier saves it without the later ones. Each row carries the
`turn` of its last change, so the file shows how far it had got, and the rest are made again.
"""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from listn.labels.sheets import Entry, Sheet
from listn.sources.formats import journal_of


class Change(NamedTuple):
    turn: int
    word: str
    before: Entry
    after: Entry
    # The turn that this takes back, or 0.
    undoes: int = 0

    def apply(self, sheet: Sheet) -> None:
        headings = (sheet.label_columns[0], "definition", "head", "turn")
        cells = zip(headings, (*self.after, str(self.turn)), strict=True)
        sheet.rows.setdefault(self.word, {}).update(cells)


def read_journal(review: Path) -> list[Change]:
    journal, changes = journal_of(review), []
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        with contextlib.suppress(ValueError):  # a kill may cut a line, which was never confirmed
            turn, word, before, after, undoes = json.loads(line)
            changes.append(Change(turn, word, Entry(*before), Entry(*after), undoes))
    return changes


def last_turn(sheet: Sheet) -> int:
    turns = (cells.get("turn", "").partition(".")[0] for cells in sheet.rows.values())
    return max((int(turn) for turn in turns if turn.isdecimal()), default=0)


def restore(sheet: Sheet, journal: list[Change]) -> None:
    """Where someone has edited the same word since, their edit stands."""
    reached = last_turn(sheet)
    for change in journal:
        if (
            change.turn > reached
            and sheet.entry(change.word, sheet.label_columns[0]) == change.before
        ):
            change.apply(sheet)
