"""What a layout of posts says, and how a file's fields are matched to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from listn.sources.formats import field_key

if TYPE_CHECKING:
    from listn.sources.nesting import Node

REQUIRED = ("author", "time", "text")
ROLES = (*REQUIRED, "selftext", "title", "id", "community", "thread", "link", "name", "handle")
# Before a field of an enclosing object.
ABOVE = "../"
# Between two names for one role, such as a post's and its replies'.
EITHER = " or "
# Fields that no file spells out: the first post that a reply lies in, and the file's own place.
TREE, FILE, FOLDER = "(tree)", "(file)", "(folder)"


@dataclass(frozen=True)
class Drop:
    """Posts whose `field` matches `pattern`; or with `unless`, is filled in and does not."""

    reason: str
    field: str
    pattern: str = "."
    unless: bool = False


@dataclass(frozen=True, eq=False)
class Layout:
    """Fields are listed best first, with spaces between them.

    Beside the roles that users can set there are `selftext`, a submission's text; `link`, a
    Reddit address from which community, thread and id are read; and `handle` and `name`, what
    others call an author who is known by an id.
    """

    name: str
    # Each entry lists fields, of which the file must have one. Only posts have the first.
    signature: tuple[str, ...]
    # For each role, the usual names. The first that the file has is read.
    roles: Mapping[str, str] = field(default_factory=dict)
    # For each role, the platform's own fields. Each post's first filled one is read.
    own: Mapping[str, str] = field(default_factory=dict)
    # For a role, the part of the field to keep: the first group of a regular expression.
    parts: Mapping[str, str] = field(default_factory=dict)
    drops: tuple[Drop, ...] = ()
    # The layout may mix records, so that the first ones do not show every field.
    mixed: bool = False
    # Its dumps overlap, and may hold a post both before and after an edit or a removal.
    holds_edits: bool = False
    # An imageboard, where a line that starts with > is the author's own.
    is_board: bool = False
    # In JSON: the keys that hold copies of other posts, and the one that lists the accounts.
    copies: tuple[str, ...] = ()
    people: str = ""
    # In JSON: for what no field says by itself.
    prepare: Callable[[Node], Node] | None = None

    def __post_init__(self) -> None:
        if unknown := {*self.roles, *self.own} - set(ROLES):
            raise ValueError(f"{self.name}: {unknown} is not among the roles, {ROLES}")


@dataclass(frozen=True)
class Match:
    layout: Layout
    # Each role with the file's fields for it, of which a post's first filled one counts.
    found: tuple[tuple[str, tuple[str, ...]], ...]
    drops: tuple[Drop, ...]
    # The roles that the user's columns fill.
    chosen: tuple[str, ...]

    @property
    def fields(self) -> dict[str, tuple[str, ...]]:
        return dict(self.found)

    @property
    def wanted(self) -> list[str]:
        names = [name for _, names in self.found for name in names]
        return list(dict.fromkeys(names + [drop.field for drop in self.drops]))

    @property
    def holds_edits(self) -> bool:
        """Only under the platform's own name for it is an id known to be the post's own."""
        is_own = field_key(self.fields.get("id", ["id"])[0]) in ("id", "comment_id", "id_post")
        return self.layout.holds_edits and is_own

    def missing(self, required: tuple[str, ...] = REQUIRED) -> list[str]:
        held = {*self.fields, *(["text"] if "selftext" in self.fields else [])}
        return [role for role in required if role not in held]


_YES = r"(?i)^\s*(?:true|yes|1)\s*$"
_FLAGS = (
    *(Drop("repost", name) for name in ("fwd_from.date", "retweeted_status.id")),
    *(Drop("bot", one, _YES) for one in ("is_bot", "author_is_bot", "author.is_bot", "author.bot")),
    *(Drop("repost", one, _YES) for one in ("is_retweet", "is_repost", "is_reblog", "is_forward")),
)


class _Fields:
    def __init__(self, names: Iterable[str], is_json: bool) -> None:
        self._spelled = {field_key(name): name for name in reversed([*names, FILE, FOLDER])}
        self.is_json = is_json
        self.is_nested = any(name.startswith(ABOVE) for name in self._spelled)

    def present(self, names: Iterable[str]) -> list[str]:
        return [self._spelled[key] for key in map(field_key, names) if key in self._spelled]

    def possible(self, names: list[str]) -> list[str]:
        """In JSON, a field that the first records lack may still come later."""
        if not self.is_json:
            return self.present(names)
        return [self._spelled.get(field_key(name), name) for name in names]

    def for_role(self, role: str, names: list[str]) -> list[str]:
        """A post and its replies may name a field differently, or leave it to what holds them."""
        own, above = self.present(names), self.present(ABOVE + name for name in names)
        if role in ("community", "thread"):
            return own[:1] + above[:1] or self.present([TREE] * (role == "thread"))
        # From an account's or a day's list of posts. A thread's are only its first post's.
        if role in ("author", "time") and TREE not in self._spelled:
            own = own or above[:1]
        return own if self.is_nested and role in REQUIRED else own[:1]

    def named(self, role: str, name: str) -> list[str]:
        if not self.present([name]) and self.present(either := name.split(EITHER)):
            return self.possible(either)
        return [one for one in self.for_role(role, [name]) if one != TREE]


def match_layout(
    names: Iterable[str],
    columns: Mapping[str, str],
    layouts: Iterable[Layout],
    is_json: bool = False,
) -> Match:
    """The first of `layouts` that fits, with the user's `columns` laid over it."""
    fields = _Fields(names, is_json)
    layout = next(
        one for one in layouts if all(fields.present(part.split()) for part in one.signature)
    )
    found = {role: fields.for_role(role, usual.split()) for role, usual in layout.roles.items()}
    if all(found.get(role) for role in ("id", "community", "thread")):
        found.pop("link", None)
    if layout.mixed and is_json:
        unseen = (role for role in found if not found[role] and role not in ("link", "name"))
        found |= {role: layout.roles[role].split()[:1] for role in unseen}
    for role, own in layout.own.items():
        usual = found.get(role, []) if own and not fields.present(own.split()) else []
        found[role] = list(dict.fromkeys(fields.possible(own.split()) + usual))
    chosen = {role: names for role, name in columns.items() if (names := fields.named(role, name))}
    if "text" in chosen:
        found.pop("selftext", None)
        found.pop("title", None)
    found |= chosen
    if found.get("name") == found.get("author"):
        found.pop("name", None)
    drops = [(drop, fields.possible([drop.field])) for drop in layout.drops]
    drops += [(drop, fields.present([drop.field])) for drop in _FLAGS]
    return Match(
        layout,
        tuple((role, tuple(names)) for role, names in found.items() if names),
        tuple(replace(drop, field=name) for drop, names in drops for name in names),
        tuple(chosen),
    )
