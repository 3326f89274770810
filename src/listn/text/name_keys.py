"""The spelling under which words and accounts' names are compared."""

import re
import unicodedata
from functools import cache

import polars as pl

# A name that the tokeniser would cut in pieces, and that is spelled like no word.
JOINED_NAME = r"_|-.*\d"
_STYLED = re.compile(r"(?:LATIN .*(?:SMALL CAPITAL|LETTER)|INDICATOR SYMBOL LETTER) ([A-Z])\b")


@cache
def _plain_letter(character: str) -> str:
    """Small capitals, and boxed or stroked letters, which Unicode does not fold."""
    styled = _STYLED.search(unicodedata.name(character, ""))
    return styled[1].lower() if styled else character


def fold_name(name: str) -> str:
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", name).casefold())
    # Accents and invisible marks go. Other scripts' vowel signs are letters to their readers.
    letters = re.sub("[\u0300-\u036f\u200b-\u200f\ufe0f]", "", letters).replace("ı", "i")
    return "".join(map(_plain_letter, letters))


def name_key(names: pl.Series) -> pl.Series:
    """Coarser than any language's own folding, since people type a name as their keyboard can."""
    special = names.str.contains(r"[^\x00-\x7f]").arg_true()
    folded = pl.Series(map(fold_name, names.gather(special)), dtype=pl.String)
    return names.str.to_lowercase().scatter(special, folded)
