"""Who uses a term and when: against hand-worked cases, what was planted, and pure noise."""

import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import listn
from listn.model.drift import drift, shuffled_content, standardised
from listn.model.fit import fit_model
from listn.periods import span
from listn.simulation.world import build_world
from listn.store import slots
from listn.usage.compare import Sides
from listn.usage.contrast import contrast, discoveries
from listn.usage.distinctive import _by_people
from listn.usage.moments import moments
from listn.usage.subgroups import variance_explained
from listn.usage.trends import find_trends
from listn.values import Stream
from support import APRIL, TINY, comment, merged, ndjson, prose, read_corpus

SIZE = {"posts": 27_000, "users": 500, "months": 9}
MONTH = 31 * 86_400


def stream_of(posts):
    """From each post's user, thread and words."""
    table = pl.DataFrame(
        [(u, t, len(w), len(w)) for u, t, w in posts],
        ["user", "thread", "entries", "tokens"],
        orient="row",
    )
    return Stream(np.array([word for *_, words in posts for word in words], np.uint16), table)


@pytest.mark.parametrize("seed", range(3))
def test_moments_agree_with_a_plain_loop(seed):
    rng = random.Random(seed)
    posts = [
        (rng.randrange(5), rng.randrange(7), rng.choices(range(4), k=rng.randrange(6)))
        for _ in range(60)
    ]
    sides, rate = np.array([rng.randrange(-1, 2) for _ in posts]), np.array([0.1, 0.2, 0.3, 0.4])
    for side, found in enumerate(moments(stream_of(posts), sides, 2, 4)):
        own = [post for post, one in zip(posts, sides, strict=True) if one == side]
        for kind in (0, 1):
            counts = np.zeros((7, 4))
            for post in own:
                counts[post[kind]] += np.bincount(post[2], minlength=4)
            expected = ((counts - rate * counts.sum(axis=1, keepdims=True)) ** 2).sum(axis=0)
            np.testing.assert_allclose(found.scatter(rate, 1)[kind], expected)
            assert kind or found.users.tolist() == (counts > 0).sum(axis=0).tolist()


def test_a_contrast_worked_by_hand():
    # Four people say word 0 in 3 of 4 tokens, and four in 1 of 4. Around the rate 1/2 each is off
    # by one, so V = 2 x (1/2)² x 4, under the floor of 16 uses x 1/4. U = (12 - 4) / 2.
    posts = [(n, n, [0, 0, 0, 1] if n < 4 else [0, 1, 1, 1]) for n in range(8)]
    found = contrast([moments(stream_of(posts), np.arange(8) // 4, 2, 2)], 2)
    assert found.z.tolist() == [2, -2] and found.log_ratio[0] == pytest.approx(np.log2(6.25 / 2.25))
    assert found.low[0] == pytest.approx(found.log_ratio[0] * (1 - 1.96 / 2))


def test_discoveries_agree_with_scipy():
    z = np.random.default_rng(0).normal(size=500) + np.arange(500) // 450 * 3
    expected = stats.false_discovery_control(2 * stats.norm.sf(abs(z))) <= 0.05
    assert expected.any() and discoveries(z).tolist() == expected.tolist()


@pytest.fixture(scope="module")
def simulated():
    world = build_world(SIZE["users"], SIZE["months"], "en", 0)
    run = listn.fit(
        listn.simulated_posts(**SIZE), filters={"min_users": 10}, model={"dimensions": 20}
    )
    return world, run, np.array(world.words)[world.kinds["term"]]


def test_planted_subgroups_are_found_named_and_no_tiers_of_activity(simulated):
    world, run, terms = simulated
    found = run.subgroups()
    planted = world.user_groups[found["author"].str.removeprefix("member").astype(int)]
    assert adjusted_rand_score(planted, found["subgroup"]) >= 0.8
    assert variance_explained(np.log(found["posts"].to_numpy()), found["subgroup"].to_numpy()) < 0.1
    for number, name in run._study.get(slots.SUBGROUP_TABLE).select("subgroup", "name").rows():
        own = terms[world.term_groups == stats.mode(planted[found["subgroup"] == number]).mode]
        for word in name.split(", "):
            assert word in own and run.lexicon().loc[word, "subgroup"] == number
            assert run.compare(f"subgroup:{number}").loc[word, "log_ratio_low"] > 0


def test_planted_rises_and_peaks_are_found(simulated):
    world, run, terms = simulated
    lexicon, courses = run.lexicon().reindex(terms), world.term_courses
    common = (lexicon["users"] >= 30).to_numpy()
    late = courses[:, 6:].mean(axis=1) > 4 * courses[:, :6].mean(axis=1)
    middle = courses[:, 3:6].max(axis=1) > 4 * courses[:, [0, 8]].max(axis=1)
    for planted, course in (
        (late, "rising"),
        (middle, "peaked"),
        (courses.min(axis=1) == 1, "steady"),
    ):
        assert (lexicon["course"][planted & common] == course).mean() >= 0.5, course
    assert (run.lexicon().query("course == 'rising'")["trend_low"] > 0).all()
    assert (lexicon["origin"][late & common] == "new").mean() >= 0.7


def test_with_the_times_shuffled_nothing_changes(simulated):
    study = simulated[1]._study
    stream, words = study.stream(), study.get(slots.VOCABULARY).words.height
    shuffled = find_trends(
        Stream(stream.words, stream.posts.with_columns(pl.col.step.shuffle(0))), words, 5
    ).table
    assert (shuffled["course"] != "steady").mean() < 0.001 > (shuffled["origin"] == "new").mean()


def test_terms_whose_users_shift_move_more_than_with_the_times_shuffled(simulated):
    world, run, terms = simulated
    vocabulary = run._study.get(slots.VOCABULARY)
    control = fit_model(
        shuffled_content(run._study.stream(), vocabulary),
        {},
        vocabulary,
        run._study.settings.model,
        2,
    )
    excess, words = drift(run.embeddings()) - drift(control), vocabulary.words["word"]
    shifted = words.is_in(terms[world.term_shifts].tolist()).to_numpy()
    assert (
        shifted.sum() > 3 and roc_auc_score(shifted, standardised(excess["shift"].to_numpy())) > 0.8
    )


@pytest.fixture(scope="module")
def noise():
    """Everyone talks alike, but for one person, one thread, and the words of a forum that grows."""
    rng, posts = random.Random(0), []
    for month in range(6):
        for _ in range(900):
            author, is_growing = int(200 * rng.random() ** 2), rng.random() < 0.08 * 1.5**month
            body = prose(rng, "en") + " kilnword" * (is_growing and rng.random() < 0.5)
            body += " petword" * 5 * (author == 0) + " newword" * (month > 3 and rng.random() < 0.2)
            forum = "growing" if is_growing else ("evens", "odds")[author % 2]
            changes = {
                "author": f"p{author}",
                "subreddit": forum,
                "link_id": f"t{month}-{rng.randrange(90)}",
            }
            posts.append(
                comment(len(posts), **changes, body=body, created_utc=APRIL + month * MONTH)
            )
    posts += [
        comment(9000 + n, author=f"p{2 * n}", subreddit="evens", body="threadword")
        for n in range(60)
    ]
    posts.append(comment(9999, author="p1", subreddit="odds", body="petword", created_utc=APRIL))
    return listn.fit(pl.DataFrame(posts), **merged(TINY, {"filters": {"min_users": 2}}))


def test_where_there_are_no_subgroups_none_is_shown(noise):
    assert set(noise.subgroups()["subgroup"]) == {1} and noise.lexicon()["subgroup"].isna().all()
    assert noise._study.get(
        slots.SUBGROUP_TABLE
    ).is_empty() and "Most used in" not in noise.explain("the")


def test_a_growing_forum_is_no_trend(noise):
    lexicon, course = noise.lexicon(), noise.course("kilnword", by="community")
    assert set(course["community"][course["count"] > 0]) == {"growing"}
    assert course["count"].sum() == lexicon.loc["kilnword", "count"]
    by_step = course.groupby("step")["count"].sum()
    assert by_step.iloc[-1] > 4 * by_step.iloc[0]
    assert lexicon.loc["kilnword", "trend_low"] < 0 < lexicon.loc["kilnword", "trend_high"]
    assert lexicon.index[lexicon["course"] != "steady"].to_list() == ["newword"]
    assert lexicon.loc["newword", ["arrival", "origin"]].to_list() == ["2018-08", "new"]
    assert lexicon.loc["kilnword", "origin"] == "from the start"


def test_neither_chance_nor_one_person_nor_one_thread_makes_a_difference(noise):
    table = noise.compare("Evens", "r/odds")
    assert not table["significant"].any() and (table["z"].abs() > 1.96).mean() < 0.05
    assert table.loc["threadword", ["count_a", "users_a", "count_b"]].to_list() == [60, 60, 0]
    assert table.loc[["petword", "threadword"], "z"].max() < 1.5
    assert table.loc["petword", "count_a"] > 500 and table.loc["petword", "log_ratio_low"] < 0


def test_every_kind_of_side(noise):
    assert noise.compare("growing").index[0] == "kilnword"
    late = noise.compare("2018-08..2018-09")
    assert late.index[0] == "newword" and late.equals(noise.compare("2018-08..2019", 2018))
    assert late.loc["the", ["count_a", "count_b"]].sum() == noise.lexicon().loc["the", "count"]
    for sides, cause in ((["2030"], "matches no post"), (["odds", "ODDS"], "the same posts")):
        with pytest.raises(listn.InputError, match=cause):
            noise.compare(*sides)


def test_empty_and_thin_steps_are_named(tmp_path):
    sizes = {0: 20, 2: 20, 3: 2, 4: 20}
    times = [APRIL + month * MONTH for month, size in sizes.items() for _ in range(size)]
    posts = [comment(n, created_utc=time) for n, time in enumerate(times)]
    account, _ = read_corpus(ndjson(tmp_path / "posts.ndjson", posts))
    assert (account["empty_steps"], account["thin_steps"]) == (["2018-05"], ["2018-07"])


def test_dates_that_cut_a_step_are_refused(noise):
    study = noise._study
    quarter = {"name": "2018-Q3", "start": span("2018-07")[0], "end": span("2018-09")[1]}
    census = replace(study.get(slots.CENSUS), steps=[quarter])
    sides = Sides(study.stream(), census, None, None)
    assert sides._steps("2018") == ["2018-Q3"]
    for month in ("2018-07", "2018-08", "2018-09"):
        with pytest.raises(listn.InputError, match="only part of the step 2018-Q3"):
            sides._steps(month)


def test_a_break_in_one_community_is_named_and_a_new_forums_word_has_no_trend(capsys):
    rng = random.Random(0)
    sizes = {"steady": [60] * 5, "broken": [60, 60, 3, 60, 60], "late": [0, 0, 0, 0, 30]}
    posts = [
        comment(
            n,
            author=f"p{n}",
            subreddit=forum,
            created_utc=APRIL + month * MONTH,
            body=prose(rng, "en") + " lateword" * (forum == "late"),
        )
        for forum, by_month in sizes.items()
        for month, size in enumerate(by_month)
        for n in range(size)
    ]
    word = listn.fit(pl.DataFrame(posts), **TINY).lexicon().loc["lateword"]
    assert "broken has far less text in 2018-06" in capsys.readouterr().err
    assert np.isnan(word["trend"]) and word["course"] == "steady"


def test_people_count_once_and_against_those_who_write_as_much():
    # Word 0: five of side 0's light writers and one of side 1's. Word 1: the four heavy writers.
    user = np.arange(24)
    is_heavy, sides = user >= 20, ((user >= 5) & (user < 20)).astype(int)
    words = np.select([user < 6, is_heavy], [0, 1], 2).astype(np.uint16)
    posts = pl.DataFrame(
        {"user": user, "thread": user, "entries": 1, "tokens": np.where(is_heavy, 9000, 10)}
    )
    stream = Stream(words, posts)
    z, _ = _by_people(stream, sides, moments(stream, sides, 2, 3))
    assert z[:2] == pytest.approx([np.sqrt(2 * (5 * np.log(5 / 1.5) + np.log(1 / 4.5))), 0])
