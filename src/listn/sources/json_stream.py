"""A JSON document of any size, in bounded memory.

A value that fits in a window is parsed whole, by the standard library. A larger array or object is
opened, and its members are read in the same way.
"""

import json
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from listn.messages import InputError
from listn.sources.streams import (
    MAX_RECORD_BYTES,
    READING_FAULTS,
    Encoding,
    damaged,
    open_text,
    too_long,
    wrong_encoding,
)

# A line, a key (empty in an array), and a value.
Member = tuple[int, str, Any]
WINDOW = 2**20
# Of the values that are opened. Each costs a failed parse of a window.
DEEPEST = 200
# Of a large object's members, this many are kept, where they take no more characters than this.
MOST_KEPT, LONGEST_KEPT = 200, 2**16
_SPACE = re.compile(r"[ \t\r\n\0]*")
_parse = json.JSONDecoder(strict=False).raw_decode


class LargeArray(list[Any]):
    """It looks empty. Its `members` can be read once, before anything after it."""

    members: Iterator[Member]


class LargeObject(dict[str, Any]):
    """The same, but it holds its small members, wherever in it they come."""

    members: Iterator[Member]


def members_of(value: Any, line: int) -> Iterator[Member]:
    if isinstance(value, LargeArray | LargeObject):
        return value.members
    if isinstance(value, dict):
        return ((line, key, inner) for key, inner in value.items())
    return ((line, "", inner) for inner in value)


def too_deep(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: the record is nested past the limit of about 1,000 levels, or "
        f"{DEEPEST} in a record of over {WINDOW >> 20} MiB. Check that the file holds posts."
    )


class _Reader:
    def __init__(self, document: Document, file: IO[str], is_scouting: bool) -> None:
        self.document, self.file, self.is_scouting = document, file, is_scouting
        self.buffer, self.at, self.passed, self.line, self.has_all = "", 0, 0, 1, False

    def _fill(self, size: int) -> None:
        try:
            more = self.file.read(size)
        except READING_FAULTS as error:  # a member may be read outside the `with` that opened it
            raise damaged(self.document.path, error) from None
        except UnicodeError:
            raise wrong_encoding(self.document.path, Encoding(setting=None)) from None
        self.buffer, self.passed = self.buffer[self.at :] + more, self.passed + self.at
        self.at, self.has_all = 0, len(more) < size

    def _move_to(self, end: int) -> None:
        self.line += self.buffer.count("\n", self.at, end)
        self.at = end

    def next_sign(self) -> str:
        """After any space; empty at the end. A whole window then lies ahead."""
        while True:
            self._move_to(_SPACE.match(self.buffer, self.at).end())  # type: ignore[union-attr]
            if self.has_all or len(self.buffer) - self.at >= WINDOW:
                return self.buffer[self.at : self.at + 1]
            self._fill(WINDOW)

    def _fault(self, cause: str) -> InputError:
        return damaged(self.document.path, f"line {self.line}: {cause}")

    def value(self, depth: int) -> Any:
        sign = self.next_sign()
        while True:
            try:
                value, end = _parse(self.buffer, self.at)
            except RecursionError:
                raise too_deep(self.document.path, self.line) from None
            except ValueError as error:
                if sign in ("[", "{") and not self.has_all:
                    return self.opened(depth)
                if sign != '"' or self.has_all:
                    self._move_to(getattr(error, "pos", self.at))
                    raise self._fault(getattr(error, "msg", "a number is too long")) from None
                if len(self.buffer) - self.at > MAX_RECORD_BYTES:
                    raise too_long(self.document.path, self.line) from None
                self._fill(WINDOW)
            else:
                self._move_to(end)
                return value

    def opened(self, depth: int) -> LargeArray | LargeObject:
        if depth > DEEPEST:
            raise too_deep(self.document.path, self.line)
        large: LargeArray | LargeObject = LargeArray()
        if self.buffer[self.at] == "{":
            large, start = LargeObject(), self.passed + self.at
            if self.is_scouting:
                self.document.kept[start] = large
            else:
                large.update(self.document.scouted().get(start, {}))
        self.at += 1
        large.members = self._members(large, depth + 1)
        return large

    def _key(self) -> str:
        key = self.value(0) if self.next_sign() == '"' else None
        if key is None or self.next_sign() != ":":
            raise self._fault("Expecting a name in quotes, and a colon")
        self.at += 1
        return key

    def _members(self, large: LargeArray | LargeObject, depth: int) -> Iterator[Member]:
        closing = "}" if isinstance(large, dict) else "]"
        # Scripts that write posts one at a time often leave a comma after the last.
        while self.next_sign() != closing:
            key = self._key() if closing == "}" else ""
            self.next_sign()
            line, start, value = self.line, self.passed + self.at, self.value(depth)
            is_small = self.passed + self.at - start <= LONGEST_KEPT or isinstance(value, str)
            if self.is_scouting and isinstance(large, dict) and is_small and len(large) < MOST_KEPT:
                large[key] = value
            yield line, key, value
            _finish(value)
            if (sign := self.next_sign()) not in (",", closing):
                raise self._fault(f"Expecting ',' or '{closing}'")
            self.at += sign == ","
        self.at += 1


def _finish(value: Any) -> None:
    if isinstance(value, LargeArray | LargeObject):
        deque(value.members, 0)


class Document:
    """A chat's name may come after its messages. So at the first large object, the file is read
    once beforehand, to keep the small members of each."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # By where each object starts.
        self.kept: dict[int, dict[str, Any]] = {}

    def scouted(self) -> dict[int, dict[str, Any]]:
        if not self.kept:
            deque(self.records(is_scouting=True), 0)
        return self.kept

    def records(self, is_scouting: bool = False) -> Iterator[tuple[int, Any]]:
        """The line and value of each thing at the top, or of each item where that is an array."""
        with open_text(self.path, Encoding(setting=None)) as file:
            reader = _Reader(self, file, is_scouting)
            while sign := reader.next_sign():
                if sign == "[":
                    yield from ((line, value) for line, _, value in reader.opened(0).members)
                else:
                    line, value = reader.line, reader.value(0)
                    yield line, value
                    _finish(value)
