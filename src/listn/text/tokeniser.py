"""Splitting text into words, held as integer ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl
import pyarrow.compute as pc

from listn.setting_types import Settings
from listn.text.chunks import expand_chunks, split_chunks
from listn.text.cleaning import clean, clean_blocks, clean_chunks
from listn.text.name_keys import JOINED_NAME, name_key
from listn.values import Tokens

# Stands between two words that punctuation parts, when phrases are wanted.
BOUNDARY = "."
# In these an apostrophe ends a word (l'homme), where in English it lies inside one.
ELIDING_LANGUAGES = ("fr", "it", "ca")

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
# An emoji with those that it is joined to, or a flag. Arrows and the like are left out.
EMOJI = (
    r"(?:[\p{Extended_Pictographic}&&[^\x00-\u25ff]](?:\u200d\p{Extended_Pictographic})*|\p{RI}{2})"
)
# A symbol in a letter's place, as in gl@ze, sl!p or cla$$y; but wow!that is two words.
_DISGUISED = r"\p{L}+(?:[@*$]+\p{L}+)+|\p{L}+\$\$|\p{L}{1,2}!\p{L}+|\p{L}+!\p{L}{1,2}\b"
# With a sign, a separator or a currency, a number is an amount, a date or an address.
_AMOUNT = r"\p{Sc}\d[\w.,]*|\b\d+(?:[.,:/\-]\d+)+\w*|\b\d+\w*[%°\p{Sc}]|\b0x\w+"
_ENDS_SENTENCE = r"^\W*$|[.!?:]\W*$"

# How a word may be written. All but the first are counted only inside a sentence, where a capital
# is the writer's own choice; `inside` counts every use there.
FORMS = {
    "titled": r"^\W*\p{Lu}\p{Ll}+(?:\W|$)",
    "inside": "",
    "capital_first": r"^\W*\p{Lu}\p{Ll}+(?:\W|$)",
    "capitals": r"^\W*\d*\p{Lu}[\p{Lu}\d]+s?(?:\W|$)",
    "camel_case": r"^\W*\p{L}*(?:\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2})",
    "ticker": r"^\W*[$#]\p{L}",
    "code": r"^\W*`|^\w+(?:\(|::|[_./]\w)",
    "possessive": r"^\W*\w+['’]s\b",
}


def _bytes(texts: pl.Series) -> np.ndarray:
    return texts.str.len_bytes().to_numpy().astype(np.int64)


def encode(values: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct values in order of appearance, and each value's place among them."""
    # By 64-bit hash: thrice as fast as by text, with one collision in some 10⁸ batches.
    encoded = pc.dictionary_encode(values.hash().rechunk().to_arrow())
    # Arrow's own conversion to NumPy imports pandas, which costs more than a small job's work.
    places = pl.Series(encoded.indices).to_numpy()
    examples = np.empty(len(encoded.dictionary), np.uint32)
    examples[places] = np.arange(len(places), dtype=np.uint32)
    return values.gather(examples), places


def _summed(table: pl.DataFrame, rows: np.ndarray, size: int) -> pl.DataFrame:
    return pl.DataFrame(
        {column.name: np.bincount(rows, column, size).astype(float) for column in table}
    )


def _count_forms(
    chunks: pl.DataFrame, uses: np.ndarray, codes: np.ndarray, offsets: np.ndarray
) -> pl.DataFrame:
    """For each distinct chunk, its uses under each of FORMS."""
    opens = np.roll(np.append(chunks["ends_sentence"].to_numpy()[codes], False), 1)
    opens[offsets] = True
    inside = uses - np.bincount(codes[opens[:-1]], minlength=len(chunks))
    return pl.DataFrame(
        {form: chunks[form].to_numpy() * (uses if form == "titled" else inside) for form in FORMS}
    )


def _as_tokens(
    chunks: pl.DataFrame,
    codes: np.ndarray,
    offsets: np.ndarray,
    forms: bool,
    size: int,
    removed: int,
) -> Tokens:
    """Of texts as `split_chunks` numbers them, with their chunks as `_read_chunks` gives them."""
    uses = np.bincount(codes, minlength=len(chunks))
    sizes = chunks["words"].list.len().to_numpy().astype(np.int64)
    words, word_ids = encode(
        chunks["words"].filter(sizes > 0).explode(empty_as_null=False).cast(pl.String)
    )
    firsts = np.concatenate([[0], np.cumsum(sizes)])
    ids, lengths = expand_chunks(codes, offsets, word_ids, firsts, int(uses @ sizes))
    written = pl.DataFrame()
    if forms:
        written = _count_forms(chunks, uses, codes, offsets).filter(sizes > 0)
        written = _summed(written, word_ids[firsts[:-1][sizes > 0]], len(words))
    removed += chunks["removed"].to_numpy() @ uses
    return Tokens(words, ids, lengths, written, int(size), int(removed))


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    words, places = encode(pl.concat([part.words for part in parts]))
    starts = np.cumsum([len(part.words) for part in parts])[:-1]
    pairs = zip(np.split(places, starts), parts, strict=True)
    return Tokens(
        words,
        np.concatenate([place[part.ids] for place, part in pairs]),
        np.concatenate([part.lengths for part in parts]),
        _summed(pl.concat([part.forms for part in parts]), places, len(words)),
        sum(part.size for part in parts),
        sum(part.removed for part in parts),
    )


@dataclass(frozen=True)
class Tokeniser:
    recipe: str = "default"
    language: str = "en"
    markdown: bool = True

    @classmethod
    def of(cls, settings: Settings) -> Tokeniser:
        return cls(settings.text.tokeniser, settings.language, settings.text.markdown)

    def split(
        self,
        texts: pl.Series,
        boundaries: bool = False,
        handles: pl.Series | None = None,
        forms: bool = True,
    ) -> Tokens:
        """Clean and tokenise. A chunk whose `name_key` is among `handles` is a mention."""
        return next(self.split_each(texts, [len(texts)], boundaries, handles, forms))

    def split_each(
        self,
        texts: pl.Series,
        parts: list[int],
        boundaries: bool,
        handles: pl.Series | None,
        forms: bool,
    ) -> Iterator[Tokens]:
        """As `split` gives each run of so many texts. A chunk that they share is read only once."""
        texts = texts.fill_null("")
        sizes = _bytes(texts)
        texts = (clean if self.recipe == "nltk" else clean_blocks)(texts, self.markdown)
        removed = sizes - _bytes(texts)
        chunks, codes, offsets = split_chunks(
            _nltk_split(texts) if self.recipe == "nltk" else texts
        )
        table = self._read_chunks(chunks, boundaries, handles, forms)
        for start, end in pairwise(accumulate(parts, initial=0)):
            own_chunks, own_codes = table, codes[offsets[start] : offsets[end]]
            if len(parts) > 1:
                # Numbered as if the part stood alone, when the newline would be chunk 0.
                present, places = encode(pl.Series(np.append(0, own_codes)))
                own_chunks, own_codes = table[present], places[1:].copy()
            own_offsets = offsets[start : end + 1] - offsets[start]
            tally = sizes[start:end].sum(), removed[start:end].sum()
            yield _as_tokens(own_chunks, own_codes, own_offsets, forms, *tally)

    def _read_chunks(
        self, chunks: pl.Series, boundaries: bool, handles: pl.Series | None, forms: bool
    ) -> pl.DataFrame:
        """Each one's `words`, and the bytes `removed` from it. With `forms`, whether it has each of
        FORMS, and whether it `ends_sentence`."""
        # Most distinct chunks are a bare word and perhaps a stop, which no rule changes.
        marked = chunks.str.contains(r"^[A-Za-z]*[.,!?]?$").not_().arg_true()
        cleaned = clean_chunks(chunks.gather(marked))
        removed = np.zeros(len(chunks), np.int64)
        removed[marked] = _bytes(chunks.gather(marked)) - _bytes(cleaned)
        if self.language == "en":
            folded = chunks.str.to_lowercase().scatter(marked, self._fold(cleaned, handles))
        else:
            folded = self._fold(chunks.clone().scatter(marked, cleaned), handles)
        patterns = FORMS | {"ends_sentence": _ENDS_SENTENCE} if forms else {}
        return chunks.to_frame("chunk").select(
            words=self._words_of(folded, boundaries),
            removed=pl.Series(removed),
            **{name: pl.col.chunk.str.contains(pattern) for name, pattern in patterns.items()},
        )

    def _words_of(self, folded: pl.Series, boundaries: bool) -> pl.Series:
        if self.recipe == "nltk":
            folded = folded.str.replace_all(r"[^\p{L}\p{M}.,;:!?]|[.,;:!?]\b", "")
        pattern = f"{_DISGUISED}|{_LETTERS}|{EMOJI}"
        if not boundaries:
            return folded.str.extract_all(pattern)
        word = pl.element()
        kept = pl.when(word.str.contains(pattern)).then(word).otherwise(pl.lit(BOUNDARY))
        return folded.str.extract_all(rf"{pattern}|[^\s\p{{M}}\-_]").list.eval(kept)

    def leaves_alone(self, texts: pl.Series) -> pl.Series:
        """Whether each is sure to be one token, as it stands. NLTK splits even `cannot`."""
        return texts.str.contains("^[a-z]+$") & (self.recipe != "nltk")

    def lower(self, texts: pl.Series) -> pl.Series:
        """Plain letters in lower case, as the background has them."""
        texts = texts.str.normalize("NFKC")
        if self.language == "en":
            return texts.str.to_lowercase()
        # It knows ß, ς and Turkish İ.
        from wordfreq.preprocess import preprocess_text

        language: Any = self.language
        return pl.Series([preprocess_text(text, language) for text in texts], dtype=pl.String)

    def _fold(self, chunks: pl.Series, handles: pl.Series | None) -> pl.Series:
        chunks = self.lower(chunks).str.replace_all(_AMOUNT, ",")
        if handles is not None:
            joined = chunks.str.contains(JOINED_NAME).arg_true()
            bare = chunks.gather(joined).str.replace_all(r"^[^\w]+|(?:['’]s)?[^\w]*$", "")
            chunks = chunks.scatter(joined.filter(name_key(bare).is_in(handles.implode())), "")
        if self.language in ELIDING_LANGUAGES:
            return chunks
        if self.language == "en":
            chunks = chunks.str.replace_all(r"\b['’ʼ]s\b", "")
        return chunks.str.replace_all(r"\b['’]\b|ʼ", "")

    def terms(self, entries: Sequence[str]) -> list[str]:
        """Each entry of a word list as the corpus would spell it; empty if it could not."""
        texts = pl.Series(entries, dtype=pl.String).str.strip_chars()
        tokens = self.split(texts, forms=False)
        words = tokens.words.gather(tokens.ids).to_list()
        ends = np.cumsum(tokens.lengths).tolist()
        # "51% attack" must not turn into "attack".
        parts = texts.str.count_matches(r"\S+").to_list()
        return [
            " ".join(words[end - length : end]) if length >= part else ""
            for end, length, part in zip(ends, tokens.lengths.tolist(), parts, strict=True)
        ]


def _nltk_split(texts: pl.Series) -> pl.Series:
    from nltk import word_tokenize

    # preserve_line skips the sentence splitter, which would need downloaded data.
    plain = texts.str.replace_all("’", "'", literal=True)
    return pl.Series(
        [" ".join(word_tokenize(text, preserve_line=True)) for text in plain], dtype=pl.String
    )
