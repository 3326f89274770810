"""From a layout's fields to posts: who wrote what, in which thread, and whether it counts."""

import fnmatch
import re
from functools import reduce
from pathlib import Path

import msgspec
import polars as pl

from listn.messages import InputError
from listn.sources.formats import CONVOKIT_THREADS, uncompressed
from listn.sources.layouts import ROLES, Match
from listn.sources.streams import damaged

NO_COMMUNITY = "(none)"
# A Reddit profile is a community named after its owner, and that name must not be shared.
PROFILES = "(user profiles)"

_DELETED_AUTHORS = ["", "[deleted]", "[removed]", "[redacted]", "deleted user"]
_DELETED_AUTHORS += ["none", "nan", "null", "na", "n/a"]
# What boards and forums call everyone who posts without an account.
_ANONYMOUS = r"^(?:anon|an[oóô]n[yi]m[eo]?(?:us)?(?: \w+)?|guest|unknown|аноним|名無しさん)$"
_NO_ID = ["", "NA", "N/A", "nan", "NaN", "None", "null", "NULL"]
_ROUNDED = r"^[0-9](?:[.,][0-9]{1,9})?[eE]\+[0-9]+$"
# The same, saved again as a plain number.
_LONG_NUMBER, _ROUNDED_IN_FULL = r"^[0-9]{15,}(?:\.0)?$", r"0{5}(?:\.0)?$"
_REMOVED_TEXT = r"(?i)^\s*\\?\[\s*(?:deleted|removed)(?: by [\w ]+?)?\s*\\?\]\s*$"
_BOT_DECLARATION = (
    r"(?im)^(?:[^>&\n].*[.!|,*(^]\s*|[ *_(^]*)I(?:['’]m|[ ^]+am)[ ^]+a[ ^]+bot(?:[,.!|*)]|\s*$)"
    r"|^[^>&\n]*this action was performed automatically"
)
_LINK = r"/r/(?P<community>[^/]+)/comments/(?P<thread>[^/]+)(?:/[^/]*/(?P<id>[^/?]+))?"


def community_name(name: pl.Expr) -> pl.Expr:
    return name.str.strip_chars().str.to_lowercase().str.replace(r"^/?r/", "").str.strip_chars("/")


def account(author: pl.Expr) -> pl.Expr:
    return author.str.strip_chars().str.replace(r"^/?u/", "").str.to_lowercase().fill_null("")


def community_names(names: list[str]) -> list[str]:
    series = pl.Series("name", names, dtype=pl.String)
    return pl.select(community_name(pl.lit(series))).to_series().to_list()


def bot_pattern(names: list[str]) -> str:
    """Whole account names, in which * stands for anything."""
    patterns = (re.sub(r"^\(\?s:|\)\\[Zz]$", "", fnmatch.translate(name.lower())) for name in names)
    # fnmatch writes atomic groups, which Polars neither has nor needs.
    return "^(?:" + "|".join(patterns).replace("(?>", "(?:") + ")$"


def _or_null(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.len_bytes() > 0).then(text)


def _first(*texts: pl.Expr) -> pl.Expr:
    """The first that is not null. `pl.coalesce` would copy every post."""
    return reduce(lambda one, other: pl.when(one.is_null()).then(other).otherwise(one), texts)


def convokit_threads(path: Path) -> pl.DataFrame | None:
    """Each conversation's title and community, from the file beside the utterances."""
    beside = path.with_name(CONVOKIT_THREADS)
    if not beside.is_file():
        return None
    try:
        threads = msgspec.json.decode(beside.read_bytes(), type=dict[str, dict[str, object]])
    except msgspec.DecodeError as error:
        raise damaged(beside, error) from None
    rows = []
    for thread, entry in threads.items():
        meta = entry.get("meta", entry)
        meta = meta if isinstance(meta, dict) else {}
        rows.append((thread, str(meta.get("title") or ""), str(meta.get("subreddit") or "")))
    schema = dict.fromkeys(("thread", "thread_title", "thread_community"), pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _refuse_rounded(batch: pl.DataFrame, role: str, path: Path) -> None:
    """Rounding gives different people, posts or threads the same id."""
    value = pl.col(role).str.strip_chars()
    # One long id may end in zeros by chance, but not all of them.
    is_long = value.str.contains(_LONG_NUMBER)
    in_full = (
        is_long & (is_long.sum() > 1) & (value.str.contains(_ROUNDED_IN_FULL) | ~is_long).all()
    )
    if (rounded := batch.filter(value.str.contains(_ROUNDED) | in_full).drop_nulls(role)).height:
        raise InputError(
            f"{path}, line {rounded['line'][0]}: the {role} {rounded[role][0]} was rounded by "
            "a spreadsheet. Export the column again with every digit"
            + (", as text." if role == "author" else ", or delete it.")
        )


def place(
    batch: pl.DataFrame, match: Match, path: Path, threads: pl.DataFrame | None
) -> pl.DataFrame:
    """Give every record all the roles, and its community."""
    batch = (
        batch.with_columns(
            pl.lit(None, pl.String).alias(role) for role in ROLES if role not in batch.columns
        )
        .with_columns(
            pl.col(role).str.strip_chars().replace(_NO_ID, None) for role in ("id", "thread")
        )
        .with_columns(community=_or_null(pl.col.community.str.strip_chars()))
    )
    for role in ("author", "id", "thread"):
        _refuse_rounded(batch, role, path)
    if threads is not None:
        batch = batch.join(threads, on="thread", how="left", maintain_order="left").with_columns(
            title=pl.when(pl.col.id == pl.col.thread).then("thread_title"),
            community=pl.coalesce("community", _or_null(pl.col.thread_community)),
        )
    if "link" in match.fields:
        needed = pl.col.community.is_null() | pl.col.thread.is_null() | pl.col.id.is_null()
        link = pl.when(needed).then("link").str.extract_groups(_LINK).struct
        batch = batch.with_columns(
            community=pl.coalesce("community", link.field("community")),
            thread=pl.coalesce("thread", link.field("thread")),
            id=pl.coalesce("id", link.field("id"), link.field("thread")),
        )
    unnamed = uncompressed(path).stem if match.layout.community_from_file_name else NO_COMMUNITY
    return batch.with_columns(community=community_name(pl.col.community.fill_null(pl.lit(unnamed))))


def to_posts(batch: pl.LazyFrame, match: Match, bots: str) -> pl.LazyFrame:
    """Posts, each with the `reason` to drop it or null."""
    title, body = _or_null(pl.col.title), _or_null(pl.col.text)
    # Some exports repeat the thread's title beside each comment.
    if "selftext" in match.fields:
        title = pl.when(body.is_null()).then(title)
        body = _first(body, _or_null(pl.col.selftext))
    elif match.layout.mixed:
        elsewhere = pl.col.thread.str.strip_prefix("t3_") != pl.col.id.str.strip_prefix("t3_")
        title = pl.when(~elsewhere.fill_null(False)).then(title)
    batch = batch.with_columns(
        title=title,
        text=body,
        author=account(pl.col.author),
    ).with_columns(
        removed=pl.col.text.str.contains(_REMOVED_TEXT).fill_null(False),
        opens=pl.col.title.is_not_null(),
    )
    batch = batch.with_columns(
        title=pl.when(~pl.col.title.str.contains(_REMOVED_TEXT)).then("title"),
        text=pl.when(~pl.col.removed).then("text"),
    )
    title, body = pl.col.title, pl.col.text
    bare_id = pl.col.id.str.strip_prefix("t1_").str.strip_prefix("t3_")
    thread = pl.coalesce(
        pl.col.thread.str.strip_prefix("t3_"),
        pl.when(pl.col.opens & ("selftext" in match.fields)).then(bare_id),
    )
    batch = batch.with_columns(
        text=_first(title + "\n\n" + body, body, title, pl.lit("")),
        # A submission and a comment may have the same id.
        id=pl.when("opens").then("t3_" + bare_id).otherwise(bare_id),
        thread=pl.col.community + "/" + thread,
        community=pl.when(pl.col.community.str.contains("^u[_/]"))
        .then(pl.lit(PROFILES))
        .otherwise("community"),
    )
    empty = ~pl.col.text.str.contains(r"\S")
    maybe_bot = pl.col.text.str.contains(r"(?i-u)[ ^]bot\b|med automatically")
    # The others are emptied, since Polars would search text that a null hides.
    suspect = pl.when(maybe_bot).then("text").otherwise(pl.lit(""))
    return batch.with_columns(
        declares_bot=suspect.str.contains(_BOT_DECLARATION),
        reason=pl.when(pl.col.author.is_in(_DELETED_AUTHORS))
        .then(pl.lit("deleted_author"))
        .when(pl.col.author.str.contains(_ANONYMOUS))
        .then(pl.lit("anonymous"))
        .when(pl.col.author.str.contains(bots))
        .then(pl.lit("bot"))
        .when(empty & pl.col.removed)
        .then(pl.lit("removed"))
        .when(empty)
        .then(pl.lit("no_text")),
    )
