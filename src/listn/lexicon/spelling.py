"""What a word's spelling tells, beside the other words of the corpus and of other languages."""

from collections import Counter

import numpy as np
import polars as pl

from listn.values import places_in

SHORTEST_ROOT, LONGEST_ENDING = 3, 4
SHORTEST_SLIP, SLIP_RARITY, COMMON_RATE = 5, 100, 3e-6
# Languages with long lists in wordfreq. A name is as common in them as here, and a word is not.
ABROAD = ("de", "es", "fr", "it", "nl", "en")


def best_derivative(words: pl.Series, values: np.ndarray) -> np.ndarray:
    """The highest value among the words made by adding an ending to each word."""
    best, length = np.zeros(len(words)), words.str.len_chars().to_numpy().astype(int)
    for ending in range(1, LONGEST_ENDING + 1):
        root = places_in(words.str.head(-ending), words)
        found = (root >= 0) & (length - ending >= SHORTEST_ROOT)
        np.maximum.at(best, root[found], values[found])
    return best


def is_misspelling(words: list[str], counts: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """One letter away from a word that is far commoner, both here and in the background."""

    def shortened(word: str) -> set[str]:
        return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}

    sources: dict[str, int] = {}
    for row in np.flatnonzero(rates >= COMMON_RATE)[::-1].tolist():
        sources.update(dict.fromkeys(shortened(words[row]), row))
    result = np.zeros(len(words), bool)
    for row in np.flatnonzero(rates < COMMON_RATE).tolist():
        word = words[row]
        result[row] = len(word) >= SHORTEST_SLIP and any(
            counts[source] > 2 * counts[row]
            and rates[source] > SLIP_RARITY * rates[row]
            and not word.startswith(words[source])
            for source in (sources[form] for form in shortened(word) if form in sources)
        )
    return result


def strangeness(words: list[str], ordinary: list[str]) -> np.ndarray:
    """The mean surprise of each letter after the two before it, by the `ordinary` words."""

    def runs(word: str, size: int) -> list[str]:
        padded = f"  {word} "
        return [padded[at : at + size] for at in range(len(word) + 1)]

    threes, twos = (
        Counter(run for word in ordinary for run in runs(word, size)) for size in (3, 2)
    )
    table = (
        pl.DataFrame({"run": [runs(word, 3) for word in words]})
        .with_row_index()
        .explode("run", empty_as_null=False)
    )
    seen = pl.col.run.replace_strict(threes, default=0, return_dtype=pl.Int64)
    chances = pl.col.run.str.head(2).replace_strict(twos, default=0, return_dtype=pl.Int64)
    surprise = ((chances + 3) / (seen + 0.1)).log().mean()
    return (
        table.group_by("index", maintain_order=True).agg(surprise=surprise)["surprise"].to_numpy()
    )


def rates_abroad(words: pl.Series, language: str) -> np.ndarray:
    """Words by five other languages: log10 of the rate there, or -8.5 if it is not listed."""
    import wordfreq

    files, columns, wanted = wordfreq.available_languages("large"), [], words.to_list()
    is_wanted = set(wanted)
    for other in [name for name in ABROAD if name != language][:5]:
        buckets = enumerate(wordfreq.read_cBpack(files[other]))
        rates = {word: -n / 100 for n, bucket in buckets for word in is_wanted.intersection(bucket)}
        columns.append([rates.get(word, -8.5) for word in wanted])
    return np.column_stack(columns)
