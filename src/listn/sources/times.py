"""Times in any common spelling, as UTC seconds. An ambiguous one is never guessed."""

import math
import re
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

_NO_TIME = ["", "none", "null", "nan", "nat", "na", "n/a"]
_CLOCK = (
    r"(?:t|\b)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:z\b|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?\b(?: \([a-z ]+\))?)?"
)
_NUMERIC_DATE = re.compile(r"(\d{1,2})[./\- ]+(\d{1,2})[./\- ]+(\d{4}|\d\d)\.?")
_COMPACT_DATE = r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?z?)?$"
_COMPACT_HOUR = r"^(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d$"
_COMPACT_MINUTE = r"^\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d$"
_EPOCH = date(1970, 1, 1)
# Numbers in this range are a spreadsheet's days: 1982 to 2064.
_SERIAL_DAYS = (30_000, 60_000)
# Smaller numbers are no Unix times, which passed this in 1973. They are turns, years or months.
_FIRST_SECOND, _LAST_SECOND = 10**8, 4_102_444_800
_ISO_ADVICE = "Write times as Unix seconds, or like 2018-04-30 23:30"


@dataclass
class TimeReader:
    """Reads one file's times, and remembers in which order its dates put their parts."""

    date_order: str | None = None
    day_zero: date | None = None

    def read(self, values: pl.Series) -> tuple[pl.Series, Iterator[tuple[int, str]]]:
        """Seconds, null where there are none; and the place and cause of each fault."""
        whole = values.cast(pl.Int64, strict=False)
        if values.str.contains(_COMPACT_HOUR).all():
            values += "00"  # 2018043023 is an hour of 2018, not a second of 2033
        elif values.str.contains(_COMPACT_MINUTE).all() and (whole > time.time()).all():
            values = "20" + values
        elif whole.null_count() == 0 and whole.is_between(_FIRST_SECOND, _LAST_SECOND).all():
            return whole, iter(())
        text = values.str.strip_chars().str.to_lowercase().fill_null("")
        text = text.str.replace(_COMPACT_DATE, "$1-$2-$3 $4:$5:$6").str.strip_chars_end(" :")
        frame = pl.DataFrame({"text": text}).with_columns(
            number=pl.col.text.str.replace(r"^(\d{5,}),(\d+)$", "$1.$2")
            .str.replace_all(r"^(\d)[, .](\d{3})[, .](\d{3})[, .](\d{3})(?:[.,]0+)?$", "$1$2$3$4")
            .cast(pl.Float64, strict=False),
            blank=pl.col.text.is_in(_NO_TIME),
            rounded=pl.col.text.str.contains(r"^\d(?:[.,]\d{1,8})?e\+?\d+$"),
        )
        is_written = pl.col.number.is_null() & ~pl.col.blank & ~pl.col.rounded
        without_clock = pl.col.text.str.replace(_CLOCK, " ").str.strip_chars(" ,")
        frame = frame.with_columns(day=pl.when(is_written).then(without_clock))
        days, causes = self._days(frame["day"].drop_nulls().unique(maintain_order=True).to_list())
        written = pl.col.day.replace_strict(days, default=None, return_dtype=pl.Int64) * 86_400
        numbered = _from_number(self.day_zero or date(1899, 12, 30))
        seconds = pl.coalesce(numbered, written + _clock_seconds())
        is_sound = ~pl.col.rounded & seconds.is_between(-86_400, _LAST_SECOND)
        frame = frame.with_columns(seconds=pl.when(is_sound).then(seconds))
        faulty = frame.with_row_index().filter(pl.col.seconds.is_null() & ~pl.col.blank)

        def faults() -> Iterator[tuple[int, str]]:
            for place, day, rounded in faulty.select("index", "day", "rounded").iter_rows():
                cause = causes.get(day, f"cannot be read as a date. {_ISO_ADVICE}")
                if rounded:
                    cause = "was rounded by a spreadsheet. Export the column again with every digit"
                yield place, f"the time {values[place][:60]!r} {cause}"

        return frame["seconds"], faults()

    def _days(self, spellings: list[str]) -> tuple[dict[str, int], dict[str, str]]:
        numeric = {text: found for text in spellings if (found := _NUMERIC_DATE.fullmatch(text))}
        parts = [[int(part) for part in found.groups()] for found in numeric.values()]
        orders = [self.date_order] if self.date_order else _likely_orders(parts, "".join(numeric))
        if parts and len(orders) == 1:
            self.date_order = orders[0]
        days, causes = {}, {}
        for text in spellings:
            if found := numeric.get(text):
                readings = {_numeric_day(list(map(int, found.groups())), one) for one in orders}
            else:
                readings = {_spelled_day(text)}
            if len(readings) > 1:
                causes[text] = (
                    "is a date whose parts could be in more than one order. Set "
                    f"`corpus.date_order` to {' or '.join(orders)}"
                )
            elif day := readings.pop():
                days[text] = (day - _EPOCH).days
        return days, causes


def _numeric_day(parts: list[int], order: str) -> date | None:
    day, month, year = (parts[order.index(letter)] for letter in "dmy")
    if year < 100:
        year += 1900 if year >= 70 else 2000
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _likely_orders(dates: list[list[int]], spelling: str) -> list[str]:
    """The orders of day, month and year that these dates leave open."""
    shown = {"dmy" for first, _, _ in dates if first > 12}
    shown |= {"mdy" for _, second, _ in dates if second > 12}
    orders = list(shown) if len(shown) == 1 else ["dmy", "mdy"]

    def days_spanned(order: str) -> float:
        """Infinite if any date would be impossible, or in the future."""
        days = [_numeric_day(parts, order) or date.max for parts in dates]
        return (max(days) - min(days)).days if max(days) <= date.today() else math.inf

    if not dates or (year_first := days_spanned("ymd")) == math.inf:
        return orders
    # Years that come first are written with hyphens, or show by bringing the dates together.
    is_rival = "-" in spelling or (len(dates) > 1 and year_first <= min(map(days_spanned, orders)))
    return [*orders, "ymd"] if is_rival else orders


def _spelled_day(text: str) -> date | None:
    from dateutil.parser import parse

    # Two defaults show whether the text itself gives the year and the month.
    try:
        with warnings.catch_warnings(action="ignore"):
            one, other = (parse(text, default=datetime(2000 + n, n, 1)) for n in (1, 3))
    except ValueError, OverflowError:
        return None
    return one.date() if one == other and one.time() == datetime.min.time() else None


def _from_number(day_zero: date) -> pl.Expr:
    number = pl.col.number
    # Some dumps write 0 or -1 among real times. That is a stray date, for the census to report.
    stray = (number <= 0) & (number.max() >= _FIRST_SECOND)
    seconds = (
        pl.when(number.is_between(*_SERIAL_DAYS))
        .then(((number + (day_zero - _EPOCH).days) * 86_400).round())
        .when(number >= 1e17)
        .then(number / 1e9)
        .when(number >= 1e14)
        .then(number / 1e6)
        .when(number >= 4e11)  # 1982; 130420181230 is a date without its separators
        .then(number / 1e3)
        .when((number >= _FIRST_SECOND) | stray)
        .then(number)
    )
    return seconds.floor().cast(pl.Int64, strict=False)


def _clock_seconds() -> pl.Expr:
    clock = pl.col.text.str.extract_groups(_CLOCK).struct

    def part(name: str) -> pl.Expr:
        return clock.field(name).cast(pl.Int64).fill_null(0)

    half = clock.field("half")
    hour = pl.coalesce(part("hour") % 12 + 12 * (half == "p"), part("hour"))
    zone = (part("zone_hour") * 60 + part("zone_minute")) * 60
    offset = pl.when(clock.field("sign") == "-").then(-zone).otherwise(zone)
    valid = (part("hour") <= 24) & (part("minute") < 60) & (part("second") <= 60)
    return pl.when(valid).then(hour * 3600 + part("minute") * 60 + part("second") - offset)
