"""The posts in a file of JSON, be it one record a line or one document."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from listn.sources.json_stream import Document, LargeArray, LargeObject, too_deep
from listn.sources.kinds import PADDING
from listn.sources.layouts import ABOVE, TREE
from listn.sources.nesting import (
    REPLY_KEYS,
    Finder,
    Node,
    column_of,
    fields_of,
    holds_replies,
    objects_in,
    platform_of,
    value_at,
)
from listn.sources.streams import MAX_RECORD_BYTES, Allowance, open_bytes, too_long

BLOCK_BYTES, BLOCK_POSTS = 2**20, 2000
# A block is decoded while it is in the cache, but one table for several is quicker to make.
BLOCKS_TOGETHER = 8
SAMPLE_RECORDS, SAMPLE_BYTES = 1000, 4 * 2**20
# Some posts' lines, and a function from a field to their values.
Block = tuple[Sequence[int], Callable[[str], list[Any]]]
# Each key that is watched for replies slows the decoding of a wide record. Reddit's archives, which
# say when each post was fetched, are flat, so there only Reddit's own keys are watched.
_ARCHIVE_FIELDS = {"retrieved_on", "retrieved_utc"}
_REDDIT_REPLY_KEYS = ("replies", "comments", "children")
_NO_REPLIES = str | int | float | bool | Annotated[list[Any], msgspec.Meta(max_length=0)] | None


def _parse_line(raw: bytes) -> Any:
    try:
        return msgspec.json.decode(raw)
    except msgspec.DecodeError:
        # The slower parser also takes NaN and lone surrogates, which real dumps contain.
        return json.loads(raw.decode(), strict=False)


def _has_a_record_a_line(path: Path, opening: bytes) -> bool:
    if opening.lstrip(PADDING).startswith(b"["):
        return False
    with open_bytes(path) as stream:
        lines = iter(lambda: stream.readline(MAX_RECORD_BYTES), b"")
        opening_lines = list(islice(filter(None, (line.strip(PADDING) for line in lines)), 2))
    if (
        not opening_lines
        or opening_lines[0][-1:] in b"{[,:"
        or len(opening_lines[0]) >= MAX_RECORD_BYTES - 8
    ):
        return False
    # The first may be a malformed record.
    return len(opening_lines) > 1 and any(line[:1] + line[-1:] == b"{}" for line in opening_lines)


def _line_blocks(path: Path) -> Iterator[tuple[range, bytes]]:
    line = 1
    with open_bytes(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            rest = stream.readline(MAX_RECORD_BYTES + 1)
            if len(block) - block.rfind(b"\n") + len(rest) > MAX_RECORD_BYTES:
                raise too_long(path, line + block.count(b"\n"))
            block += rest
            # Several times as fast as bytes.count.
            count = int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))) + 1
            yield range(line, line + count), block
            line += count


def _line_by_line(lines: range, block: bytes, allowance: Allowance) -> Iterator[tuple[int, Any]]:
    for line, padded in zip(lines, block.split(b"\n"), strict=False):
        try:
            if raw := padded.strip(PADDING):
                yield line, _parse_line(raw)
        except RecursionError:
            raise too_deep(allowance.path, line) from None
        except UnicodeDecodeError:
            allowance.spend(line, "the record is not UTF-8")
        except ValueError as error:
            cause = getattr(error, "msg", error)
            allowance.spend(line, f"the record is cut short or is not valid JSON ({cause})")


class _Sampler:
    """Copies values, as far as its allowance of bytes goes."""

    def __init__(self) -> None:
        self.left = SAMPLE_BYTES

    def copy(self, value: Any) -> Any:
        if not isinstance(value, LargeArray | LargeObject):
            self.left -= len(repr(value))
            return value
        pairs = []
        for _, key, inner in value.members:
            pairs.append((key, self.copy(inner)))
            if self.left <= 0:
                break
        return value | dict(pairs) if isinstance(value, dict) else [inner for _, inner in pairs]


class JsonFile:
    """Its first records show where its posts are, and their `fields`."""

    def __init__(
        self, path: Path, opening: bytes, columns: Mapping[str, str], allowance: Allowance
    ) -> None:
        self.path, self._allowance = path, allowance
        # The fields of the posts that lie in other posts, as they are met.
        self.of_replies: dict[str, None] = {}
        self._shapes: set[tuple[str, ...]] = set()
        self._document = None if _has_a_record_a_line(path, opening) else Document(path)
        sampler, sample = _Sampler(), []
        for line, value in islice(self._records(replace(allowance)), SAMPLE_RECORDS):
            try:
                sample.append((line, sampler.copy(value)))
            except RecursionError:
                raise too_deep(path, line) from None
            if sampler.left <= 0:
                break
        values = [value for _, value in sample]
        platform = next(filter(None, map(platform_of, objects_in(values))), None)
        self.finder, self._is_flat = Finder(platform, columns, path.name), False
        posts = list(islice(self._posts(sample, None), 2 * SAMPLE_RECORDS))
        # Then every record counts as a post, so that one with no text is accounted for.
        self._is_flat = not any(post.outer for post in posts)
        keys = {key for post in posts for key in post.record}
        usual = _REDDIT_REPLY_KEYS if keys & _ARCHIVE_FIELDS else REPLY_KEYS
        self._reply_keys = {*usual, *filter(holds_replies, keys)}
        self.fields = _fields(posts) if posts else _likeliest_fields(values)

    def _records(self, allowance: Allowance) -> Iterator[tuple[int, Any]]:
        if self._document:
            return self._document.records()
        blocks = _line_blocks(self.path)
        return (record for block in blocks for record in _line_by_line(*block, allowance))

    def _posts(
        self, records: Iterable[tuple[int, Any]], allowance: Allowance | None
    ) -> Iterator[Node]:
        for line, value in records:
            if not isinstance(value, dict) and (self._is_flat or not isinstance(value, list)):
                if allowance:
                    allowance.spend(line, "the record is not an object")
                continue
            found = False
            try:
                for post in self.finder.posts_in(line, value):
                    found = True
                    yield post
            except RecursionError:
                raise too_deep(self.path, line) from None
            if self._is_flat and not found and isinstance(value, dict):
                yield Node(line, value, None)

    def _walked(self, records: Iterable[tuple[int, Any]]) -> Iterator[Block]:
        posts = self._posts(records, self._allowance)
        while nodes := list(islice(posts, BLOCK_POSTS)):
            for node in (node for node in nodes if node.outer and node.outer.in_post):
                if (shape := tuple(node.record)) not in self._shapes:
                    self._shapes.add(shape)
                    self.of_replies |= dict.fromkeys(fields_of(node.record))
            yield [node.line for node in nodes], partial(column_of, nodes)

    def blocks(self, fields: list[str]) -> Iterator[Block]:
        platform = self.finder.platform
        if self._document or not self._is_flat or (platform and platform.prepare):
            yield from self._walked(self._records(self._allowance))
            return
        decoder, held, first = _FlatDecoder(fields, self._reply_keys), list[Any](), 1
        for number, (lines, block) in enumerate(_line_blocks(self.path), 1):
            is_plain = len(records := decoder.decode(block)) == len(lines)
            held += records if is_plain else []
            if held and (not is_plain or number % BLOCKS_TOGETHER == 0):
                yield range(first, first + len(held)), partial(decoder.column, held)
                held = []
            if not is_plain:
                yield from self._walked(_line_by_line(lines, block, self._allowance))
            first = lines.stop - len(held)
        if held:
            yield range(first, first + len(held)), partial(decoder.column, held)


class _FlatDecoder:
    """Decodes only some fields, which is several times as fast. It gives up on a block with any
    fault, or with replies inside a post."""

    def __init__(self, fields: list[str], reply_keys: set[str]) -> None:
        # A dotted name may be a key of its own, or lead into a nested object.
        wanted = {key for field in fields for key in (field, field.partition(".")[0])}
        kinds = dict.fromkeys(reply_keys, _NO_REPLIES) | dict.fromkeys(wanted, Any)
        self._names = {key: f"field{number}" for number, key in enumerate(kinds)}
        shape = msgspec.defstruct(
            "Record",
            [(self._names[key], kind, None) for key, kind in kinds.items()],
            rename={name: key for key, name in self._names.items()},
            gc=False,
        )
        self._decoder = msgspec.json.Decoder(shape)

    def decode(self, block: bytes) -> list[Any]:
        try:
            return self._decoder.decode_lines(block)
        except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
            return []

    def column(self, records: list[Any], field: str) -> list[Any]:
        values = list(map(attrgetter(self._names[field]), records))
        outer, dot, inner = field.partition(".")
        if not dot:
            return values
        objects = map(attrgetter(self._names[outer]), records)
        pairs = zip(objects, values, strict=True)
        return [value if nested is None else value_at(nested, inner) for nested, value in pairs]


def _fields(posts: list[Node]) -> list[str]:
    """The posts' own, and then those of the objects around them."""
    names = dict.fromkeys(name for post in posts for name in fields_of(post.record))
    seen = set()
    for node in (post.outer for post in posts):
        while node and id(node) not in seen:
            seen.add(id(node))
            names |= dict.fromkeys(ABOVE + name for name in fields_of(node.record, lists=False))
            node = node.outer
    return [*names, *[TREE] * any(post.outer and post.outer.tree for post in posts)]


def _is_empty_export(document: Any) -> bool:
    """A channel with no messages, a video with no comments, or X's last page of results."""
    return isinstance(document, dict) and (
        any(document.get(key) == [] for key in (*REPLY_KEYS, "data"))
        or "extractor" in document
        or value_at(document, "meta.result_count") == 0
    )


def _likeliest_fields(values: list[Any]) -> list[str]:
    """Where no post is recognised: of the commonest kind of object, for the user to choose from."""
    if all(map(_is_empty_export, values)):
        return []
    objects = list(objects_in(values))
    shapes = Counter(tuple(one) for one in objects if len(one) > 1)
    commonest = max(shapes, key=shapes.__getitem__, default=None)
    chosen = (one for one in objects if len(values) > 1 or commonest in (None, tuple(one)))
    names = (name for one in islice(chosen, len(values)) for name in fields_of(one))
    return list(dict.fromkeys(names))
