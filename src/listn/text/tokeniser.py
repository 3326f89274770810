"""Splitting text into words, held as integer ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import pyarrow.compute as pc

from listn.text.cleaning import clean, clean_blocks, clean_chunks
from listn.text.name_keys import JOINED_NAME, name_key
from listn.values import Tokens

if TYPE_CHECKING:
    from listn.settings import Settings

# Stands between two words that punctuation parts, when phrases are wanted.
BOUNDARY = "."
# In these an apostrophe ends a word (l'homme), where in English it lies inside one.
ELIDING_LANGUAGES = ("fr", "it", "ca")

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
_TITLE_CASE = r"^\W*\p{Lu}\p{Ll}+(?:\W|$)"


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


def _expand(
    codes: np.ndarray,
    offsets: np.ndarray,
    word_ids: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each chunk by its words, and move the texts' offsets to match.

    Nearly every chunk is one word, so that is done first and the others are patched in.
    """
    single = np.full(len(sizes), -1, np.int32)
    single[sizes == 1] = word_ids[firsts[sizes == 1]]
    ids = single[codes]
    is_single = ids >= 0
    odd = np.flatnonzero(~is_single)
    counts = sizes[codes[odd]]
    before = np.concatenate([[0], np.cumsum(counts)])
    inner = np.repeat(firsts[codes[odd]] - before[:-1], counts) + np.arange(before[-1])
    ids = np.insert(ids[is_single], np.repeat(odd - np.arange(len(odd)), counts), word_ids[inner])
    passed = np.searchsorted(odd, offsets)
    return ids, offsets - passed + before[passed]


def concatenate(parts: Sequence[Tokens]) -> Tokens:
    words, places = encode(pl.concat([part.words for part in parts]))
    starts = np.cumsum([len(part.words) for part in parts])[:-1]
    pairs = zip(np.split(places, starts), parts, strict=True)
    return Tokens(
        words,
        np.concatenate([place[part.ids] for place, part in pairs]),
        np.concatenate([part.lengths for part in parts]),
        np.bincount(places, np.concatenate([part.titled for part in parts]), len(words)),
        sum(part.size for part in parts),
        sum(part.removed for part in parts),
    )


@dataclass(frozen=True)
class Tokeniser:
    recipe: str = "default"
    language: str = "en"
    markdown: bool = True

    @classmethod
    def of(cls, settings: "Settings") -> "Tokeniser":
        return cls(settings.text.tokeniser, settings.language, settings.text.markdown)

    def split(
        self, texts: pl.Series, boundaries: bool = False, handles: pl.Series | None = None
    ) -> Tokens:
        """Clean and tokenise. A chunk whose `name_key` is among `handles` is a mention."""
        size = _bytes(texts).sum()
        texts = (clean if self.recipe == "nltk" else clean_blocks)(texts, self.markdown)
        removed = size - _bytes(texts).sum()
        if self.recipe == "nltk":
            texts = _nltk_split(texts)
        chunked = texts.str.replace_all("\n", " . " if boundaries else " ", literal=True).str.split(
            " "
        )
        offsets = np.concatenate([[0], np.cumsum(chunked.list.len().to_numpy(), dtype=np.int64)])
        chunks, codes = encode(chunked.explode(empty_as_null=False).cast(pl.String))

        # Most distinct chunks are a bare word and perhaps a stop, which no rule changes.
        marked = chunks.str.contains(r"^[A-Za-z]*[.,!?]?$").not_().arg_true()
        cleaned = clean_chunks(chunks.gather(marked))
        uses = np.bincount(codes, minlength=len(chunks))
        removed += (_bytes(chunks.gather(marked)) - _bytes(cleaned)) @ uses[marked]
        if self.language == "en":
            folded = chunks.str.to_lowercase().scatter(marked, self._fold(cleaned, handles))
        else:
            folded = self._fold(chunks.clone().scatter(marked, cleaned), handles)

        spelled = self._words_of(folded, boundaries)
        sizes = spelled.list.len().to_numpy().astype(np.int64)
        words, word_ids = encode(
            spelled.filter(sizes > 0).explode(empty_as_null=False).cast(pl.String)
        )
        firsts = np.cumsum(sizes) - sizes
        ids, ends = _expand(codes, offsets, word_ids, firsts, sizes)
        titled = chunks.str.contains(_TITLE_CASE).to_numpy() & (sizes > 0)
        as_name = np.bincount(word_ids[firsts[titled]], uses[titled], len(words))
        return Tokens(words, ids, np.diff(ends), as_name, int(size), int(removed))

    def _words_of(self, folded: pl.Series, boundaries: bool) -> pl.Series:
        if self.recipe == "nltk":
            folded = folded.str.replace_all(r"[^\p{L}\p{M}.,;:!?]|[.,;:!?]\b", "")
        pattern = _WORD + (r"""|[^\s\p{L}\p{M}\p{N}\-_]+""" if boundaries else "")
        word = pl.element()
        # What starts with a digit is a quantity (10k, 2nd, 0x1f), not a word.
        is_word = word.str.contains(r"^\p{L}")
        keep = pl.when(is_word).then(word).otherwise(pl.lit(BOUNDARY))
        return folded.str.extract_all(pattern).list.eval(
            keep if boundaries else word.filter(is_word)
        )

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
        chunks = self.lower(chunks)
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
        tokens = self.split(texts)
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
