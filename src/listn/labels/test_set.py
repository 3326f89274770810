"""A test set given as a table of word and label."""

from pathlib import Path

import polars as pl

from listn.labels.values import LABELS, is_spoiled, parse_label
from listn.messages import InputError, listing, notice
from listn.setting_types import Settings
from listn.sources.streams import Encoding
from listn.sources.tables import WORD_COLUMN, read_table
from listn.text.tokeniser import Tokeniser

_COLUMNS = {"word": WORD_COLUMN, "label": ("label", "labels", "class", "gold", "in_group")}


def read_test_set(path: Path, tokeniser: Tokeniser, encoding: Encoding) -> pl.DataFrame:
    rows = list(read_table(path, _COLUMNS, encoding, lambda cell: bool(parse_label(cell))))
    faults = []
    for line, (word, cell) in rows:
        if is_spoiled(word):
            faults.append(f"line {line}: a spreadsheet changed the word to {word}")
        if parse_label(cell) is None:
            faults.append(f"line {line}: the label {cell!r} is not 1, 0, yes or no")
    if faults:
        raise InputError(f"{path} needs mending: {listing(faults)}.")
    labelled = [(word, parse_label(cell) != "no") for _, (word, cell) in rows if word and cell]
    terms = tokeniser.terms([word for word, _ in labelled])
    # An entry that is no term stays as it is, and counts as outside the vocabulary.
    pairs = [(term or word, label) for term, (word, label) in zip(terms, labelled, strict=True)]
    return pl.DataFrame(pairs, schema=LABELS, orient="row")


def load_test_set(table: Path, settings: Settings) -> pl.DataFrame:
    rows = read_test_set(table, Tokeniser.of(settings), Encoding(settings.table_encoding))
    repeated_rows = settings.evaluation.repeated_rows
    words = rows.group_by("word", maintain_order=True).agg(
        pl.col.label.any(), conflict=pl.col.label.n_unique() > 1
    )
    if words.height < rows.height:
        conflicts = words.filter("conflict")["word"]
        outcome = "All rows are kept" if repeated_rows == "keep" else "Each counts as positive"
        notice(
            f"{table} has {rows.height:,} rows for {words.height:,} words. {conflicts.len()} have "
            "both labels" + (f": {listing(conflicts, 25)}. {outcome}." if conflicts.len() else ".")
        )
    return rows if repeated_rows == "keep" else words.drop("conflict")
