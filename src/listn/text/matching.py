"""Finding words and phrases among tokens."""

import numpy as np
import polars as pl

from listn.values import Tokens, places_in


def _phrases(tokens: Tokens, phrases: pl.DataFrame) -> pl.DataFrame:
    """Of `phrases` (term, text), word by word: place, term."""
    parts = phrases["text"].str.split(" ")
    ids = places_in(parts.explode(empty_as_null=False), tokens.words)
    spelled = np.split(ids, np.cumsum(parts.list.len().to_numpy())[:-1])
    # The tokens of phrases that were found before lie between the words.
    is_phrase = tokens.words.str.contains(" ").to_numpy()
    plain = np.flatnonzero(~is_phrase[tokens.ids]) if is_phrase.any() else None
    words = tokens.ids if plain is None else tokens.ids[plain]
    opens = np.zeros(len(tokens.words) + 1, bool)
    opens[[one[0] for one in spelled]] = True
    starts, ends, found = np.flatnonzero(opens[words]), np.cumsum(tokens.lengths), []
    for size in set(map(len, spelled)):
        rows = [row for row, one in enumerate(spelled) if len(one) == size]
        first, columns = starts[starts + size <= len(words)], [f"word{n}" for n in range(size)]
        runs = pl.DataFrame(
            words[first[:, None] + np.arange(size)].astype(np.int32), columns, orient="row"
        )
        wanted = pl.DataFrame(np.array([spelled[row] for row in rows]), columns, orient="row")
        hits = runs.with_columns(first=first).join(
            wanted.with_columns(phrases["term"][rows]), on=columns
        )
        bounds = hits["first"].to_numpy() + np.array([[0], [size - 1]])
        bounds = bounds if plain is None else plain[bounds]
        texts = np.searchsorted(ends, bounds, "right")
        found.append(hits.select(place=bounds[0], term="term").filter(texts[0] == texts[1]))
    return pl.concat(found)


def occurrences(tokens: Tokens, terms: list[str]) -> pl.DataFrame:
    """Each use of some distinct terms: its `place` in the tokens, its `text`, and which `term`."""
    table = pl.DataFrame({"text": terms}, {"text": pl.String}).with_row_index("term")
    term_of = places_in(tokens.words, table["text"])
    rows = np.flatnonzero(term_of >= 0)
    at = np.flatnonzero(
        tokens.ids == int(rows[0]) if len(rows) == 1 else (term_of >= 0)[tokens.ids]
    )
    found = pl.DataFrame({"place": at, "term": term_of[tokens.ids[at]].astype(np.uint32)})
    phrases = table.filter(
        pl.col.text.str.contains(" "), ~pl.col.term.is_in(term_of[rows].tolist())
    )
    if phrases.height:
        found = pl.concat([found, _phrases(tokens, phrases)]).sort("place", "term")
    return found.with_columns(
        text=np.searchsorted(np.cumsum(tokens.lengths), found["place"].to_numpy(), "right")
    )
