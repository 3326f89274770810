"""From a layout's fields to posts: who wrote what, in which thread, and whether it counts."""

import fnmatch
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import msgspec
import polars as pl

from listn.messages import InputError
from listn.sources.archives import is_file
from listn.sources.formats import companion_of
from listn.sources.layouts import ROLES, Match
from listn.sources.streams import damaged, open_bytes

NO_COMMUNITY = "(none)"
# A Reddit profile is a community named after its owner, and that name must not be shared.
PROFILES = "(user profiles)"

_DELETED_AUTHORS = ["", "[deleted]", "[removed]", "[redacted]", "deleted user"]
_DELETED_AUTHORS += ["none", "nan", "null", "na", "n/a"]
# What boards and forums call everyone who posts without an account.
_ANONYMOUS = (
    r"^(?:anon|an[oóô]n[yi]m[eo]?(?:us)?(?: \w+)?|guest|unknown|redacted|аноним|名無しさん)$"
)
_NO_ID = ["", "NA", "N/A", "nan", "NaN", "None", "null", "NULL"]
_ROUNDED = r"^[0-9](?:[.,][0-9]{1,9})?[eE]\+[0-9]+$"
# The same, saved again as a plain number.
_LONG_NUMBER, _ROUNDED_IN_FULL = r"^[0-9]{15,}(?:\.0)?$", r"0{5}(?:\.0)?$"
_REMOVED_TEXT = r"(?i)^\s*\\?\[\s*(?:deleted|removed)(?: by [\w ]+?)?\s*\\?\]\s*$"
_BOT_DECLARATION = (
    r"(?im)^(?:[^>&\n].*[.!|,*(^]\s*|[ *_(^]*)I(?:['’]m|[ ^]+am)[ ^]+a[ ^]+bot(?:[,.!|*)]|\s*$)"
    r"|^[^>&\n]*this action was performed automatically"
)
_RETWEET = r"^RT @\w+: "
_LINK = r"/r/(?P<community>[^/]+)/comments/(?P<thread>[^/]+)(?:/[^/]*/(?P<id>[^/?]+))?"


def community_name(name: pl.Expr) -> pl.Expr:
    plain = name.str.normalize("NFC").str.strip_chars().str.to_lowercase()
    return plain.str.replace(r"^(?:/?r/|#)", "").str.strip_chars("/")


def account(author: pl.Expr) -> pl.Expr:
    """A mail's sender is their address, however the name before it is written."""
    bare = author.str.strip_chars().str.replace(r"^/?u/|^.*<(\S+@\S+)>$", "$1")
    return bare.str.to_lowercase().fill_null("")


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
    if not (beside := companion_of(path)) or not is_file(beside):
        return None
    try:
        with open_bytes(beside) as file:
            threads = msgspec.json.decode(file.read(), type=dict[str, dict[str, object]])
    except msgspec.DecodeError as error:
        raise damaged(beside, error) from None
    rows = []
    for thread, entry in threads.items():
        meta = entry.get("meta", entry)
        meta = meta if isinstance(meta, dict) else {}
        rows.append((thread, str(meta.get("title") or ""), str(meta.get("subreddit") or "")))
    schema = dict.fromkeys(("thread", "thread_title", "thread_community"), pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _refuse_rounded(batch: pl.DataFrame, role: str, paths: Sequence[Path]) -> None:
    """Rounding gives different people, posts or threads the same id."""
    value = pl.col(role).str.strip_chars()
    if not batch.select(value.str.contains(r"^[0-9][0-9.,eE+]{3,}$").any()).item():
        return
    # One long id may end in zeros by chance, but not all of them.
    is_long = value.str.contains(_LONG_NUMBER)
    in_full = is_long & (is_long.sum() > 1)
    in_full &= (value.str.contains(_ROUNDED_IN_FULL) | ~is_long).all()
    if (rounded := batch.filter(value.str.contains(_ROUNDED) | in_full).drop_nulls(role)).height:
        raise InputError(
            f"{paths[rounded['file'][0]]}, line {rounded['line'][0]}: the {role} "
            f"{rounded[role][0]} was rounded by a spreadsheet. Export the column again with "
            "every digit" + (", as text." if role == "author" else ", or delete it.")
        )


def _role(role: str, match: Match) -> pl.Expr:
    values = [pl.nth(2 + match.wanted.index(name)) for name in match.fields.get(role, ())]
    if role in match.layout.parts and role not in match.chosen:
        values = [value.str.extract(match.layout.parts[role]) for value in values]
    if role in ("id", "thread"):
        values = [value.str.strip_chars().replace(_NO_ID, None) for value in values]
    elif role in ("community", "handle"):
        values = [_or_null(value.str.strip_chars()) for value in values]
    elif len(values) > 1:
        values = list(map(_or_null, values))
    return _first(*values) if values else pl.lit(None, pl.String)


def _flag(match: Match) -> pl.Expr:
    """Why the export itself says that a record is not a member's own words."""
    reasons = []
    for drop in match.drops:
        value = _or_null(pl.nth(2 + match.wanted.index(drop.field)))
        applies = value.str.contains(drop.pattern) != drop.unless
        reasons.append(pl.when(applies).then(pl.lit(drop.reason)))
    return pl.coalesce(*reasons, pl.lit(None, pl.String))


def place(
    batch: pl.DataFrame, match: Match, paths: Sequence[Path], threads: pl.DataFrame | None
) -> pl.DataFrame:
    """From `file`, `line` and the match's wanted fields to all the roles, and a `flag`."""
    batch = batch.select(
        "file", "line", flag=_flag(match), **{role: _role(role, match) for role in ROLES}
    )
    for role in ("author", "id", "thread"):
        _refuse_rounded(batch, role, paths)
    texts = batch["text"].drop_nulls().head(100)
    if len(texts) > 1 and "text" not in match.chosen and texts.str.contains(r"^\d+$").all():
        raise InputError(
            f"{paths[batch['file'][0]]}: `{match.fields['text'][0]}` holds only numbers, so it "
            "is not the text. Name the right column in `corpus.columns`, as in {text: NAME}."
        )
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
    # There are few names, so each is tidied once.
    names = batch["community"].fill_null(NO_COMMUNITY)
    distinct = names.unique()
    return batch.with_columns(
        names.replace_strict(distinct, community_names(distinct.to_list()), return_dtype=pl.String)
    )


def _with_greentext_as_own(text: pl.Expr) -> pl.Expr:
    """On an imageboard, > starts no quotation. This look-alike is never taken for one."""
    return text.str.replace_all("(?m)^ *>|&gt;", "›")


def to_posts(batch: pl.LazyFrame, match: Match, bots: str, anonymous: str) -> pl.LazyFrame:
    """Posts, each with the `reason` to drop it or null. `anonymous` is as in the settings."""
    title, body = _or_null(pl.col.title), _or_null(pl.col.text)
    # Some exports repeat the thread's title beside each comment.
    if "selftext" in match.fields:
        title = pl.when(body.is_null()).then(title)
        body = _first(body, _or_null(pl.col.selftext))
    elif match.layout.mixed:
        elsewhere = pl.col.thread.str.strip_prefix("t3_") != pl.col.id.str.strip_prefix("t3_")
        title = pl.when(~elsewhere.fill_null(False)).then(title)
    batch = batch.with_columns(title=title, text=body, author=account(pl.col.author))
    batch = batch.with_columns(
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
    is_nameless = pl.col.author.str.contains(_ANONYMOUS)
    is_nameless |= (pl.col.author == "") & match.layout.is_board
    follows_threads = match.fields.get("thread", ()) == match.fields.get("author")
    if match.layout.is_board or anonymous == "thread" or follows_threads:
        batch = batch.with_columns(text=_with_greentext_as_own(pl.col.text))
    if anonymous == "thread":
        stand_in = pl.coalesce(pl.when(is_nameless).then("thread " + pl.col.thread), "author")
        batch = batch.with_columns(author=stand_in)
    handle = account(pl.col.handle) if "handle" in match.fields else pl.lit("")
    empty = ~pl.col.text.str.contains(r"\S")
    maybe_bot = pl.col.text.str.contains(r"(?i-u)[ ^]bot\b|med automatically")
    # The others are emptied, since Polars would search text that a null hides.
    suspect = pl.when(maybe_bot).then("text").otherwise(pl.lit(""))
    return batch.with_columns(
        declares_bot=suspect.str.contains(_BOT_DECLARATION),
        reason=pl.when(is_nameless)
        .then(pl.lit("anonymous"))
        # Discord gives all deleted accounts one id.
        .when(pl.col.author.is_in(_DELETED_AUTHORS) | (handle == "deleted user"))
        .then(pl.lit("deleted_author"))
        .when(pl.col.author.str.contains(bots) | handle.str.contains(bots))
        .then(pl.lit("bot"))
        .when(pl.col.text.str.contains(_RETWEET))
        .then(pl.lit("repost"))
        .when(empty & pl.col.removed)
        .then(pl.lit("removed"))
        .when(empty)
        .then(pl.lit("no_text")),
    )
