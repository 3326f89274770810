"""`listn review`: its guards, its files, and the work of labelling in a browser."""

import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from listn.lexicon.queue import Learner
from listn.review.ledger import Ledger
from listn.review.server import create_app
from listn.store import slots
from listn.study import Study
from listn.text.tokeniser import Tokeniser
from support import ENV, ROOT, expect


def labels_in(path):
    return dict(pl.read_csv(path, infer_schema=False).select("word", "label").drop_nulls().rows())


def held(path):
    """As a server that has just started finds it."""
    return {word: entry.label for word, entry in Ledger(path, Tokeniser()).entries().items()}


@pytest.fixture
def client(folder):
    return create_app(Study.open(folder, False), None, "secret").test_client()


def ask(client, name, headers=None, **fields):
    headers = {"X-Token": "secret"} | (headers or {})
    return client.post(f"/api/{name}", json={"annotator": "first"} | fields, headers=headers)


def test_only_the_page_with_the_token_is_answered(client, folder):
    change = {"word": "the", "label": "no"}
    for headers in (
        {"X-Token": ""},
        {"X-Token": "sécret"},
        {"Origin": "https://example.org"},
        {"Origin": "http://localhost:1"},
        {"Host": "example.org"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(client, "change", headers, **change).status_code == 403, headers
    assert client.get("/").status_code == 403
    for name in ("../first", "settled", ".first", ""):
        assert ask(client, "change", annotator=name, **change).status_code == 400
    assert not (folder / "reviews").exists()
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert ask(client, "change", tunnel, **change).status_code == 200
    assert labels_in(folder / "reviews/first.csv") == {"the": "no"}


def test_an_annotator_sees_nothing_of_a_word_before_labelling_it(client):
    before = ask(client, "queue", annotator="second").json
    word = before["next"]["word"]
    ask(client, "change", word=word, label="no", definition="a telltale")
    assert ask(client, "queue", annotator="second").json == before
    for name in ("consensus", "word"):
        assert "telltale" not in ask(client, name, annotator="second", word=word).text
    assert "telltale" not in client.get("/?token=secret").text
    ask(client, "change", annotator="second", word=word, label="in-group")
    assert "telltale" in ask(client, "consensus", annotator="second").text


def test_a_concordance_holds_the_posts_that_use_the_word(client, folder):
    word = ask(client, "queue").json["next"]["word"]
    own_words = pl.col.body.str.replace("&gt;.*", "")
    using = pl.read_csv(folder / "posts.csv").filter(own_words.str.contains(rf"(?i)\b{word}\b"))
    community, posts = using["subreddit"].value_counts(sort=True).row(0)
    found = ask(client, "uses", word=word, community=community, count="200").json
    assert found["total"] == posts == len(found["lines"]) < using.height
    assert all(word in line["parts"][1].lower() for line in found["lines"])


def test_a_spreadsheet_that_saves_an_old_copy_loses_no_label(tmp_path):
    path = tmp_path / "first.csv"
    ledger = Ledger(path, Tokeniser())
    ledger.change("raku", label="in-group", definition="=1+1")
    opened = path.read_text()
    assert ",'=1+1," in opened
    ledger.change("true", label="no")
    path.write_text(opened.replace("in-group", "No").replace(",", ";") + "grog;yes;;;;\n")
    assert held(path) == {"raku": "no", "true": "no", "grog": "in-group"}
    ledger.change("slip", label="no")
    assert labels_in(path) == {"raku": "no", "true": "no", "grog": "in-group", "slip": "no"}
    assert ledger.entries()["raku"].definition == "=1+1"


def test_two_servers_on_one_review_lose_no_label(tmp_path):
    def label(start):
        ledger = Ledger(tmp_path / "first.csv", Tokeniser())
        for number in range(15):
            ledger.change(f"{start}{number}", label="no")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(label, "ab"))
    assert len(labels_in(tmp_path / "first.csv")) == 30


@pytest.mark.parametrize("seed", range(3))
def test_undo_goes_back_through_every_state_across_restarts(tmp_path, seed):
    rng, path, states = random.Random(seed), tmp_path / "first.csv", [{}]
    for _ in range(30):
        ledger = Ledger(path, Tokeniser())
        if rng.random() < 0.4:
            ledger.undo()
            states = states[:-1] or [{}]
        else:
            word, label = (
                rng.choice(["raku", "420", "🏺", "pit fired"]),
                rng.choice(["no", "in-group"]),
            )
            ledger.change(word, label=label)
            states += [states[-1] | {word: label}] * (states[-1].get(word) != label)
        assert held(path) == states[-1]


def test_the_queue_learns_and_no_score_has_seen_its_own_label(saved_study):
    signals = Study.open(saved_study, False).get(slots.SIGNALS)
    score = signals["score"].to_numpy()
    learner, rows = Learner(signals, score), np.argsort(-score)[:60]
    assert learner.log_odds(rows[:0], np.zeros(0)) == pytest.approx(score)
    none, every = (expit(learner.log_odds(rows, np.full(60, said))).sum() for said in (0, 1))
    assert none < expit(score).sum() < every
    accepted = np.arange(60) % 2 == 0
    before = learner.held_out_log_odds(rows, accepted)
    after = learner.held_out_log_odds(rows, accepted ^ (np.arange(60) == 7))
    assert after[rows[7]] == before[rows[7]] and (after != before).mean() > 0.8


@pytest.fixture
def serve(folder):
    started = []

    def start(*options):
        command = [sys.executable, "-m", "listn.cli", "review", "-d", folder, *options]
        env = ENV | {"PYTHONPATH": str(ROOT / "src")}
        started.append(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True))
        return started[-1], re.search(r"http://127\.0\.0\.1\S+", started[-1].stdout.readline())[0]

    yield start
    for server in started:
        server.kill()
        server.communicate()


def press(page, key, labelled):
    """Returns the word that was being asked about."""
    word = page.inner_text("#asked")
    page.keyboard.press(key)
    expect(page.locator("#progress")).to_contain_text(f"{labelled} labelled")
    return word


def test_labelling_undo_reload_and_a_killed_server(open_page, serve, folder):
    server, address = serve("--annotator", "first")
    page, review = open_page(address), folder / "reviews/first.csv"
    assert "hateful" in page.inner_text("#view") and not page.locator(".use").count()
    page.click("#accept")
    expect(page.locator(".use mark").first).to_contain_text(page.inner_text("#asked"))
    page.keyboard.press("d")
    page.keyboard.type("a <b>yes</b>\n")
    one, two = press(page, "y", 1), press(page, "n", 2)
    assert (
        labels_in(review) == {one: "in-group", two: "no"} and "a <b>yes</b>" in review.read_text()
    )
    page.reload()
    press(page, "u", 1)
    assert page.inner_text("#asked") == two and labels_in(review) == {one: "in-group"}
    page.keyboard.press("s")
    expect(page.locator("#asked")).not_to_have_text(two)
    page.keyboard.press("u")
    expect(page.locator("#asked")).to_have_text(two)
    assert labels_in(review) == {one: "in-group"}
    page.get_by_text("All its evidence").click()
    press(page, "e", 2)

    server.kill()
    server.wait()
    unsaved = press(page, "y", 2)
    expect(page.locator("#fault")).to_be_visible()
    page = open_page(serve("--annotator", "First")[1])
    page.click("#accept")
    assert press(page, "n", 3) == unsaved
    assert labels_in(review) == {one: "in-group", two: "cultural export", unsaved: "no"}


def test_two_annotators_agree_and_settle(open_page, serve, folder):
    address, words = serve()[1], {}
    for name, keys, order in (("first", "yynn", ""), ("second", "", "others")):
        page = open_page(f"{address}#queue={order}")
        page.click("#accept")
        page.fill("#annotator", name)
        page.keyboard.press("Enter")
        words |= {press(page, key, n + 1): key for n, key in enumerate(keys)}
    disputed = list(words)[1]
    for number in range(4):
        word = page.inner_text("#asked")
        press(page, "n" if word == disputed else words[word], number + 1)
    page.get_by_role("link", name="Agreement", exact=True).click()
    # They agree on 3 of 4, and would on half by chance.
    expect(page.locator("#view")).to_contain_text(re.compile(r"first and second\s*4\s*0\.50"))
    expect(page.locator("#disputes tbody tr")).to_have_count(1)
    page.locator("#disputes").get_by_role("button", name="In-group").click()
    expect(page.locator("#disputes")).to_contain_text("settled")
    page.get_by_role("link", name="Glossary").click()
    expect(page.locator("#glossary tbody tr")).to_have_count(2)
    assert labels_in(folder / "reviews/settled.csv") == {disputed: "in-group"}
