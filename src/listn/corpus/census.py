"""The corpus as a whole: its steps, what repeats across files, and the account of every post."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from listn.messages import InputError, listing, notice
from listn.periods import Step, batches_of, is_thin, step_at
from listn.privacy import hide_under_total, is_small
from listn.setting_types import Settings
from listn.sources.accounts import known_accounts
from listn.values import Census, Tally

EXCLUDED = {"source": pl.UInt32, "record": pl.UInt32, "time": pl.Int64}
LARGEST_PERSONAL_CHANNEL = 20
POOLED = "(other communities)"


def step_posts(posts: list[pl.LazyFrame], step: Step) -> pl.LazyFrame:
    inside = pl.col.time.is_between(step.start, step.end, closed="left")
    return pl.concat(
        source.filter(inside).with_columns(source=pl.lit(number, pl.UInt32))
        for number, source in enumerate(posts)
    )


def _duplicates(posts: pl.LazyFrame, known: pl.DataFrame, edited: list[int]) -> pl.DataFrame:
    """Every copy of a post but the one with the most text.

    Copies have the same author, id, thread, time and text. An id may be the parent's, so only in
    the sources that are known to hold edits may either the text or the time differ.
    """
    identity = pl.coalesce("id", pl.col.time.cast(pl.String)).hash() ^ pl.col.author.hash(1)
    repeated = known.select(identity.alias("key")).to_series()
    repeated = repeated.filter(repeated.is_duplicated())
    if repeated.is_empty():
        return pl.DataFrame(schema=EXCLUDED)
    suspects = (
        posts.filter(identity.is_in(repeated.implode()))
        .with_columns(size=pl.col.text.str.len_bytes(), text=pl.col.text.hash())
        .collect(engine="streaming")
        .sort(
            *("size", "text", pl.col.thread.is_not_null(), "time", "source", "record"),
            descending=[True, True, True, True, False, False],
        )
        # Forum ids are unique only within a thread, and some exports leave the thread out.
        .with_columns(thread=pl.col.thread.fill_null(pl.col.thread.max().over(identity, "time")))
    )

    def repeats(*columns: str | pl.Expr) -> pl.Expr:
        return ~pl.struct("author", "id", "thread", *columns).is_first_distinct()

    may_differ = (pl.col.source.is_in(edited) & pl.col.id.is_not_null()).alias("may_differ")
    # Exports round times, or shift them to their own zone.
    revised = repeats(may_differ, "time") | repeats(may_differ, "text")
    return suspects.filter(repeats("time", "text") | (may_differ & revised)).select(*EXCLUDED)


def _declared_bots(posts: list[pl.LazyFrame], tallies: list[dict[str, Any]]) -> list[str]:
    """Accounts that call themselves a bot in at least half of their posts."""
    declared = sum((Counter(tally["bot_declarations"]) for tally in tallies), Counter[str]())
    if not declared:
        return []
    authors = pl.concat(source.select("author") for source in posts)
    suspects = authors.filter(pl.col.author.is_in(list(declared)))
    totals = suspects.group_by("author").len().collect(engine="streaming")
    return [author for author, total in totals.iter_rows() if 2 * declared[author] >= total]


def _steps(tallies: list[dict[str, Any]], length: str, max_steps: int) -> list[Step]:
    days = sorted({day for tally in tallies for day in tally["days"]})
    steps = list(dict.fromkeys(step_at(day * 86_400, length) for day in days))
    if not steps:
        return []
    spanned = len({step_at(day * 86_400, length) for day in range(days[0], days[-1] + 1)})
    if spanned > max_steps:
        raise InputError(
            f"The posts run from {steps[0].name} to {steps[-1].name}: {spanned} steps, over the "
            f"limit of {max_steps}. Set `corpus.start` and `corpus.end` to cut off stray dates, "
            "choose a longer `corpus.step`, or raise `corpus.max_steps`."
        )
    return steps


def _check_columns(tallies: list[dict[str, Any]]) -> None:
    tallies = [tally for tally in tallies if tally["fields"]]
    for role, name in tallies[0]["unmatched_columns"].items() if tallies else ():
        if all(role in tally["unmatched_columns"] for tally in tallies):
            raise InputError(
                f"`corpus.columns` names `{name}` as the {role}, but no file has that column. "
                f"{tallies[0]['path']} has: {listing(tallies[0]['fields'], 30)}."
            )


def survey(
    posts: list[pl.LazyFrame], tallies: list[dict[str, Any]], length: str, max_steps: int
) -> tuple[dict[str, Any], list[dict[str, Any]], pl.DataFrame, pl.DataFrame]:
    """The account of all posts, the steps that hold any, the posts still to leave out, and each
    author's posts by community."""
    dropped = sum((Counter(tally["dropped"]) for tally in tallies), Counter[str]())
    read = dropped.total() + sum(tally["kept"] for tally in tallies)
    bots = _declared_bots(posts, tallies)
    edited = [number for number, tally in enumerate(tallies) if tally["holds_edits"]]
    posting = [pl.DataFrame(schema={"community": pl.String, "author": pl.String, "len": pl.UInt32})]
    steps, excluded = [], [pl.DataFrame(schema=EXCLUDED)]
    for step in _steps(tallies, length, max_steps):
        frame = step_posts(posts, step)
        threaded, is_bot = pl.col.thread.is_not_null(), pl.col.author.is_in(bots)
        known = frame.select(pl.exclude("text", "thread"), threaded=threaded).collect()
        by_bots = known.filter(is_bot).select(*EXCLUDED)
        copies = _duplicates(frame.filter(~is_bot), known, edited)
        dropped.update(bot=by_bots.height, duplicate=copies.height)
        excluded.append(pl.concat([by_bots, copies]))
        kept = known.join(excluded[-1], on=["source", "record"], how="anti")
        posting.append(kept.group_by("community", "author").len())
        if kept.height:
            steps.append(asdict(step) | {"posts": kept.height, "threads": kept["threaded"].any()})
    account = {
        "posts_read": read,
        "posts_kept": sum(step["posts"] for step in steps),
        "dropped": dict(sorted((+dropped).items())),
        "posts_per_step": {step["name"]: step["posts"] for step in steps},
    }
    return account, steps, pl.concat(excluded), pl.concat(posting)


def _named_after_a_member(posting: pl.DataFrame) -> pl.Series:
    """Such as ticket-NAME, where staff may outnumber the smallest cell."""
    parts = pl.col.community.str.extract_all(r"[\p{L}\p{N}]+")
    name = pl.col.author.str.extract(r"[\p{L}\p{N}]{4,}", 0)
    return (
        posting.group_by("community", "author")
        .agg(pl.col.len.sum())
        .filter(pl.len().over("community") <= LARGEST_PERSONAL_CHANNEL)
        .filter(parts.list.len() > 1, parts.list.contains(name))["community"]
    )


def posts_per_community(posting: pl.DataFrame, min_members: int) -> dict[str, int]:
    """Largest first. Communities of a few people, whose name may be a person's, are pooled."""
    sizes = (
        posting.group_by("community")
        .agg(posts=pl.col.len.sum(), people=pl.col.author.n_unique())
        .sort("posts", "community", descending=[True, False])
    )
    # A community of everyone says no more than the total does.
    least = min(min_members, posting["author"].n_unique())
    small = sizes["community"].filter(is_small(sizes["people"].to_numpy(), least))
    small = pl.concat([small, _named_after_a_member(posting)])
    pool_people = posting.filter(pl.col.community.is_in(small.implode()))["author"].n_unique()
    large = sizes.filter(~pl.col.community.is_in(small.implode()))
    shown = large.filter(~hide_under_total(np.append(large["people"], pool_people), least)[:-1])
    pooled = int(sizes["posts"].sum()) - int(shown["posts"].sum())
    return dict(shown.select("community", "posts").rows()) | ({POOLED: pooled} if pooled else {})


def _counted(counts: dict[str, int], most: int = 24) -> str:
    return listing((f"{name} {count:,}" for name, count in counts.items()), most) or "none"


def _gaps(steps: list[dict[str, Any]], length: str) -> dict[str, list[str]]:
    """The steps with no posts, and those with far fewer than the steps on both sides have."""
    empty, sizes = [], [step["posts"] for step in steps]
    thin = [step["name"] for step, few in zip(steps, is_thin(sizes), strict=True) if few]
    for number, step in enumerate(steps[:-1]):
        following = step_at(step["end"], length)
        while following.name != steps[number + 1]["name"]:
            empty.append(following.name)
            following = step_at(following.end, length)
    if empty or thin:
        notice(
            f"No posts at all in {listing(empty)}. " * bool(empty)
            + f"Far fewer posts than in the neighbouring steps: {listing(thin)}. " * bool(thin)
            + "Check that no file is missing or cut short."
        )
    return {"empty_steps": empty, "thin_steps": thin}


def take_census(
    posts: list[pl.LazyFrame], tallies: list[Tally], settings: Settings, simulated: bool = False
) -> Census:
    read, length = [tally.facts for tally in tallies], settings.corpus.step
    _check_columns(read)
    summary, found, left_out, posting = survey(posts, read, length, settings.corpus.max_steps)
    if (anonymous := summary["dropped"].get("anonymous", 0)) > summary["posts_kept"]:
        raise InputError(
            f"{anonymous:,} of the {summary['posts_read']:,} posts have an author such as "
            "Anonymous, so there are no members to follow. Set `corpus.anonymous: thread` to "
            "follow threads in their place, with `corpus.columns.thread` if that column has an "
            "unusual name. Or set `corpus.columns.author` to a column of poster ids."
        )
    if not found:
        raise InputError(
            f"None of the {summary['posts_read']:,} posts is left. Dropped: "
            f"{_counted(summary['dropped'])}. Check `corpus.communities`, `corpus.start`, "
            "`corpus.end` and `corpus.columns`."
        )
    notice(
        f"Read {summary['posts_read']:,} {'simulated ' * simulated}posts and kept "
        f"{summary['posts_kept']:,}. Dropped: {_counted(summary['dropped'])}.\n"
        f"Posts per {length}: {_counted(summary['posts_per_step'])}."
    )
    summary |= _gaps(found, length)
    found = [step | {"batch": name} for step, name in zip(found, batches_of(found), strict=True)]
    summary["posts_per_community"] = posts_per_community(posting, settings.report.min_members)
    accounts = known_accounts(tally.accounts.collect() for tally in tallies)
    return Census(summary | {"simulated": simulated}, found, accounts.lazy(), left_out.lazy())
