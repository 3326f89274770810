"""Telling number codes and words such as 4chan from amounts, years and ranks."""

import numpy as np
import polars as pl

# Letters that follow this many different numbers are a unit, as a single letter always is.
NUMBERS_PER_UNIT = 4
_ORDINALS = ["st", "nd", "rd", "th", "am", "pm"]
# A code has this many times the users of the numbers around it that are just as round.
STANDS_OUT, NEIGHBOURS = 5, 10
# Longer numbers are ids and amounts.
LONGEST_CODE = 10_000
_YEARS = (1900, 2100)


def _stands_out(number: int, unit: str, users: int, seen: dict[tuple[int, str], int]) -> bool:
    """1488 is set beside 1487 and 1489, 420 beside 410 and 430, and 401k beside 402k."""
    if (
        not 1 < number < LONGEST_CODE
        or unit in _ORDINALS
        or (_YEARS[0] <= number <= _YEARS[1] and unit in ("", "s"))
    ):
        return False
    stride = max(
        step
        for power in range(len(str(number)))
        for step in (10**power, 5 * 10**power)
        if number % step == 0
    )
    around = [
        seen.get((number + turn * stride, unit), 0)
        for turn in range(-NEIGHBOURS, NEIGHBOURS + 1)
        if turn
    ]
    # A round number, such as 100 or 500, is common anywhere.
    is_round = stride > 1 and len(str(number).rstrip("0")) == 1
    return not is_round and users >= STANDS_OUT * (np.sort(around)[-2] + 1)


def is_quantity(terms: pl.Series, words: pl.DataFrame) -> pl.Series:
    """Which of `terms` are. `words` has every word of the corpus, with its `users`."""
    numbered = (
        words.select(
            "word",
            "users",
            pl.col.word.str.extract_groups(r"^(?<number>[0-9]+)(?<unit>[^ ]*)$").struct.unnest(),
        )
        .drop_nulls("number")
        .with_columns(
            is_unit=(pl.len().over("unit") >= NUMBERS_PER_UNIT)
            | (pl.col.unit.str.len_chars() < 2)
            | pl.col.unit.is_in(_ORDINALS),
            value=pl.when(~pl.col.number.str.starts_with("0"))
            .then(pl.col.number.cast(pl.Int64, strict=False))
            .fill_null(0),
        )
        .filter("is_unit")
    )
    seen = {
        (value, unit): users
        for value, unit, users in numbered.select("value", "unit", "users").rows()
    }
    asked = numbered.filter(pl.col.word.is_in(terms.implode())).select(
        "word", "value", "unit", "users"
    )
    quantities = [
        word
        for word, value, unit, users in asked.rows()
        if not _stands_out(value, unit, users, seen)
    ]
    # Digits of other scripts are never codes.
    return terms.is_in(quantities) | terms.str.contains(r"^[\p{N}&&[^0-9]]")
