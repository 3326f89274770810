"""Times in any common spelling, as UTC seconds. An ambiguous one is never guessed."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

_NO_TIME = ["", "none", "null", "nan", "nat", "na", "n/a"]
_CLOCK = (
    r"(?:t|\b)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:z\b|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?\b)?"
)
_NUMERIC_DATE = re.compile(r"(\d{1,2})[./\- ]+(\d{1,2})[./\- ]+(\d{4}|\d\d)\.?")
_COMPACT_DATE = r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)z?)?$"
_EPOCH = date(1970, 1, 1)
# A spreadsheet counts days from the end of 1899; these bounds are 1982 and 2064.
_SERIAL_EPOCH, _SERIAL_DAYS = 25_569, (30_000, 60_000)
_LAST_SECOND = 4_102_444_800
_ISO_ADVICE = "Write times as Unix seconds, or like 2018-04-30 23:30"


@dataclass
class TimeReader:
    """Reads one file's times, and remembers whether its dates put the day or the month first."""

    date_order: str | None = None

    def read(self, values: pl.Series) -> tuple[pl.Series, Iterator[tuple[int, str]]]:
        """Seconds, null where there are none; and the place and cause of each fault."""
        whole = values.cast(pl.Int64, strict=False)
        if whole.null_count() == 0 and whole.is_between(10**8, _LAST_SECOND).all():
            return whole, iter(())
        text = values.str.strip_chars().str.to_lowercase().fill_null("")
        text = text.str.replace(_COMPACT_DATE, "$1-$2-$3 $4:$5:$6").str.strip_suffix(" ::")
        frame = pl.DataFrame({"text": text}).with_columns(
            number=pl.col.text.str.replace(r"^(\d{5,}),(\d+)$", "$1.$2")
            .str.replace_all(r"^(\d)[, .](\d{3})[, .](\d{3})[, .](\d{3})(?:[.,]0+)?$", "$1$2$3$4")
            .cast(pl.Float64, strict=False),
            blank=pl.col.text.is_in(_NO_TIME),
            rounded=pl.col.text.str.contains(r"^\d(?:[.,]\d{1,8})?e\+?\d+$"),
        )
        frame = frame.with_columns(
            day=pl.when(pl.col.number.is_null() & ~pl.col.blank & ~pl.col.rounded).then(
                pl.col.text.str.replace(_CLOCK, " ").str.strip_chars(" ,")
            )
        )
        days, causes = self._days(frame["day"].drop_nulls().unique(maintain_order=True).to_list())
        written = pl.col.day.replace_strict(days, default=None, return_dtype=pl.Int64) * 86_400
        seconds = pl.coalesce(_from_number(), written + _clock_seconds())
        frame = frame.with_columns(
            seconds=pl.when(~pl.col.rounded & seconds.is_between(-86_400, _LAST_SECOND)).then(
                seconds
            )
        )
        faulty = frame.with_row_index().filter(pl.col.seconds.is_null() & ~pl.col.blank)

        def faults() -> Iterator[tuple[int, str]]:
            for place, day, rounded in faulty.select("index", "day", "rounded").iter_rows():
                cause = causes.get(day, f"cannot be read. {_ISO_ADVICE}")
                if rounded:
                    cause = "was rounded by a spreadsheet. Export the column again with every digit"
                yield place, f"the time {values[place][:60]!r} {cause}"

        return frame["seconds"], faults()

    def _days(self, spellings: list[str]) -> tuple[dict[str, int], dict[str, str]]:
        numeric = {text: found for text in spellings if (found := _NUMERIC_DATE.fullmatch(text))}
        if self.date_order is None:
            shown = {"dmy" for found in numeric.values() if int(found[1]) > 12}
            shown |= {"mdy" for found in numeric.values() if int(found[2]) > 12}
            self.date_order = shown.pop() if len(shown) == 1 else None
        days, causes = {}, {}
        for text in spellings:
            found = numeric.get(text)
            if found and self.date_order is None and int(found[1]) != int(found[2]):
                causes[text] = (
                    "could put the day or the month first. Set `corpus.date_order` to dmy or mdy"
                )
                continue
            try:
                day = self._numeric_day(found) if found else _spelled_day(text)
            except (ValueError, OverflowError):
                continue
            days[text] = (day - _EPOCH).days
        return days, causes

    def _numeric_day(self, found: re.Match[str]) -> date:
        first, second, year = map(int, found.groups())
        month, day = (first, second) if self.date_order == "mdy" else (second, first)
        if year < 100:
            year += 1900 if year >= 70 else 2000
        return date(year, month, day)


def _spelled_day(text: str) -> date:
    from dateutil.parser import parse

    # Two defaults show whether the text itself gives the year and the month.
    with warnings.catch_warnings(action="ignore"):
        one, other = (parse(text, default=datetime(2000 + n, n, 1)) for n in (1, 3))
    if one != other or one.time() != datetime.min.time():
        raise ValueError(text)
    return one.date()


def _from_number() -> pl.Expr:
    number = pl.col.number
    seconds = (
        pl.when(number.is_between(*_SERIAL_DAYS))
        .then(((number - _SERIAL_EPOCH) * 86_400).round())
        .when(number >= 1e17)
        .then(number / 1e9)
        .when(number >= 1e14)
        .then(number / 1e6)
        .when(number >= 1e11)
        .then(number / 1e3)
        # A bare year is no time.
        .when(~number.is_between(1900, 2100))
        .then(number)
    )
    return seconds.floor().cast(pl.Int64, strict=False)


def _clock_seconds() -> pl.Expr:
    clock = pl.col.text.str.extract_groups(_CLOCK).struct

    def part(name: str) -> pl.Expr:
        return clock.field(name).cast(pl.Int64).fill_null(0)

    half = clock.field("half")
    hour = (
        pl.when(half.is_null()).then(part("hour")).otherwise(part("hour") % 12 + 12 * (half == "p"))
    )
    zone = (part("zone_hour") * 60 + part("zone_minute")) * 60
    offset = pl.when(clock.field("sign") == "-").then(-zone).otherwise(zone)
    valid = (part("hour") <= 24) & (part("minute") < 60) & (part("second") <= 60)
    return pl.when(valid).then(hour * 3600 + part("minute") * 60 + part("second") - offset)
