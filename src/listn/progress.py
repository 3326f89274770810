"""Stages, progress and time left, for a terminal, a notebook or a log."""

import logging
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from listn.messages import NOTICE, log

# Each stage's title, and for its rules the seconds that all their jobs took for a million posts on
# two cores. Only the proportions matter: the estimate is scaled by the time so far.
STAGES: dict[str, dict[str, float]] = {
    "Downloading": {"download": 0},
    "Simulating a community": {"simulate": 8},
    "Reading the posts": {"ingest": 2, "census": 1},
    "Finding the words": {"tokenise": 8, "find_phrases": 5, "add_phrases": 8, "vocabulary": 1},
    "Building the matrices": {"content": 3, "adjacency": 1},
    "Training word2vec": {"word2vec": 40},
    "Fitting the model": {"fit": 15, "shuffled": 15, "trial": 200},
    "Scoring the words": {"signals": 5, "subgroups": 3, "kmeans": 25, "centroids": 1},
    "Writing the results": {"table2": 0, "explorer": 0, "blank_sheet": 2},
}
_TITLES = {rule: title for title, rules in STAGES.items() for rule in rules}


def cost(rule: str, posts: int) -> float:
    return STAGES[_TITLES[rule]][rule] * posts / 1e6 if rule in _TITLES else 0.0


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


class Progress(logging.Handler):
    """A line for each stage. Where someone is watching, a last line also keeps up to date."""

    def __init__(self, silent: bool = False) -> None:
        super().__init__()
        self.is_silent = silent
        self.is_live = not silent and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._began, self._announced, self._shown = time.monotonic(), set[str](), 0
        self._share = self._end = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        (self.say if record.levelno >= NOTICE else self.show)(record.getMessage())

    @contextmanager
    def following_the_log(self) -> Iterator[None]:
        """Shows what the library logs, and leaves the log as it was."""
        level, propagates, log.propagate = log.level, log.propagate, False
        log.addHandler(self)
        log.setLevel(logging.INFO)
        try:
            yield
        finally:
            log.removeHandler(self)
            log.setLevel(level)
            log.propagate = propagates
            self.clear()

    def _status(self) -> str:
        now = time.monotonic()
        left = self._end - now
        return f"{_duration(now - self._began)}" + f", about {_duration(left)} left" * (left >= 1)

    def start(self, rule: str) -> None:
        if (title := _TITLES.get(rule)) and title not in self._announced:
            self._announced.add(title)
            self.say(f"{title} ({self._status()})")

    def reach(self, share: float) -> None:
        self._share = share
        if share > 0.1:
            self._end = self._began + (time.monotonic() - self._began) / share

    def show(self, detail: str) -> None:
        if self.is_live:
            bar = ("#" * round(20 * self._share)).ljust(20, ".")
            self._overwrite(f"[{bar}] {self._status()}  {detail}")

    def say(self, text: str) -> None:
        self.clear()
        if not self.is_silent and text not in self._announced:
            self._announced.add(text)
            print(text, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            self._overwrite("")

    def _overwrite(self, line: str) -> None:
        line = line[: shutil.get_terminal_size().columns - 1]
        print(f"\r{line:<{self._shown}}\r", end="", file=sys.stderr, flush=True)
        self._shown = len(line)
