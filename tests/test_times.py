import random
from itertools import groupby

import polars as pl
import pytest

from listn.periods import POSTS_FOR_A_STEP, POSTS_IN_A_JOB, batches_of, span, step_at
from listn.sources.times import TimeReader
from support import APRIL


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "1525131000",
            "1525131000000",
            "1525131000.0",
            " 2018-04-30 23:30 ",
            "2018-04-30T23:30:00Z",
        ),
        *("2018-04-30T21:30:00.000-02:00", "2018-05-01 05:00:00+0530", "30/04/2018 23:30"),
        *("4/30/18 11:30 PM", "30.04.2018 23:30:00", "April 30, 2018, 11:30 pm", "20180430233000"),
        "201804302330",
        *("Mon Apr 30 23:30:00 +0000 2018", "2018/04/30 23:30 UTC", "43220.979166667"),
    ],
)
def test_spellings_of_one_time(spelling):
    seconds, faults = TimeReader().read(pl.Series([spelling]))
    assert (seconds.to_list(), list(faults)) == ([1525131000], [])


@pytest.mark.parametrize(
    "spelling",
    [
        "04/05/2018",
        "1.52513E+09",
        "2018",
        "201804",
        "7",
        "21-04-13",
        "10:30",
        "soon",
        "2018-13-45",
        "2018-04-30 10:00 EST",
        "130420181230",
    ],
)
def test_an_unclear_time_is_a_fault(spelling):
    assert [row for row, _ in TimeReader().read(pl.Series(["", spelling]))[1]] == [1]


def test_one_clear_date_settles_the_order_for_the_file():
    assert TimeReader().read(pl.Series(["01/04/2018", "13/04/2018"]))[0][0] == APRIL
    assert TimeReader("mdy").read(pl.Series(["04/01/2018"]))[0][0] == APRIL


def test_years_of_two_digits_and_hours_without_separators():
    assert TimeReader("ymd").read(pl.Series(["18-04-01"]))[0][0] == APRIL
    assert TimeReader().read(pl.Series(["2018040100"]))[0][0] == APRIL
    assert (
        TimeReader().read(pl.Series(["1804010000", "1804010001"]).str.replace("18", "24"))[0][0]
        < 2e9
    )
    assert list(TimeReader().read(pl.Series(["18/04/01", "18/04/25"]))[1])


def test_steps_hold_their_times_and_abut():
    rng = random.Random(0)
    for length in ("week", "month", "quarter"):
        for second in (rng.randrange(2 * 10**9) for _ in range(200)):
            step = step_at(second, length)
            assert step.start <= second < step.end == step_at(step.end, length).start
    assert span("2018-04") == (APRIL, APRIL + 30 * 86_400)


@pytest.mark.parametrize("seed", range(5))
def test_steps_share_a_job_only_with_neighbours_and_only_when_small(seed):
    rng = random.Random(seed)
    sizes = [rng.choice([1, 300, 20_000, 400_000]) for _ in range(rng.randrange(1, 120))]
    steps = [{"name": f"{2000 + n}-01", "posts": size} for n, size in enumerate(sizes)]
    batches = batches_of(steps)
    for name, together in groupby(zip(batches, steps, strict=True), key=lambda pair: pair[0]):
        own = [step for _, step in together]
        assert name.split("_")[0] == own[0]["name"] and name.split("_")[-1] == own[-1]["name"]
        assert sum(step["posts"] == 400_000 for step in own) <= 1
    assert len({*batches}) <= 1 + (sum(sizes) + POSTS_FOR_A_STEP * len(sizes)) / POSTS_IN_A_JOB


@pytest.mark.parametrize(("steps", "jobs"), [(1, 1), (20, 1), (50, 2), (99, 2), (130, 4)])
def test_small_steps_make_one_job_or_an_even_number(steps, jobs):
    batches = batches_of([{"name": f"{2000 + n}-01", "posts": 2200} for n in range(steps)])
    assert len({*batches}) == jobs
