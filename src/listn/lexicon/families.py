"""Which words are forms of one term: inflections, elongations and disguised spellings."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from listn.text.inflections import english_bases

# Forms of one term are used about the same things: the cosine of their context vectors. Among
# words of two or three letters, one is often another's plural only by chance.
ALIKE, ALIKE_IF_SHORT = 0.1, 0.4
# An ordinary word is no form of one that is this much rarer in the background: gas, ga.
ORDINARY_RATE, RARER = 1e-6, 8
# Words this common seldom inflect: these, theses.
FUNCTION_RATE = 7e-4
_LOOK_ALIKES = {
    "@": "[ao]",
    "!": "[il]",
    "$": "s",
    "*": r"\w",
    "0": "o",
    "1": "[il]",
    "3": "e",
    "4": "a",
    "5": "s",
}
_SNOWBALL = {
    **{"ar": "arabic", "da": "danish", "de": "german", "es": "spanish", "fi": "finnish"},
    **{"fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch"},
    **{"pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish"},
}


def _unstretched(word: str) -> Iterator[str]:
    if re.search(r"([^\W\d])\1\1|(?<=...)([aiouy])\2$", word):
        yield from (re.sub(r"([^\W\d])\1{2,}", run, word) for run in (r"\1\1", r"\1"))
        yield re.sub(r"([^\W\d])\1+$", r"\1", word)


def _undisguised(word: str, plain: dict[int, str]) -> Iterator[str]:
    """`plain` has the words of each length on lines of their own, commonest first."""
    if len(word) > 3 and re.search(r"[^\W\d][@!$*01345]+[^\W\d]", word):
        pattern = "".join(_LOOK_ALIKES.get(letter, re.escape(letter)) for letter in word)
        yield from re.findall(f"(?m)^{pattern}$", plain.get(len(word), ""))[:5]


def _stem_mates(terms: list[str], language: str) -> Callable[[str], Iterator[str]]:
    if language not in _SNOWBALL:
        return english_bases if language == "en" else lambda word: iter(())
    from nltk.stem.snowball import SnowballStemmer

    stem = SnowballStemmer(_SNOWBALL[language]).stem
    commonest = {stem(word): word for word in reversed(terms)}
    return lambda word: iter([commonest[stem(word)]])


def find_heads(words: pl.DataFrame, topics: np.ndarray, language: str) -> np.ndarray:
    """For each row of the vocabulary, the row of its family's main form."""
    terms, rates = words["word"].to_list(), words["background"].to_numpy()
    row_of, bases = {word: row for row, word in enumerate(terms)}, _stem_mates(terms, language)
    lettered = words.filter(pl.col.word.str.contains(r"^\p{L}+$"))
    plain = dict(
        lettered.group_by(size=pl.col.word.str.len_chars()).agg(pl.col.word.str.join("\n")).rows()
    )

    def rows(forms: Iterator[str], own: int) -> list[int]:
        return [row_of[form] for form in forms if row_of.get(form, own) != own]

    def parent(row: int) -> int:
        word = terms[row]
        if disguised := rows(_undisguised(word, plain), row):
            return max(disguised, key=lambda other: topics[row] @ topics[other])
        for other in sorted(rows(_unstretched(word), row)):
            is_alike = rates[row] < ORDINARY_RATE or topics[row] @ topics[other] >= ALIKE_IF_SHORT
            if other < row and len(terms[other]) > 1 and is_alike:
                return other
        for other in rows(bases(word), row):
            is_own_word = rates[row] > max(ORDINARY_RATE, RARER * rates[other])
            is_doubtful = len(terms[other]) < 4 or is_own_word or rates[other] > FUNCTION_RATE
            least = ALIKE_IF_SHORT if is_doubtful else ALIKE * (1 + (rates[row] > ORDINARY_RATE))
            if topics[row] @ topics[other] >= least + ALIKE_IF_SHORT * is_own_word:
                return other
        return row

    heads = np.array([parent(row) for row in range(len(terms))])
    # Such as hodlingg, hodling, hodl.
    return heads[heads[heads]]
