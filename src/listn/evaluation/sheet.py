"""The annotation sheet."""

import hashlib
import io
import re
from pathlib import Path

import polars as pl
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from listn.corpus.census import POOLED
from listn.corpus.concordance import find_uses, spread, with_text
from listn.corpus.names import names_typed
from listn.labels.annotations import read_work
from listn.labels.test_set import read_test_set
from listn.labels.values import CHOICES, row_key
from listn.messages import notice
from listn.setting_types import Settings
from listn.sources.streams import Encoding
from listn.text.excerpts import excerpts
from listn.text.name_keys import fold_name, name_key
from listn.text.tokeniser import Tokeniser
from listn.values import Census, StepTokens, Vocabulary

EXAMPLES = 3
REACH = 20
LONGEST_CELL = 1000
LONGEST_NAME = 4
# Letters, with the accents and vowel signs that \w leaves out.
_NAME_PART = re.compile(r"[\w\u0300-\u036f\u0900-\u0dff]+")
INSTRUCTIONS = (
    "On the Words sheet, choose a label for each word. Does using it strongly signal membership?",
    "in-group: yes, it marks the writer as one of this community.",
    "cultural export: it began in this community, and has since spread beyond it.",
    "no: anything else, such as a typo, a name, a brand or general slang.",
    "Leave the label empty if you cannot tell. Work alone, and do not change the key column.",
    "For a word that you accept, write a short definition if you can. It goes in the glossary.",
    "You may sort and filter. Save a copy under your own name, as xlsx or CSV.",
    "The examples quote real posts, which may be hateful. Take breaks, and do not pass them on.",
)


def hide_names(text: str, names: set[str]) -> str:
    """Replace each run of a few words whose `name_key` is among `names`, the longest first."""
    words, done, parts = list(_NAME_PART.finditer(text)), 0, []
    for first, word in enumerate(words):
        ends = (last.end() for last in reversed(words[first : first + LONGEST_NAME]))
        end = next((end for end in ends if fold_name(text[word.start() : end]) in names), None)
        if end and word.start() >= done:
            parts += [text[done : word.start()], "[member]"]
            done = end
    return "".join(parts) + text[done:]


def _examples(
    words: list[str],
    steps: list[StepTokens],
    posts: list[pl.LazyFrame],
    names: set[str],
    communities: set[str],
    tokeniser: Tokeniser,
) -> dict[str, list[str]]:
    uses = with_text(spread([find_uses(step, words, EXAMPLES) for step in steps], EXAMPLES), posts)
    cells: dict[str, list[str]] = {word: [] for word in words}
    parts = excerpts(uses["text"], uses["word"].to_list(), tokeniser, REACH)
    for word, community, part in zip(uses["word"], uses["community"], parts, strict=True):
        place = community if community in communities else POOLED
        cells[word] += [hide_names(" ".join(part).strip(), names), place]
    return cells


def workbook(examples: dict[str, list[str]], simulated: bool) -> bytes:
    book = Workbook()
    page = book.worksheets[0]
    page.title = "Words"
    numbered = [f"{name} {n + 1}" for n in range(EXAMPLES) for name in ("example", "community")]
    page.append(["key", "word", "label", *numbered, "notes", "definition"])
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
    for letter, width in zip("ABCDEFGHIJK", [6, 20, 16, *[55, 16] * EXAMPLES, 30, 50], strict=True):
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
    book.save(file := io.BytesIO())
    return file.getvalue()


def labelled_words(sheets: list[Path], test_sets: list[Path], settings: Settings) -> set[str]:
    tokeniser, encoding = Tokeniser.of(settings), Encoding(settings.table_encoding)
    done = {word for path in test_sets for word in read_test_set(path, tokeniser, encoding)["word"]}
    work = read_work(sheets, settings).values()
    return done | {word for entries in work for word, entry in entries.items() if entry.label}


def blank_sheet(
    words: list[str],
    steps: list[StepTokens],
    posts: list[pl.LazyFrame],
    census: Census,
    vocabulary: Vocabulary,
    standard: pl.DataFrame,
    tokeniser: Tokeniser,
) -> bytes:
    withheld = vocabulary.left_out.filter(reason="member_name").collect()["word"]
    whole, parts = names_typed(census.accounts.collect(), tokeniser)
    names = {*whole, *name_key(withheld)} | ({*parts} - {*name_key(vocabulary.words["word"])})
    names -= set(map(fold_name, [*words, *standard.filter("standard")["word"]]))
    communities = set(census.summary["posts_per_community"])
    notice(f"The sheet asks for {len(words):,} words that have no label yet.")
    examples = _examples(words, steps, posts, names, communities, tokeniser)
    return workbook(examples, census.summary["simulated"])
