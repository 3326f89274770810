"""Word lists: known lexicons and standard words."""

import re
from pathlib import Path

import polars as pl

from listn.corpus.rates import STANDARD_RATE
from listn.messages import InputError, listing, notice
from listn.setting_types import Settings
from listn.sources.formats import container, field_key
from listn.sources.rows import Header, body_rows, widest_row
from listn.sources.streams import Allowance, Encoding, read_lines
from listn.sources.tables import WORD_COLUMN, locate, read_table
from listn.text.tokeniser import Tokeniser
from listn.values import Background, Vocabulary

KNOWN = {"source": pl.String, "word": pl.String}


WIDEST = 100
# What a glossary may put after its entry: a tab, a colon, a dash or a comment.
_GLOSS = re.compile(r"\t|:\s|\s[-–—=]\s|\s#")


def _table_entries(path: Path, encoding: Encoding) -> list[str]:
    located = locate(path, {"word": WORD_COLUMN}, encoding)
    part = (located[0] if located else widest_row(path, encoding)).part
    unnamed = Header([""] * WIDEST, 0, part)
    rows = list(body_rows(path, unnamed, encoding, Allowance(path), pad=True))
    if located:
        header, (place,) = located
        width = sum(map(bool, header.names))
        above = [list(filter(None, cells)) for line, cells in rows if line < header.line]
        # Above a real header stand only titles. Otherwise "word" is one of the entries.
        if all(len(cells) < width or re.search("[ =]", cells[0]) for cells in above):
            return [cells[place] for line, cells in rows if line > header.line]
    if len(rows) > 1 and 2 * sum(any(cells[1:]) for _, cells in rows) > len(rows):
        raise InputError(f"{path} has several columns. Head the one that lists the terms `word`.")
    return [cell for _, cells in rows for cell in cells if cell]


def _text_entries(path: Path, encoding: Encoding) -> list[str]:
    lines = [_GLOSS.split(line.strip(), 1)[0] for line in read_lines(path, encoding)]
    lines = [line for line in lines if line and not line.startswith("#")]
    if 2 * sum("," in line or ";" in line for line in lines) > len(lines):
        return [entry for line in lines for entry in re.split("[,;]", line)]
    # Only on the first line can "word" be told from an entry.
    return lines[1:] if lines and field_key(lines[0]) in WORD_COLUMN[:4] else lines


def _entries(path: Path, encoding: Encoding) -> list[str]:
    kind = container(path)
    if kind == "parquet":
        return [word for _, (word,) in read_table(path, {"word": WORD_COLUMN}, encoding)]
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        raise InputError(f"{path}: a word list is text with one entry a line, or a table.")
    return (_table_entries if kind in ("delimited", "xlsx") else _text_entries)(path, encoding)


def read_word_list(
    path: Path, tokeniser: Tokeniser, encoding: Encoding, report: bool = False
) -> list[str]:
    entries = [e.strip() for e in _entries(path, encoding) if e.strip()[:1] not in ("", "#")]
    spelled = tokeniser.terms(entries)
    terms = list(dict.fromkeys(filter(None, spelled)))
    if not terms:
        raise InputError(f"{path} lists no words. Give one entry a line, or a `word` column.")
    if report:
        skipped = [entry for entry, term in zip(entries, spelled, strict=True) if not term]
        notice(
            f"{path} lists {listing(terms, 5)}."
            + f" Skipped, as no words to the tokeniser: {listing(skipped, 5)}." * bool(skipped)
        )
    return terms


def gather_known(lexicons: list[Path], settings: Settings) -> pl.DataFrame:
    tokeniser, encoding = Tokeniser.of(settings), Encoding(settings.table_encoding)
    names = [path.name for path in lexicons]
    rows = [
        (f"{path.parent.name}/{path.name}" if names.count(path.name) > 1 else path.name, term)
        for path in lexicons
        for term in read_word_list(path, tokeniser, encoding, True)
    ]
    return pl.DataFrame(rows, schema=KNOWN, orient="row")


def mark_standard(
    vocabulary: Vocabulary, lists: list[Path], background: Background, settings: Settings
) -> pl.DataFrame:
    """word, standard. A phrase is standard when all of its words are."""
    if lists:
        encoding = Encoding(settings.table_encoding)
        listed = pl.Series(read_word_list(lists[0], Tokeniser.of(settings), encoding))
    else:
        is_standard = pl.col("count") >= STANDARD_RATE * background.tokens
        listed = background.table.filter(is_standard)["word"]
    parts = vocabulary.words.select("word", part=pl.col.word.str.split(" "))
    parts = parts.explode("part", empty_as_null=False)
    parts = parts.with_columns(standard=pl.col.part.is_in(listed.implode()))
    return parts.group_by("word", maintain_order=True).agg(pl.col.standard.all())
