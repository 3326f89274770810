"""The known layouts of a file of posts, and how a file's fields are matched to one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from listn.sources.formats import field_key

REQUIRED = ("author", "time", "text")
ROLES = (*REQUIRED, "selftext", "title", "id", "community", "thread", "link", "name")


@dataclass(frozen=True)
class Layout:
    """For each role, the fields that may hold it: best first, with spaces between them.

    Beside the roles that users can set there are `selftext`, a submission's text; `link`, a
    Reddit address from which community, thread and id are read; and `name`, what others call an
    author who is known by a handle or an id.
    """

    name: str
    # Each entry lists fields, of which the file must have one.
    signature: tuple[str, ...]
    roles: Mapping[str, str] = field(default_factory=dict)
    # The layout may mix records, so that the first ones do not show every field.
    mixed: bool = False
    community_from_file_name: bool = False
    # Its dumps overlap, and may hold a post both before and after an edit or a removal.
    holds_edits: bool = False

    def __post_init__(self) -> None:
        if unknown := set(self.roles) - set(ROLES):
            raise ValueError(f"{self.name}: {unknown} is not among the roles, {ROLES}")


_RIBEIRO = {
    "author": "author",
    "time": "date_post",
    "text": "text_post",
    "id": "id_post",
    "thread": "thread",
}
_ANY = {
    # Handles first, then display names, then ids.
    "author": "author username user_name screen_name user.screen_name author.username author.name "
    "author_name user speaker sender poster member user.name author_id user_id",
    "name": "display_name displayname nickname nick author.nickname author.display_name "
    "author.name author_name user.name full_name real_name username user_name author",
    "time": "created_utc timestamp created_at created datetime date_time posted_at date time",
    "text": "body text message content comment post full_text selftext",
    "id": "comment_id message_id id post_id",
    "community": "subreddit community forum channel board stream group",
    "thread": "link_id thread thread_id conversation_id submission_id submission topic_id topic",
}

LAYOUTS = (
    Layout(
        "Ribeiro et al., Reddit",
        ("date_post", "text_post", "subreddit"),
        _RIBEIRO | {"community": "subreddit"},
        holds_edits=True,
    ),
    Layout(
        "Ribeiro et al., forum", ("date_post", "text_post"), _RIBEIRO, community_from_file_name=True
    ),
    Layout(
        "ConvoKit",
        ("conversation_id root", "speaker user", "timestamp", "text"),
        _ANY
        | {
            "author": "speaker user",
            "thread": "conversation_id root",
            "community": "meta.subreddit " + _ANY["community"],
        },
    ),
    Layout(
        "Pushshift, Arctic Shift or PRAW",
        ("created_utc", "body selftext"),
        _ANY | {"text": "body", "selftext": "selftext", "title": "title", "link": "permalink"},
        mixed=True,
        holds_edits=True,
    ),
    Layout(
        "Watchful1",
        ("author", "created", "link", "score"),
        _ANY | {"text": "body", "selftext": "text", "title": "title", "link": "link"},
        holds_edits=True,
    ),
    Layout("submissions", ("title", "num_comments upvote_ratio"), _ANY | {"title": "title"}),
    Layout(
        "replies to posts",
        ("post_id", "comment_id"),
        _ANY | {"thread": _ANY["thread"] + " post_id"},
    ),
    Layout("table", (), _ANY),
)


@dataclass(frozen=True)
class Match:
    layout: Layout
    # Role -> the file's field.
    fields: dict[str, str]
    # Roles in `corpus.columns` whose field this file lacks.
    unmatched: list[str]

    @property
    def holds_edits(self) -> bool:
        """Only under the platform's own name for it is an id known to be the post's own."""
        is_own = field_key(self.fields.get("id", "id")) in ("id", "comment_id", "id_post")
        return self.layout.holds_edits and is_own

    def missing(self, required: tuple[str, ...] = REQUIRED) -> list[str]:
        held = {*self.fields, *(["text"] if "selftext" in self.fields else [])}
        return [role for role in required if role not in held]


def match_layout(fields: list[str], columns: Mapping[Any, str]) -> Match:
    by_key = {field_key(name): name for name in reversed(fields)}

    def first(names: str) -> str | None:
        return next((by_key[name] for name in names.split() if name in by_key), None)

    layout = next(known for known in LAYOUTS if all(map(first, known.signature)))
    found = {role: name for role, names in layout.roles.items() if (name := first(names))}
    chosen = {
        role: by_key[field_key(name)] for role, name in columns.items() if field_key(name) in by_key
    }
    if {"id", "community", "thread"} <= found.keys():
        found.pop("link", None)
    if "text" in chosen:
        found.pop("selftext", None)
        found.pop("title", None)
    if found.get("name") == (found | chosen).get("author"):
        found.pop("name", None)
    return Match(layout, found | chosen, [role for role in columns if role not in chosen])


def with_unseen_fields(match: Match) -> dict[str, str]:
    """For JSON, where a field that the first records lack may still come later."""
    if not match.layout.mixed or match.fields.get("text", "body") != "body":
        return match.fields
    unseen = {
        role: names.split()[0]
        for role, names in match.layout.roles.items()
        if role not in ("link", "name")
    }
    return unseen | match.fields
