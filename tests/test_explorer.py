"""The shareable explorer in a browser, checked against lexicon.csv and the raw counts."""

import random
import re

import polars as pl
import pytest

from listn.explorer.data import page_data
from listn.explorer.page import render
from listn.explorer.terms import TermDescriber
from listn.store import slots
from listn.study import Study
from support import APRIL, TINY, chatter, data_in, expect, merged, prose, study_of

SHOWN = 400


def write_page(study, path):
    explored = study.explored(study.get(slots.LEXICON))
    data = page_data(explored, TermDescriber(explored, SHOWN, 5), study.settings.shareable())
    path.write_text(render(data | {"glossary": []}))
    return path


@pytest.fixture(scope="module")
def report(saved_study, tmp_path_factory):
    return write_page(Study.open(saved_study, False), tmp_path_factory.mktemp("page") / "r.html")


@pytest.fixture(scope="module")
def lexicon(saved_study):
    return pl.read_csv(saved_study / "results/lexicon.csv")


def exported(page):
    with page.expect_download() as export:
        page.click("#export")
    return pl.read_csv(export.value.path(), infer_schema_length=None)


def listed(page):
    return page.locator("#terms tbody td:first-child").all_inner_texts()


def test_every_filter_gives_the_rows_of_the_csv(open_page, report, lexicon, saved_study):
    study, best = Study.open(saved_study, False), lexicon.head(SHOWN)
    course = {name: pl.col.course == name for name in ("rising", "peaked", "fading")}
    wanted = {
        "kind": {kind: pl.col.kind == kind for kind in best["kind"].unique()},
        "change": course | {"new": pl.col.origin == "new"},
        "subgroup": {str(n): pl.col.subgroup == n for n in best["subgroup"].drop_nulls().unique()},
        "status": {"standard": pl.col.standard, "nonstandard": ~pl.col.standard},
        "step": {},
    }
    words = study.get(slots.VOCABULARY).words["word"]
    for step, stream in list(study.each_step(slots.STREAM).items())[::5]:
        wanted["step"][step] = pl.col.word.is_in(words.gather(stream.words).unique().implode())
    page = open_page(f"{report.as_uri()}#view=terms")
    for name, choices in wanted.items():
        assert any(0 < best.filter(test).height < SHOWN for test in choices.values()), name
        for value, test in choices.items():
            page.select_option(f"#by-{name}", value)
            rows = best.filter(test)["word"].to_list()
            assert listed(page) == rows[:100] and f"Export {len(rows)}" in page.inner_text(
                "#export"
            )
        assert exported(page)["word"].to_list() == rows
        page.select_option(f"#by-{name}", "")
    columns = ("word", "rank", "count", "users", "kind", "head", "peak_step", "course")
    assert exported(page).select(columns).equals(best.select(columns))


def test_the_address_holds_the_state(open_page, report, lexicon):
    page = open_page(f"{report.as_uri()}#view=terms")
    everything = listed(page)
    page.select_option("#by-kind", "name")
    page.click("#sort-count")
    names = lexicon.head(SHOWN).filter(kind="name").sort(-pl.col("count"), "rank")["word"].to_list()
    page.locator("#terms a").first.click()
    expect(page.locator("#detail h3")).to_be_focused()
    expect(page.locator("#detail h3")).to_be_in_viewport()

    for same in (page, open_page(page.url)):
        same.goto("about:blank")
        same.go_back()
        assert listed(same) == names == exported(same)["word"].to_list()
        assert same.input_value("#by-kind") == "name" and same.inner_text("#detail h3") == names[0]
    for _ in range(3):
        page.go_back()
    expect(page.locator("#by-kind")).to_have_value("")
    assert listed(page) == everything and page.is_hidden("#detail")


def test_a_search_finds_the_term_or_gives_the_true_reason(open_page, report, lexicon):
    page, best, later = open_page(report.as_uri()), lexicon["word"][0], lexicon["word"][SHOWN + 1]
    for typed, advice in {
        later: f"ranks {SHOWN + 2}, beyond the best",
        "zzzqq": "is not in the lexicon",
        f"{best}-1559": f"Its part {best} ranks 1",
    }.items():
        page.fill("#search", typed)
        assert advice in page.inner_text("#advice")
    page.fill("#search", best[:-1])
    page.press("#search", "Enter")
    assert page.is_hidden("#detail")
    page.select_option("#by-kind", "debris")
    page.fill("#search", f"${best.upper()}")
    assert "your filters hide it" in page.inner_text("#advice")
    page.press("#search", "Enter")
    assert page.inner_text("#detail h3") == best


def test_no_chart_contradicts_its_text(report):
    data, terms = data_in(report)
    named = [term for term in terms if term["subgroup"]]
    assert named and all(term["subgroups"][term["subgroup"] - 1] not in (0, -1) for term in named)
    steps = data["parts"]["steps"]
    for term in terms:
        assert max(term["steps"]) > 0 or -2 in term["steps"] or "2018" not in term["story"]
        assert term["origin"] != "from the start" or term["steps"][0] != 0
        assert "no sure change" not in term["story"] or term["trend_low"] * term["trend_high"] <= 0
    for term in (term for term in terms if min(term["steps"]) >= 0):
        rates = [count / size for count, size in zip(term["steps"], steps["tokens"], strict=True)]
        assert sum(term["steps"]) == term["count"]
        assert rates[steps["names"].index(term["peak_step"])] == pytest.approx(max(rates), rel=0.01)


def test_a_chart_is_saved_with_its_title_and_legend_and_marks_what_is_hidden(open_page, report):
    term = next(one for one in data_in(report)[1] if min(one["steps"]) < 0 < max(one["steps"]))
    page = open_page(f"{report.as_uri()}#term={term['word']}")
    chart = page.locator("#detail figure").first
    expect(chart.locator(".hidden-point")).to_have_count(sum(n < 0 for n in term["steps"]))
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            chart.get_by_text(f"Save {kind}").click()
        saved[kind] = download.value.path().read_bytes()
    for text in (f"“{term['word']}” over time", "Uses per million words, by month", "Hidden"):
        assert text in saved["SVG"].decode()
    assert saved["PNG"].startswith(b"\x89PNG")
    chart.get_by_text("Table").click()
    cells = chart.locator("td:last-child").all_inner_texts()
    assert [cell == "hidden" for cell in cells] == [count < 0 for count in term["steps"]]


@pytest.mark.parametrize("width", [1024, 1366, 1400, 1920])
def test_no_card_cuts_off_its_figures(open_page, report, width):
    page = open_page(f"{report.as_uri()}#view=change")
    page.set_viewport_size({"width": width, "height": 800})
    beyond = "tables => tables.map((one) => one.scrollWidth - one.clientWidth)"
    assert set(page.locator(".card .scroll").evaluate_all(beyond)) == {0}


HOSTILE = "</script><img src=x onerror=throw(1)>{{script}}"


@pytest.mark.parametrize(
    ("settings", "days", "term", "summary"),
    [
        ({"phrases": True}, 20, "glorb snazz", "over 1 month"),
        ({"corpus": {"step": "week"}}, 20, "🏺", "over 4 weeks"),
        ({"corpus": {"step": "quarter"}, "language": "ru"}, 170, "жмырк", "over 2 quarters"),
    ],
)
def test_every_view_of_other_kinds_of_study(open_page, tmp_path, settings, days, term, summary):
    rng, posts = random.Random(0), chatter([f"crowd{n}" for n in range(30)], 20)
    for number, post in enumerate(posts):
        post["body"] = prose(rng, settings.get("language", "en")) + f" {term}" * (number % 7 < 2)
        post["created_utc"] = APRIL + rng.randrange(days * 86_400)
        post["subreddit"] = rng.choice((HOSTILE, "pottery"))
    study = study_of(posts, **merged(TINY, settings))
    page = open_page(write_page(study, tmp_path / "r.html").as_uri())
    page.set_viewport_size({"width": 380, "height": 700})
    assert summary in page.inner_text("#summary") and HOSTILE in page.inner_text("#title")
    for tab in page.locator("#views a").all():
        tab.click()
        text = page.inner_text("#view")
        assert len(text) > 60 and not re.search("undefined|NaN|null", text)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.fill("#search", term.upper())
    page.press("#search", "Enter")
    assert page.inner_text("#detail h3") == term and "by 30 members" in page.inner_text("#detail")
