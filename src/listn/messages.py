"""The two ways in which the library speaks to its user."""

import logging
from collections.abc import Iterable

NOTICE = logging.INFO + 5
log = logging.getLogger("listn")


class InputError(Exception):
    """A fault that the user can mend. Its text names the cause and the mend."""


def notice(text: str) -> None:
    """Log something that the user should also see when the run ends."""
    log.log(NOTICE, text)


def listing(items: Iterable[object], most: int = 12) -> str:
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


class Notices(logging.Handler):
    """Collects the notices, for the end of a run."""

    def __init__(self) -> None:
        super().__init__(NOTICE)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == NOTICE:
            self.texts.append(record.getMessage())
