"""Calendar periods in UTC: the configured date range, and the time steps."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

# Fewer take less time than starting a job does.
POSTS_IN_A_JOB = 150_000
# What a step costs in itself, in posts.
POSTS_FOR_A_STEP = 2000


@dataclass(frozen=True)
class Step:
    name: str
    start: int
    end: int


def _month_start(year: int, month: int) -> datetime:
    return datetime(year + (month - 1) // 12, (month - 1) % 12 + 1, 1, tzinfo=UTC)


def span(text: str) -> tuple[int, int]:
    """The first second of a year, month or day (2018, 2018-04, 2018-04-30), and of the next."""
    found = re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text.strip())
    if not found:
        raise ValueError(text)
    year, month, day = found.groups()
    start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
    months = 1 if month else 12
    end = start + timedelta(days=1) if day else _month_start(start.year, start.month + months)
    return int(start.timestamp()), int(end.timestamp())


def step_at(second: int, length: str) -> Step:
    time = datetime.fromtimestamp(second, UTC)
    if length == "week":
        year, week, _ = time.isocalendar()
        start = datetime.fromisocalendar(year, week, 1).replace(tzinfo=UTC)
        name, end = f"{year}-W{week:02}", start + timedelta(weeks=1)
    elif length == "quarter":
        quarter = (time.month - 1) // 3
        start = _month_start(time.year, 3 * quarter + 1)
        name, end = f"{time.year}-Q{quarter + 1}", _month_start(time.year, 3 * quarter + 4)
    else:
        start = _month_start(time.year, time.month)
        name, end = f"{time:%Y-%m}", _month_start(time.year, time.month + 1)
    return Step(name, int(start.timestamp()), int(end.timestamp()))


def is_thin(sizes: list[float]) -> list[bool]:
    """For each step, whether it has under a third of what the two steps on each side have."""

    def usual(number: int) -> float:
        sides = (sizes[max(number - 2, 0) : number], sizes[number + 1 : number + 3])
        return min((sum(side) / len(side) for side in sides if side), default=0)

    return [3 * size < usual(number) for number, size in enumerate(sizes)]


def batches_of(steps: list[dict[str, Any]]) -> list[str]:
    """For each step, the name of the job that it shares with its neighbours, or else its own."""
    sizes = [step["posts"] + POSTS_FOR_A_STEP for step in steps]
    # Small steps make an even number, as cores come, so that the last job does not run alone.
    jobs = max(2 * round(sum(sizes) / POSTS_IN_A_JOB / 2), 1)
    # By the place of a step's middle post.
    numbers = [
        (2 * end - size) * jobs // (2 * sum(sizes))
        for end, size in zip(accumulate(sizes), sizes, strict=True)
    ]
    names: list[str] = []
    for _, together in groupby(zip(numbers, steps, strict=True), key=itemgetter(0)):
        own = [step["name"] for _, step in together]
        names += ["_".join(dict.fromkeys((own[0], own[-1])))] * len(own)
    return names
