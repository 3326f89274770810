"""A few words either side of a term, fit to print."""

import re

import polars as pl

from listn.text.cleaning import clean
from listn.text.tokeniser import Tokeniser

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff\u202a-\u202e\u2066-\u2069]")


def excerpts(
    texts: pl.Series, terms: list[str], tokeniser: Tokeniser, reach: int
) -> list[tuple[str, str, str]]:
    """What comes before each term, the term as written, and what follows: `reach` words of each."""
    posts = [_CONTROL.sub(" ", text).split() for text in clean(texts, tokeniser.markdown)]
    chunks = sorted({chunk for post in posts for chunk in post})
    spelled = dict(zip(chunks, tokeniser.terms(chunks), strict=True))
    result = []
    for post, term in zip(posts, terms, strict=True):
        parts = term.split()
        places = [place for place, chunk in enumerate(post) for _ in spelled[chunk].split()]
        words = [word for chunk in post for word in spelled[chunk].split()]
        at = next((n for n in range(len(words)) if words[n : n + len(parts)] == parts), None)
        start, end = (0, 0) if at is None else (places[at], places[at + len(parts) - 1] + 1)
        before = "… " * (start > reach) + " ".join(post[max(start - reach, 0) : start])
        after = " ".join(post[end : end + reach]) + " …" * (len(post) > end + reach)
        result.append((before, " ".join(post[start:end]), after))
    return result
