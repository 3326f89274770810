"""Labels and labelled words, as people type them and spreadsheets change them."""

import hashlib
import re

import polars as pl

LABELS = {"word": pl.String, "label": pl.Boolean}
CHOICES = ("in-group", "cultural export", "no")

_MEANINGS = {
    **dict.fromkeys(("in group", "ingroup", "yes", "y", "true", "positive"), "in-group"),
    **dict.fromkeys(("cultural export", "export"), "cultural export"),
    **dict.fromkeys(("no", "n", "false", "negative"), "no"),
}
# Spreadsheets turn the words true and false into their own language's, in capitals.
_TRANSLATED_TRUTH = {
    **dict.fromkeys(("WAHR", "VRAI", "VERDADERO", "VERO", "WAAR", "VERDADEIRO"), "in-group"),
    **dict.fromkeys(("FALSCH", "FAUX", "FALSO", "ONWAAR"), "no"),
}
_SPOILED = re.compile(
    r"#[A-Z/0]+[?!]|#N/A|Err:\d+|\d{4}-\d\d-\d\d 00:00:00|\d\d?[-. ]+[A-Z][a-z]{2}"
)


def parse_label(cell: str) -> str | None:
    """One of CHOICES; "" for a blank; None for anything else."""
    text = re.sub(r"[\s_\-]+", " ", cell.strip().lower())
    if number := re.fullmatch(r"([01])(?:[.,]0+)?(?:e\+00)?", text):
        return "in-group" if number[1] == "1" else "no"
    return _MEANINGS.get(text, _TRANSLATED_TRUTH.get(cell.strip())) if text else ""


def is_spoiled(word: str) -> bool:
    """Whether a spreadsheet has put an error, a date or a truth value in a word's place."""
    return word in _TRANSLATED_TRUTH or bool(_SPOILED.fullmatch(word))


def row_key(word: str) -> str:
    """A key that no spreadsheet changes, from which the word can be read back."""
    return "k" + word.encode().hex() + "x" + hashlib.sha256(word.encode()).hexdigest()[:3]


def word_of_key(key: str) -> str | None:
    key = key.lower()
    try:
        word = bytes.fromhex(key[1:].partition("x")[0]).decode()
    except ValueError:
        return None
    return word if word and row_key(word) == key else None
