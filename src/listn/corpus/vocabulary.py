"""The user and word filters."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from listn.corpus.filters import all_members, choose_filters
from listn.corpus.languages import mixed_in
from listn.corpus.names import is_member_name
from listn.corpus.numbers import is_quantity
from listn.corpus.rates import term_rates, unlisted_rate
from listn.messages import InputError, listing, notice
from listn.setting_types import Settings
from listn.text.counting import count_by_group
from listn.text.tokeniser import FORMS, Tokeniser
from listn.values import Background, StepTokens, Vocabulary, places_in

COUNTED = ("word", "count", "users")
# Users are taken in blocks of about this many tokens, so memory does not grow with the corpus.
BLOCK_TOKENS, MOST_BLOCKS_AT_ONCE = 10_000_000, 4


def _places_by_step(values: list[pl.Series], known: pl.Series) -> list[np.ndarray]:
    """In one join, since each would index all of `known`."""
    ends = np.cumsum(list(map(len, values)))
    return np.split(places_in(pl.concat(values), known), ends[:-1])


def _count_words(steps: list[StepTokens], users: pl.DataFrame, threads: int) -> pl.DataFrame:
    """Every word with its count and distinct users among `users`."""
    words = (
        pl.concat(step.words for step in steps)
        .group_by("word")
        .agg(all_count=pl.col("count").sum(), **{form: pl.col(form).sum() for form in FORMS})
        .sort("all_count", "word", descending=[True, False])
    )
    word_ids = _places_by_step([step.words["word"] for step in steps], words["word"])
    user_ids = _places_by_step([step.members["author"] for step in steps], users["author"])
    block_of_user = users["tokens"].cum_sum().to_numpy() // BLOCK_TOKENS

    def count_block(block: int) -> np.ndarray:
        """2 by words: their uses, and their users."""
        counts, ids, lengths, groups = np.zeros(words.height), [], [], []
        for step, word_id, user_id in zip(steps, word_ids, user_ids, strict=True):
            # Members are sorted by name in every step, so a block is one range of rows.
            inside = np.flatnonzero((user_id >= 0) & (block_of_user[user_id] == block))
            if not len(inside):
                continue
            low, high = int(inside[0]), int(inside[-1])
            usage = step.usage.filter(pl.col.member.is_between(low, high)).collect()
            member = usage["member"].to_numpy()
            ids.append(word_id[usage["word"].to_numpy()])
            lengths.append(np.bincount(member - low, minlength=high - low + 1))
            groups.append(user_id[low : high + 1])
            kept = usage["count"].to_numpy() * (user_id >= 0)[member]
            counts += np.bincount(ids[-1], kept, words.height)
        used, sizes, writers = map(np.concatenate, (ids, lengths, groups))
        pairs = count_by_group(used, sizes, words.height, writers, users.height)
        return np.array([counts, np.bincount(pairs.indices, minlength=words.height)], np.int64)

    with ThreadPoolExecutor(min(threads, MOST_BLOCKS_AT_ONCE)) as pool:
        counts, distinct = reduce(np.add, pool.map(count_block, np.unique(block_of_user)))
    return words.with_columns(count=counts, users=distinct).with_columns(
        pl.col(*FORMS) * pl.col("count") // pl.col.all_count.clip(1)
    )


def _check_text(
    tallies: list[dict[str, Any]], members: pl.DataFrame, language: str
) -> dict[str, Any]:
    """What cleaning removed, and the posts in other languages."""
    foreign = sum((Counter(tally["other_languages"]) for tally in tallies), Counter[str]())
    total = foreign.total() + int(members["posts"].sum())
    languages = listing((f"{name} {posts:,}" for name, posts in foreign.most_common()), 3)
    if 2 * foreign.total() > total:
        raise InputError(
            f"{foreign.total():,} of the {total:,} posts are not in `language: "
            f"{language}`. They seem to be in: {languages}. Set `language` to theirs, "
            "or choose the communities that write in it."
        )
    removed, size = (sum(tally[name] for tally in tallies) for name in ("removed", "size"))
    notice(
        f"Cleaning removed {removed / size:.1%} of the text, as quotations, code, links and markup."
        + f" {foreign.total():,} posts in other languages are left out: {languages}."
        * bool(foreign)
    )
    return {"text_removed": round(removed / size, 4), "posts_in_other_languages": foreign.total()}


def build_vocabulary(
    steps: list[StepTokens],
    background: Background,
    languages: pl.DataFrame,
    accounts: pl.DataFrame,
    settings: Settings,
    threads: int,
) -> Vocabulary:
    members = all_members(steps)
    min_steps, min_users = choose_filters(members, settings)
    reading = _check_text([step.tally for step in steps], members, settings.language)
    active = members.filter(pl.col.steps >= min_steps)
    if active.is_empty():
        raise InputError(
            f"No user is active in {min_steps} steps: the corpus has {len(steps)}, and the most "
            f"for any user is {members['steps'].max()!s}. Lower `filters.min_steps`, or choose a "
            "shorter `corpus.step`."
        )
    seen = _count_words(steps, active, threads)
    common = seen.filter(pl.col.users >= min_users)
    tokeniser = Tokeniser.of(settings)
    keep = tokeniser.terms(settings.filters.keep_words)
    counts_things = is_quantity(common["word"], seen) & ~common["word"].is_in(keep)
    quantities, common = common.filter(counts_things), common.filter(~counts_things)
    rates = term_rates(common, seen, background, settings.pseudo_count)
    common = common.with_columns(background=rates + mixed_in(seen, common["word"], languages))
    is_name = is_member_name(common, accounts, background, tokeniser, steps, keep)
    kept = common.filter(~is_name).sort("count", "word", descending=[True, False])
    if kept.is_empty():
        raise InputError(
            f"No word is used by {min_users} users: {active.height:,} users pass the filter, and "
            f"the most for any word is {seen['users'].max() or 0!s}. Lower `filters.min_users` or "
            "`filters.min_steps`."
        )
    rare, names = seen.filter(pl.col.users < min_users), common.filter(is_name)
    reasons = (("too_few_users", rare), ("member_name", names), ("quantity", quantities))
    left_out = pl.concat(part.select(*COUNTED, reason=pl.lit(why)) for why, part in reasons)
    summary = {
        "members": members.height,
        "users_kept": active.height,
        "words": seen.height,
        "words_kept": kept.height,
        "words_with_too_few_users": rare.height,
        "words_that_are_names": names.height,
        "words_that_are_quantities": quantities.height,
        "min_steps": min_steps,
        "min_users": min_users,
        "unlisted_rate": unlisted_rate(background, settings.pseudo_count),
    }
    notice(
        f"Kept {active.height:,} of {members.height:,} users (min_steps {min_steps}) and "
        f"{kept.height:,} of {seen.height:,} words. Left out: {rare.height:,} with under "
        f"{min_users} users, {quantities.height:,} as amounts or dates, and {names.height:,} as "
        "members' names."
    )
    used = {"min_steps": min_steps, "min_users": min_users}
    if chosen := [name for name in used if not getattr(settings.filters, name)]:
        written = " and ".join(f"`filters.{name}: {used[name]}`" for name in chosen)
        notice(f"Chosen to fit this corpus: {written}.")
    words, users = kept.select(*COUNTED, "background", *FORMS), active.drop("tokens")
    return Vocabulary(words, users, left_out.lazy(), summary | reading)
