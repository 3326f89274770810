"""The annotation sheet."""

import hashlib
import re
from pathlib import Path
from typing import Any

import polars as pl
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from listn.corpus.census import POOLED
from listn.corpus.concordance import find_uses, spread, with_text
from listn.corpus.names import names_typed
from listn.corpus.steps import StepTokens
from listn.files.streams import Encoding
from listn.labels.annotations import read_sheet
from listn.labels.test_set import read_test_set
from listn.labels.values import CHOICES, row_key
from listn.messages import notice
from listn.store import read_json, read_parquet
from listn.text.excerpts import excerpts
from listn.text.name_keys import fold_name, name_key
from listn.text.tokeniser import Tokeniser

EXAMPLES = 3
REACH = 20
LONGEST_CELL = 1000
INSTRUCTIONS = (
    "On the Words sheet, choose a label for each word. Does using it strongly signal membership?",
    "in-group: yes, it marks the writer as one of this community.",
    "cultural export: it began in this community, and has since spread beyond it.",
    "no: anything else, such as a typo, a name, a brand or general slang.",
    "Leave the label empty if you cannot tell. Work alone, and do not change the key column.",
    "You may sort and filter. Save a copy under your own name, as xlsx or CSV.",
    "The examples quote real posts, which may be hateful. Take breaks, and do not pass them on.",
)


def hide_names(text: str, names: set[str]) -> str:
    """Replace each run of up to three words whose `name_key` is among `names`."""
    words = list(re.finditer(r"[^\s.,;:!?'’\"()]+(?:\.+\w+)*", text))
    for first in reversed(range(len(words))):
        for last in reversed(words[first : first + 3]):
            start, end = words[first].start(), last.end()
            if fold_name(text[start:end]) in names:
                text, words = text[:start] + "[member]" + text[end:], words[:first]
                break
    return text


def _examples(
    words: list[str],
    steps: list[StepTokens],
    posts: list[Path],
    names: set[str],
    communities: set[str],
    tokeniser: Tokeniser,
) -> dict[str, list[str]]:
    uses = with_text(spread([find_uses(step, words, EXAMPLES) for step in steps], EXAMPLES), posts)
    cells: dict[str, list[str]] = {word: [] for word in words}
    parts = excerpts(uses["text"], uses["word"].to_list(), tokeniser, REACH)
    for word, community, part in zip(uses["word"], uses["community"], parts, strict=True):
        cells[word] += [
            hide_names(" ".join(part).strip(), names),
            community if community in communities else POOLED,
        ]
    return cells


def save_sheet(examples: dict[str, list[str]], path: Path, simulated: bool) -> None:
    book = Workbook()
    page = book.worksheets[0]
    page.title = "Words"
    numbered = [f"{name} {n + 1}" for n in range(EXAMPLES) for name in ("example", "community")]
    page.append(["key", "word", "label", *numbered, "notes"])
    # Ordered by a hash: shuffled, and telling nothing of method or rank.
    for word in sorted(examples, key=lambda word: hashlib.sha256(word.encode()).digest()):
        cells = (ILLEGAL_CHARACTERS_RE.sub(" ", cell)[:LONGEST_CELL] for cell in examples[word])
        page.append([row_key(word), word, None, *cells])
    wrapped = Alignment(wrap_text=True, vertical="top")
    for cell in (cell for row in page.iter_rows() for cell in row):
        # Text that starts with = must never run as a formula.
        cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    for cell in page[1]:
        cell.font = Font(bold=True)
    for letter, width in zip("ABCDEFGHIJ", [6, 20, 16, *[55, 16] * EXAMPLES, 30], strict=True):
        page.column_dimensions[letter].width = width
    page.freeze_panes = "D2"
    choices = DataValidation("list", formula1=f'"{",".join(CHOICES)}"', allow_blank=True)
    choices.showErrorMessage = True
    choices.add(f"C2:C{max(page.max_row, 2)}")
    page.add_data_validation(choices)
    guide = book.create_sheet("Instructions")
    for line in (*["These posts are simulated."] * simulated, *INSTRUCTIONS):
        guide.append([line])
    guide.column_dimensions["A"].width = 100
    book.save(path)


def write_sheet(
    sample: Path,
    tokens: list[Path],
    posts: list[Path],
    standard: Path,
    returned: list[Path],
    test_table: Path | None,
    accounts: Path,
    account: Path,
    left_out: Path,
    sheet: Path,
    expert: list[str],
    tokeniser: dict[str, Any],
    table_encoding: str,
    simulated: bool,
) -> None:
    splitter, encoding = Tokeniser(**tokeniser), Encoding(table_encoding)
    done = set(read_test_set(test_table, splitter, encoding)["word"]) if test_table else set()
    for path in returned:
        done.update(
            word
            for votes in read_sheet(path, splitter, encoding, expert).values()
            for word in votes
        )
    words = [word for word in read_parquet(sample)["word"] if word not in done]
    ordinary = [*words, *read_parquet(standard).filter(pl.col.standard)["word"]]
    withheld = read_parquet(left_out).filter(reason="member_name")["word"]
    names = {*names_typed(read_parquet(accounts), splitter), *name_key(withheld)}
    names -= set(map(fold_name, ordinary))
    steps, shown = (
        [StepTokens(folder) for folder in tokens],
        read_json(account)["posts_per_community"],
    )
    save_sheet(_examples(words, steps, posts, names, set(shown), splitter), sheet, simulated)
    notice(f"The sheet asks for {len(words):,} words that have no label yet.")
