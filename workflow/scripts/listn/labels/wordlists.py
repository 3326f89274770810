"""Word lists: known lexicons and standard words."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from listn.corpus.rates import STANDARD_RATE
from listn.files.formats import container, field_key
from listn.files.rows import Header, body_rows, widest_row
from listn.files.streams import Allowance, Encoding, read_lines
from listn.files.tables import WORD_COLUMN, locate, read_table
from listn.messages import InputError, listing, notice
from listn.store import read_parquet, write_parquet
from listn.text.tokeniser import Tokeniser

KNOWN = {"source": pl.String, "word": pl.String}
STANDARD = {"word": pl.String, "standard": pl.Boolean}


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


def gather_known(
    lexicons: list[Path], known: Path, tokeniser: dict[str, Any], table_encoding: str
) -> None:
    names = [path.name for path in lexicons]
    rows = [
        (f"{path.parent.name}/{path.name}" if names.count(path.name) > 1 else path.name, term)
        for path in lexicons
        for term in read_word_list(path, Tokeniser(**tokeniser), Encoding(table_encoding), True)
    ]
    write_parquet(pl.DataFrame(rows, schema=KNOWN, orient="row"), known, KNOWN)


def mark_standard(
    words: Path,
    standard_words: Path | None,
    background: Path,
    standard: Path,
    tokeniser: dict[str, Any],
    table_encoding: str,
) -> None:
    """A phrase is standard when all of its words are."""
    if standard_words:
        terms = read_word_list(standard_words, Tokeniser(**tokeniser), Encoding(table_encoding))
        listed = pl.Series(terms)
    else:
        count = pl.col("count")
        listed = read_parquet(background).filter(count >= STANDARD_RATE * count.sum())["word"]
    parts = (
        read_parquet(words, "word")
        .with_columns(part=pl.col.word.str.split(" "))
        .explode("part", empty_as_null=False)
    )
    parts = parts.with_columns(standard=pl.col.part.is_in(listed.implode()))
    marked = parts.group_by("word", maintain_order=True).agg(pl.col.standard.all())
    write_parquet(marked, standard, STANDARD)
