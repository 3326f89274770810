"""A returned sheet or a review, as people and spreadsheets leave it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from listn.labels.columns import Column, label_columns
from listn.labels.values import CHOICES, is_spoiled, parse_label, word_of_key
from listn.messages import InputError, listing
from listn.sources.formats import field_key
from listn.sources.rows import Header, Row, body_rows, find_header
from listn.sources.streams import Allowance, Encoding
from listn.sources.tables import WORD_COLUMN, position
from listn.text.spreadsheet import as_typed
from listn.text.tokeniser import Tokeniser

# The headings that mean something to us, as people may spell them.
_HEADINGS = {
    **dict.fromkeys(("definition", "definitions", "meaning", "gloss"), "definition"),
    **{name: name for name in ("key", "head", "turn")},
}


class Entry(NamedTuple):
    """What one annotator says of one word. Any part may be empty."""

    label: str = ""
    definition: str = ""
    # The main form of the family into which they have put it.
    head: str = ""


@dataclass(frozen=True)
class Sheet:
    # Each word's cells, by their headings.
    rows: dict[str, dict[str, str]]
    # A heading for each annotator.
    label_columns: list[str]

    def entry(self, word: str, column: str) -> Entry:
        cells = self.rows.get(word, {})
        return Entry(*(cells.get(name, "") for name in (column, "definition", "head")))

    def entries(self, column: str) -> dict[str, Entry]:
        return {word: entry for word in self.rows if any(entry := self.entry(word, column))}


def _columns(header: Header, rows: list[Row]) -> list[Column]:
    """A column with no name of its own is named after its place."""
    columns: list[Column] = []
    for place in range(max(len(cells) for _, cells in [(0, header.names), *rows])):
        name = "".join(header.names[place : place + 1]).strip()
        name = _HEADINGS.get(field_key(name), name)
        if not name or name.startswith("Unnamed: ") or name in (one.name for one in columns):
            name = f"{name.partition('Unnamed: ')[0]} column {place + 1}".strip()
        cells = [as_typed("".join(cells[place : place + 1]).strip()) for _, cells in rows]
        columns.append(Column(name, cells))
    return columns


def _is_header(keys: list[str]) -> bool:
    return len(keys) > 1 and ("key" in keys or bool({*keys} & {*WORD_COLUMN}))


def read_sheet(
    path: Path, tokeniser: Tokeniser, encoding: Encoding, experts: Sequence[str] = ()
) -> Sheet:
    header = find_header(path, encoding, _is_header)
    if header is None:
        raise InputError(f"{path} needs a header row with a word column and a label column.")
    lines = list(body_rows(path, header, encoding, Allowance(path), pad=True))
    columns, blank = _columns(header, lines), [""] * len(lines)
    word_at = position([field_key(name) for name in header.names], WORD_COLUMN)
    written = blank if word_at is None else columns.pop(word_at).cells
    labels = [column.name for column in label_columns(path, columns, experts)]
    if not labels:
        raise InputError(f"{path} has no label column. Name it `label`.")
    cells = {column.name: column.cells for column in columns}
    keyed_words = list(map(word_of_key, cells.pop("key", blank)))
    if any(cells.get("head", ())):
        cells["head"] = tokeniser.terms(cells["head"])
    asked, terms = set(keyed_words), tokeniser.terms(written)

    rows: dict[str, dict[str, str]] = {}
    first_line: dict[str, int] = {}
    faults = []
    for row, (line, _) in enumerate(lines):
        typed, term, keyed = written[row], terms[row], keyed_words[row]
        if keyed and term != keyed and term in asked:
            faults.append(f"line {line}: the key of {keyed} is beside {term}; sort whole rows")
            continue
        if is_spoiled(typed) and not keyed:
            faults.append(f"line {line}: a spreadsheet changed the word to {typed}")
            continue
        word = keyed or term or typed
        kept = rows.setdefault(word, {}) if word else {}
        for name, cell in ((name, column[row]) for name, column in cells.items() if column[row]):
            if name not in labels:
                kept[name] = cell if kept.get(name, cell) == cell else f"{kept[name]}; {cell}"
            elif not (label := parse_label(cell)):
                faults.append(f"line {line}: {cell!r} is not one of {'/'.join(CHOICES)}")
            elif not word:
                faults.append(f"line {line}: a label has no word")
            elif kept.setdefault(name, label) != label:
                faults.append(f"lines {first_line[word]} and {line}: {word} has two labels")
        first_line.setdefault(word, line)
    if faults:
        raise InputError(f"{path} needs mending: {listing(dict.fromkeys(faults), 30)}.")
    return Sheet(rows, labels)
