"""The simulated community's posts, with its lexicon, categories and planted truth."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from listn.periods import span
from listn.setting_types import Simulation
from listn.simulation.world import GROUPS, World, build_world

FIRST_YEAR, FIRST_MONTH = 2018, 4
BATCH_POSTS = 100_000
POSTS_PER_THREAD = 12
MEAN_POST_LENGTH = 37
# Shares of all tokens. Terms reach theirs only in the most fluent members' posts.
SHARES = {
    "term": 0.05,
    "topic": 0.04,
    "typo": 0.006,
    "net_slang": 0.005,
    "pet_word": 0.01,
    "name": 0.008,
}
COPY_PASTE_SHARE, BOT_SHARE = 0.01, 0.01
KNOWN_SHARE = 0.25


def _draw(rng: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    drawn = np.repeat(np.arange(len(weights)), rng.multinomial(count, weights / weights.sum()))
    return rng.permutation(drawn)


def _zipf(size: int) -> np.ndarray:
    return 1 / (np.arange(size) + 10)


def _tokens(
    world: World, month: int, user: np.ndarray, forum: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A word for each token, given its writer and forum."""
    ids = _draw(rng, world.ordinary_rates, len(user))
    kinds = np.searchsorted(np.cumsum(list(SHARES.values())), rng.random(len(user)))
    at = {kind: np.flatnonzero(kinds == number) for number, kind in enumerate(SHARES)}
    for kind in ("typo", "net_slang", "name"):
        choices = world.kinds[kind]
        ids[at[kind]] = choices[_draw(rng, _zipf(len(choices)), len(at[kind]))]
    topic = _draw(rng, _zipf(world.topics.shape[1]), len(at["topic"]))
    ids[at["topic"]] = world.topics[forum[at["topic"]], topic]

    speaks = at["term"][rng.random(len(at["term"])) < world.fluency[user[at["term"]]]]
    for group in range(GROUPS):
        own = speaks[world.user_groups[user[speaks]] == group]
        reach = np.select([world.speakers(month) == group, world.term_groups < 0], [1, 0.3], 0.02)
        weights = world.term_rates * world.term_courses[:, month] * reach
        # A term is a noun: it often follows the language's commonest word, and has its own company.
        before, after = (own[rng.random(len(own)) < 0.4] for _ in range(2))
        ids[np.maximum(before - 1, 0)] = 0
        ids[np.minimum(after + 1, len(ids) - 1)] = rng.choice(world.contexts[group], len(after))
        ids[own] = world.kinds["term"][_draw(rng, weights, len(own))]

    # Each of the most active members has a pet word, which others now and then echo.
    pets = world.kinds["pet_word"]
    rank = np.argsort(np.argsort(-world.activity))[user[at["pet_word"]]]
    owned = rank < len(pets)
    ids[at["pet_word"][owned]] = pets[rank[owned]]
    echoes = at["pet_word"][~owned & (rng.random(len(rank)) < 0.25)]
    ids[echoes] = rng.choice(pets, len(echoes))
    return ids


def _join(words: pl.Series, ids: np.ndarray, lengths: np.ndarray) -> pl.Series:
    starts = pl.Series(np.concatenate([[0], np.cumsum(lengths)])).to_arrow()
    lists = pa.LargeListArray.from_arrays(starts, words.gather(ids).to_arrow())
    return pl.Series(lists).list.join(" ")


def _stock_texts(world: World, kind: str, seed: int) -> pl.Series:
    """Texts that are posted word for word, each with a few invented words of its own."""
    rng = np.random.default_rng([seed, len(kind)])
    texts = []
    for own in np.array_split(world.kinds[kind], max(len(world.kinds[kind]) // 6, 1)):
        ids = rng.permutation(np.concatenate([own, _draw(rng, world.ordinary_rates, 25)]))
        texts.append(" ".join(world.words[word] for word in ids))
    return pl.Series(texts)


def _batch(
    world: World, words: pl.Series, month: int, first: int, size: int, seed: int
) -> pl.DataFrame:
    rng = np.random.default_rng([seed, month, first])
    present = (world.tenure[:, 0] <= month) & (month <= world.tenure[:, 1])
    mood = np.random.default_rng([seed, month]).lognormal(0, 0.7, len(present))
    user = _draw(rng, world.activity * mood * present + 1e-12, size)
    group = world.user_groups[user]
    thresholds = world.forum_shares(month).cumsum(axis=1)[group, :-1]
    forum = (rng.random((size, 1)) > thresholds).sum(axis=1)
    # Members of one group tend to meet in the same threads.
    circle = np.where(rng.random(size) < 0.6, group, rng.integers(0, GROUPS, size))
    threads = max(size // (POSTS_PER_THREAD * GROUPS * len(world.forums)), 1)
    thread = (rng.random(size) ** 2 * threads).astype(int) * GROUPS + circle
    lengths = np.ceil(rng.lognormal(np.log(MEAN_POST_LENGTH) - 0.5, 1, size)).astype(int)
    ids = _tokens(world, month, np.repeat(user, lengths), np.repeat(forum, lengths), rng)
    year, months = divmod(FIRST_YEAR * 12 + FIRST_MONTH - 1 + month, 12)

    def stock(kind: str) -> pl.Series:
        texts = _stock_texts(world, kind, seed)
        return texts.gather(rng.integers(0, len(texts), size))

    luck, member = pl.col.luck, pl.format("member{}", "user")
    return pl.DataFrame(
        {
            "number": first + np.arange(size),
            "user": user,
            "created_utc": np.sort(rng.integers(*span(f"{year}-{months + 1}"), size)),
            "subreddit": pl.Series(world.forums).gather(forum),
            "thread": thread,
            "own": _join(words, ids, lengths),
            "pasted": stock("copy_paste"),
            "automatic": stock("bot"),
            "luck": rng.random(size),
        }
    ).select(
        id=pl.format("p{}", "number"),
        author=pl.when(luck < BOT_SHARE).then(pl.lit("digest_keeper")).otherwise(member),
        created_utc="created_utc",
        subreddit="subreddit",
        thread=pl.format("t{}-{}", pl.lit(first), "thread"),
        body=pl.when(luck < BOT_SHARE)
        .then(pl.col.automatic + "\n\n*I am a bot.*")
        .when(luck < BOT_SHARE + COPY_PASTE_SHARE)
        .then("pasted")
        .when(luck > 0.97)
        .then("&gt; " + pl.col.own.shift(1, fill_value="") + "\n\n" + pl.col.own)
        .when(luck > 0.94)
        .then(pl.col.own + pl.format(" https://example.org/p/{}", "number"))
        .otherwise(pl.col.own + "."),
    )


@dataclass(frozen=True)
class Community:
    # Drawn as they are read, so they can be read once.
    posts: Iterator[pl.DataFrame]
    # A word list of some of the planted terms.
    known: str
    categories: pl.DataFrame
    # word, kind
    truth: pl.DataFrame


def simulate(settings: Simulation, language: str) -> Community:
    months, seed = settings.months, settings.seed
    world = build_world(settings.users, months, language, seed)
    words = pl.Series(world.words)
    ends = np.linspace(0, settings.posts, months + 1).astype(int).tolist()
    posts = (
        _batch(world, words, month, first, min(BATCH_POSTS, ends[month + 1] - first), seed)
        for month in range(months)
        for first in range(ends[month], ends[month + 1], BATCH_POSTS)
    )
    planted = words.gather(world.kinds["term"])
    known = planted.head(int(len(planted) * KNOWN_SHARE))
    names = [forum.rstrip("0123456789") for forum in world.forums]
    kinds = (
        pl.DataFrame({"word": words.gather(ids).str.to_lowercase(), "kind": k})
        for k, ids in world.kinds.items()
    )
    return Community(
        posts,
        "# Simulated known terms\n" + "\n".join(known) + "\n",
        pl.DataFrame({"community": world.forums, "category": names}),
        pl.concat(kinds),
    )
