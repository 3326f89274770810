"""Word lists: known lexicons and standard words."""

from pathlib import Path
from typing import Any

import polars as pl

from listn.corpus.rates import STANDARD_RATE
from listn.files.formats import container, field_key
from listn.files.rows import Header, body_rows, opening_rows
from listn.files.streams import Allowance, Encoding, read_lines
from listn.files.tables import WORD_COLUMN, locate, read_table
from listn.messages import InputError, notice
from listn.store import read_parquet, write_parquet
from listn.text.tokeniser import Tokeniser

KNOWN = {"source": pl.String, "word": pl.String}
STANDARD = {"word": pl.String, "standard": pl.Boolean}


def _entries(path: Path, encoding: Encoding) -> list[str]:
    columns = {"word": WORD_COLUMN}
    kind = container(path)
    if kind == "parquet" or (kind in ("delimited", "xlsx") and locate(path, columns, encoding)):
        return [word for _, (word,) in read_table(path, columns, encoding)]
    if kind in ("delimited", "xlsx"):
        part = next(opening_rows(path, encoding), Header([], 0, ",")).part
        unnamed = Header([""] * 1000, 0, part)
        return [row[0] for _, row in body_rows(path, unnamed, encoding, Allowance(path), pad=True)]
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        raise InputError(f"{path}: a word list is text with one entry a line, or a table.")
    lines = [line.partition("\t")[0].strip() for line in read_lines(path, encoding)]
    # Only here can "word" be told from an entry.
    return lines[1:] if lines and field_key(lines[0]) in WORD_COLUMN[:4] else lines


def read_word_list(path: Path, tokeniser: Tokeniser, encoding: Encoding) -> list[str]:
    entries = [entry for entry in _entries(path, encoding) if not entry.lstrip().startswith("#")]
    terms = list(dict.fromkeys(filter(None, tokeniser.terms(entries))))
    if not terms:
        raise InputError(f"{path} lists no words. Give one entry a line, or a `word` column.")
    return terms


def gather_known(
    lexicons: list[Path], known: Path, tokeniser: dict[str, Any], table_encoding: str
) -> None:
    names = [path.name for path in lexicons]
    rows = [
        (f"{path.parent.name}/{path.name}" if names.count(path.name) > 1 else path.name, term)
        for path in lexicons
        for term in read_word_list(path, Tokeniser(**tokeniser), Encoding(table_encoding))
    ]
    if lexicons:
        notice(f"Read {len({term for _, term in rows}):,} known terms.")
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
