"""Rows of text cells from a CSV, TSV or xlsx file, as people and spreadsheets save them."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from listn.messages import InputError, listing
from listn.sources.archives import unpacked
from listn.sources.formats import container, field_key
from listn.sources.streams import MAX_RECORD_BYTES, Allowance, Encoding, damaged, read_lines

Row = tuple[int, list[str]]
DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 50
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")

csv.field_size_limit(MAX_RECORD_BYTES)


@dataclass(frozen=True)
class Header:
    names: list[str]
    line: int
    # The delimiter of a text file, or the worksheet's name.
    part: str


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, str):
        # A workbook writes control characters as codes: a carriage return is _x000D_.
        return ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
    return "" if value is None else str(value)


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    import openpyxl

    try:
        with unpacked(path) as file, file.open("rb") as stream:
            yield openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, SyntaxError, EOFError) as error:
        raise damaged(path, error) from None


def day_zero(path: Path) -> date:
    """The day that a workbook numbers 0. Those made on an old Mac count from 1904."""
    with _workbook(path) as book:
        return book.epoch.date()


def _worksheet_rows(path: Path, title: str) -> Iterator[Row]:
    with _workbook(path) as book:
        sheet = book[title]
        sheet.reset_dimensions()  # some programs record the wrong extent
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [_cell_text(cell) for cell in cells]


def _delimited_rows(
    path: Path, delimiter: str, encoding: Encoding, skip: int, allowance: Allowance
) -> Iterator[Row]:
    lines = islice(read_lines(path, encoding), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    while True:
        line = skip + reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "end of data" in str(error) or "field limit" in str(error):
                raise damaged(path, f"the quote opened on line {line} never closes") from None
            allowance.spend(line, "a quotation mark inside a quoted cell is not doubled")


def opening_rows(path: Path, encoding: Encoding) -> Iterator[Header]:
    """Every way to read one of the first rows, each a candidate for the header."""
    if container(path) == "xlsx":
        with _workbook(path) as book:
            titles = [sheet.title for sheet in book.worksheets]
        for title in titles:
            for line, cells in islice(_worksheet_rows(path, title), HEADER_SEARCH_ROWS):
                yield Header(cells, line, title)
        return
    for line, text in enumerate(islice(read_lines(path, encoding), HEADER_SEARCH_ROWS), 1):
        for delimiter in sorted(DELIMITERS, key=text.count, reverse=True):
            yield Header(next(csv.reader([text], delimiter=delimiter), []), line, delimiter)


def find_header(
    path: Path, encoding: Encoding, is_header: Callable[[list[str]], bool]
) -> Header | None:
    rows = opening_rows(path, encoding)
    found = (row for row in rows if is_header([field_key(name) for name in row.names]))
    header = next(found, None)
    tabs = {row.part for row in found} if container(path) == "xlsx" else set()
    if header and tabs - {header.part}:
        raise InputError(
            f"{path} has such a table on more than one tab: "
            f"{listing(sorted({header.part, *tabs}))}. Save each tab as a file of its own."
        )
    return header


def widest_row(path: Path, encoding: Encoding) -> Header:
    """The likeliest header when none is recognised."""
    rows = islice(opening_rows(path, encoding), 6 * len(DELIMITERS))
    return max(rows, key=lambda row: sum(map(bool, row.names)), default=Header([], 0, ","))


def body_rows(
    path: Path, header: Header, encoding: Encoding, allowance: Allowance, pad: bool = False
) -> Iterator[Row]:
    """The rows under a header, each as wide as it. `pad` lets rows leave out their last cells."""
    if container(path) == "xlsx":
        rows: Iterator[Row] = islice(_worksheet_rows(path, header.part), header.line, None)
        pad = loose = True
    else:
        rows = _delimited_rows(path, header.part, encoding, header.line, allowance)
        loose = False
    width = len(header.names)
    for line, cells in rows:
        if not any(map(str.strip, cells)) or cells == header.names:
            continue
        if len(cells) != width:
            too_wide = not loose and any(map(str.strip, cells[width:]))
            if too_wide or (len(cells) < width and not pad):
                allowance.spend(line, f"it has {len(cells)} cells where the header has {width}")
                continue
            cells = cells + [""] * (width - len(cells))
        yield line, cells
