"""Texts as runs of numbered chunks, the pieces between spaces, and from those to words."""

import numpy as np
import polars as pl
import pyarrow as pa

from listn.compiled import compiled_if_long

_SPACE, _NEWLINE, _STOP = b" \n."
# FNV-1a in 63 bits. Two of a million distinct chunks collide once in some 10⁷ batches.
_BASIS, _PRIME, _MASK = 0x4BF29CE484222325, 0x100000001B3, 2**63 - 1


@compiled_if_long
def _number_chunks(
    text: np.ndarray, bounds: np.ndarray, most: int, bits: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each chunk's number; where each text's chunks end; and each distinct chunk's start and end.

    A newline is a chunk of its own. With over 2^(bits - 1) distinct ones, nothing is returned.
    """
    # An open hash table of key and number. Number 0 is the newline.
    table, spans = np.zeros((2**bits, 2), np.int64), np.zeros((2 ** (bits - 1), 2), np.int64)
    codes, ends = np.empty(most, np.int32), np.zeros(len(bounds), np.int64)
    count, distinct, last = 0, 1, 2**bits - 1
    for number in range(1, len(bounds)):
        at, end = bounds[number - 1], bounds[number]
        while at <= end:
            start, key, byte = at, _BASIS, _SPACE
            while at < end:
                byte = int(text[np.uint64(at)])
                if byte == _SPACE or byte == _NEWLINE:  # noqa: SIM109
                    break
                key = (key ^ byte) * _PRIME & _MASK
                at += 1
            slot = (key ^ key >> 32) & last
            while table[slot, 0] != key and table[slot, 1]:
                slot = (slot + 1) & last
            if not table[slot, 1]:
                if distinct == len(spans):
                    return codes[:0], ends, spans[:0]
                table[slot, 0], table[slot, 1] = key, distinct
                spans[distinct, 0], spans[distinct, 1] = start, at
                distinct += 1
            codes[count], codes[count + 1] = table[slot, 1], 0
            count += 2 if byte == _NEWLINE else 1
            at += 1
        ends[number] = count
    return codes[:count], ends, spans[:distinct]


def split_chunks(texts: pl.Series) -> tuple[pl.Series, np.ndarray, np.ndarray]:
    """The distinct chunks; every chunk's place among them; and where each text's begin and end.

    A newline becomes a full stop. Where every text is one chunk, repeats are not sought.
    """
    if not texts.str.contains("[ \n]").any():
        # A list of words is split already, and need not wait for Numba.
        ends = np.arange(len(texts) + 1)
        return pl.Series([chr(_STOP)]).append(texts), ends[1:].astype(np.int32), ends
    array = texts.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    bounds = np.frombuffer(array.buffers()[1], np.int64)[array.offset :][: len(array) + 1]
    text = np.frombuffer(array.buffers()[2] or b"", np.uint8)
    # Pages that are never written cost nothing.
    most = 2 * len(text) + len(array) + 1
    bits, spans = max(len(text).bit_length() - 6, 8), np.zeros(0)
    while not len(spans):
        codes, ends, spans = _number_chunks(text, bounds, most, bits)
        bits += 2
    # Spans come in order, so they and the gaps between them are an array over the same bytes.
    edges = np.append(spans.ravel(), len(text))
    pieces = pa.LargeStringArray.from_buffers(len(edges) - 1, *map(pa.py_buffer, (edges, text)))
    chunks = pl.Series(pieces.take(pl.int_range(0, len(pieces), 2, eager=True).to_arrow()))
    return chunks.scatter(0, chr(_STOP)), codes, ends


@compiled_if_long
def expand_chunks(
    codes: np.ndarray, ends: np.ndarray, word_ids: np.ndarray, firsts: np.ndarray, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `total` word ids, and each text's number of them.

    Chunk c stands for `word_ids[firsts[c] : firsts[c + 1]]`.
    """
    ids, lengths, count = np.empty(total, np.int32), np.empty(len(ends) - 1, np.int64), 0
    for number in range(len(lengths)):
        before = count
        for code in codes[ends[number] : ends[number + 1]]:
            for place in range(firsts[code], firsts[code + 1]):
                ids[count] = word_ids[place]
                count += 1
        lengths[number] = count - before
    return ids, lengths
