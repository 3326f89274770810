"""Finding the posts in nested JSON, and reading their fields.

A field is written `outer.inner` at any depth. After `../` it is the nearest enclosing object's.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from listn.messages import InputError
from listn.sources.formats import field_key
from listn.sources.json_stream import LargeArray, LargeObject, members_of
from listn.sources.layouts import ABOVE, EITHER, TREE, Layout
from listn.sources.platforms import GENERAL, PLATFORMS

Record = dict[str, Any]
# Under these, posts usually hold their replies.
REPLY_KEYS = ("replies", "comments", "children", "posts", "messages", "answers", "responses")
# Under these, a post holds copies of other posts, or its own earlier versions.
_COPIES = re.compile(
    r"(?:^|[^a-z])(?:quot|retweet|repost|reblog|forward|crosspost|parent|reply_?to|referenc|embed"
    r"|attach|pinned|original|edit|revision|preview|card|poll|copy|history)"
)
_DEEPEST_FIELD, _MOST_KEYS = 8, 300


@lru_cache(4096)
def _keyed(keys: tuple[str, ...]) -> dict[str, str]:
    return {field_key(key): key for key in reversed(keys)}


def _has(record: Record, field: str, as_one_value: bool = False) -> bool:
    """In any letter case."""
    keys, (outer, _, inner) = _keyed(tuple(record)), field.partition(".")
    if field in keys:
        return not (as_one_value and isinstance(record[keys[field]], dict | list))
    value = record[keys[outer]] if outer in keys else None
    value = value[0] if isinstance(value, list) and value else value
    return isinstance(value, dict) and _has(value, inner, as_one_value)


def value_at(value: Any, field: str) -> Any:
    """Through a list, the values of its items are joined."""
    if isinstance(value, list):
        found = [str(one) for item in value if (one := value_at(item, field)) is not None]
        return " ".join(found) or None
    if not isinstance(value, dict):
        return None
    if field in value:
        return value[field]
    outer, dot, inner = field.partition(".")
    return value_at(value.get(outer), inner) if dot else None


def fields_of(record: Record, prefix: str = "", lists: bool = True) -> Iterator[str]:
    for key, value in record.items():
        if not isinstance(value, dict | list):
            yield prefix + key
            continue
        if isinstance(value, list) and lists:
            yield prefix + key
            value = value[0] if value else None
        is_shallow = prefix.count(".") < _DEEPEST_FIELD and not holds_replies(key)
        if isinstance(value, dict) and is_shallow and len(value) <= _MOST_KEYS:
            yield from fields_of(value, f"{prefix}{key}.", lists)


@lru_cache(4096)
def holds_replies(key: str) -> bool:
    """Such as `replies`, `last_replies` or `topComments`."""
    return key.lower().endswith(REPLY_KEYS) and not _COPIES.search(key.lower())


def refuse_nested_replies(path: Path, column: str) -> None:
    """For a table's column that holds lists of objects."""
    if holds_replies(column.rpartition(".")[2]):
        raise InputError(
            f"{path}: the column `{column}` holds more posts. Give each a row of its own, or save "
            "the table as JSON, where nested posts are read."
        )


class Node:
    """An object among those that enclose it."""

    __slots__ = ("_above", "in_post", "line", "outer", "record", "tree")

    def __init__(self, line: int, record: Record, outer: Node | None) -> None:
        self.line, self.record, self.outer = line, record, outer
        # The first post or the titled object that this lies in, which stands in for a thread.
        self.tree: str | None = outer.tree if outer else None
        self.in_post: bool = bool(outer and outer.in_post)
        self._above: dict[str, Any] | None = None

    def inherited(self, field: str) -> Any:
        """This object's value, or else the nearest enclosing one's."""
        self._above = self._above or {}
        if field not in self._above:
            value = value_at(self.record, field)
            self._above[field] = (
                self.outer.inherited(field) if value is None and self.outer else value
            )
        return self._above[field]


def column_of(nodes: list[Node], field: str) -> list[Any]:
    if field == TREE:
        return [node.tree for node in nodes]
    if field.startswith(ABOVE):
        return [node.outer and node.outer.inherited(field[len(ABOVE) :]) for node in nodes]
    if "." in field:
        return [value_at(node.record, field) for node in nodes]
    return [node.record.get(field) for node in nodes]


def _signature(layout: Layout) -> list[list[str]]:
    return [list(map(field_key, names.split())) for names in layout.signature]


@lru_cache(4096)
def _possible_platforms(keys: tuple[str, ...]) -> list[Layout]:
    """By an object's own keys alone, which rules out nearly all."""
    own = _keyed(keys)
    return [
        layout
        for layout in PLATFORMS
        if all(
            any(own.keys() & {name, name.partition(".")[0]} for name in names)
            for names in _signature(layout)
        )
    ]


def platform_of(record: Record) -> Layout | None:
    for layout in _possible_platforms(tuple(record)):
        if all(any(_has(record, name) for name in names) for names in _signature(layout)):
            return layout
    return None


@lru_cache(64)
def _usual_names(*roles: str) -> frozenset[str]:
    lists = (layout.roles.get(role, "") for layout in GENERAL for role in roles)
    return frozenset(" ".join(lists).split())


@lru_cache(4096)
def _likely(names: frozenset[str], keys: tuple[str, ...]) -> list[str]:
    return [name for name in names if _keyed(keys).keys() & {name, name.partition(".")[0]}]


class Finder:
    """On a known platform, a post is an object with the first field of its signature. Otherwise
    it is one with a text, and a time or an author. Among a post's replies, a text will do, and so
    will the other two."""

    def __init__(self, platform: Layout | None, columns: Mapping[str, str], file: str) -> None:
        self.platform, self._trees = platform, (f"{file} {number}" for number in count())
        named = {
            role: frozenset(map(field_key, name.split(EITHER))) for role, name in columns.items()
        }
        self._texts = named.get("text") or _usual_names("text", "selftext")
        self._others = [
            _usual_names(role).union(named.get(role, ())) for role in ("time", "author")
        ]
        if platform:
            self._texts = frozenset(_signature(platform)[0])
        # The accounts that an export lists apart from its posts.
        self.people: list[Record] = []

    def is_post(self, record: Record, among_replies: bool) -> bool:
        keys = tuple(record)
        has_text = any(_has(record, name, not self.platform) for name in _likely(self._texts, keys))
        if self.platform or has_text == among_replies:
            return has_text
        others = (any(_has(record, name) for name in _likely(one, keys)) for one in self._others)
        return any(others) if has_text else all(others)

    def _is_copy(self, place: str, outer: Node | None) -> bool:
        if self.platform:
            is_detail = outer and outer.in_post and not holds_replies(place.rpartition(".")[2])
            return bool(is_detail) or place.endswith(self.platform.copies)
        return bool(outer and outer.in_post and _COPIES.search(place.rpartition(".")[2].lower()))

    def posts_in(
        self,
        line: int,
        value: Any,
        outer: Node | None = None,
        key: str = "",
        may_be_post: bool = True,
    ) -> Iterator[Node]:
        """`key` is the one under which the value lies."""
        is_post = False
        if isinstance(value, dict):
            node = Node(line, value, outer)
            is_post = may_be_post and self.is_post(value, node.in_post and holds_replies(key))
            is_titled = "title" in value or "subject" in value
            if not node.in_post and (not node.tree if is_post else is_titled):
                node.tree = str(value.get("id") or next(self._trees))
            if is_post:
                node.in_post = True
                yield (
                    self.platform.prepare(node) if self.platform and self.platform.prepare else node
                )
            outer = node
        for at, name, inner in members_of(value, line):
            is_filled = inner or isinstance(inner, LargeArray | LargeObject)
            if not (is_filled and isinstance(inner, dict | list)):
                continue
            if name and self.platform and name == self.platform.people and isinstance(inner, list):
                self.people += (one for _, _, one in members_of(inner, at) if isinstance(one, dict))
            elif not (name and self._is_copy(f"{key}.{name}", outer)):
                # A lone object in a post describes it. Replies come in a collection.
                is_reply = not is_post or holds_replies(name)
                yield from self.posts_in(at, inner, outer, name or key, is_reply)


def objects_in(values: Iterable[Any]) -> Iterator[Record]:
    """At any depth, the outer ones first; but for embedded and quoted ones."""
    level = list(values)
    while level:
        yield from (value for value in level if isinstance(value, dict))
        level = [
            inner
            for value in level
            if isinstance(value, dict | list)
            for _, key, inner in members_of(value, 0)
            if isinstance(inner, dict | list) and not _COPIES.search(key.lower())
        ]
