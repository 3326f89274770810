"""No shareable file names a member, or gives a figure for a few people."""

import json
import random
import re

import openpyxl
import pytest

from support import APRIL, TINY, Project, chatter, comment, data_in, merged, ndjson

# What an account is called, and what others type.
NAMES = {
    "Orvandel [MOD]": "orvandel",
    "Pellquin (she/her)": "pellquin",
    "Dravoth | Team": "dravoth",
    "Brannoc.Tesselith": "brannoc",
    "Ulmreth-Kovash": "kovash",
    "𝓩𝓮𝓹𝓱𝓻𝓪𝓭": "zephrad",
    "Ｍｏｒｖａｌｅｔｈ": "morvaleth",
    "ᴛᴀʀɴᴠɪᴄᴋ": "tarnvick",
    "Großwendt": "großwendt",
    "ΘΡΑΣΚΟΣ": "θρασκος",
    "İlvarun": "ilvarun",
    "زرقوليش_77": "زرقوليش",
    "Removed.Yssolde": "Yssolde",
    "Halbrecq": "halbrecq",
    "Outsidra": "outsidra",
    "Earlybrand": "earlybrand",
    "vornak_quillet": "vornak_quillet",
    "Quenmar the Great": "quenmar",
    "Dr. O'Drennick": "drennick",
    "Sorvald/Team": "sorvald",
    "Ulric (Venthra)": "venthra",
    "QZV Fan": "QZV",
    "Tavrin_Moske": "tavrin moske",
    "Ilbren.Ossary": "ilbren.ossary",
    "jessamy_77": "jessamy",
}
SLANG = {"Glorbit_King": "glorbit", "snazzle42": "snazzle", "FrumbleLord": "frumble"}
# Only how these are written shows that they are words. The second of each is typed too.
SLANG |= {"Wibbor Fan": "wibbor wibboring", "Skrop Lady": "skrop skropping", "Tvq Guy": "TVQ"}
SLANG |= {"Zorpl Master": "`zorpl`", "Yelbix_Wibbor": "yelbix"}
CROWD = [f"crowd{n}" for n in range(40)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    rng, posts = random.Random(0), chatter([*CROWD, *NAMES, *SLANG], 30)
    changes = {
        "Halbrecq": {"body": "[removed]"},
        "Outsidra": {"subreddit": "elsewhere"},
        "Earlybrand": {"created_utc": APRIL - 1000},
        "vornak_quillet": {"created_utc": APRIL},
    }
    posts = [post | changes.get(post["author"], {}) for post in posts]
    by_crowd = [post for post in posts if post["author"] in CROWD]
    for word in (*list(NAMES.values())[:-1], *SLANG.values()):
        for post in rng.sample(by_crowd, 25):
            post["body"] += f" {word}"
    for post in by_crowd:  # two dialects, for the explorer to show
        dialect = CROWD.index(post["author"]) % 2
        post["body"] += "".join(f" dial{dialect}{rng.choice('abcdefgh')}" for _ in range(3))
    for post in by_crowd[::3]:
        post["subreddit"] = ("Glazes", "Kilns", "Kilns")[rng.randrange(3)]
    # A name that is written like slang shows only by when it is said.
    replies = [post for post in posts if post["author"] == "jessamy_77"]
    posts += [
        post | {"id": f"r{n}", "author": CROWD[n], "body": "jessamy is right"}
        for n, post in enumerate(replies)
    ]
    posts += [
        comment(9000 + n, author="crowd0", subreddit="ticket-loner", body=f"glorbit snazzle {n}")
        for n in range(200)
    ]
    posts += [
        comment(8000 + n, author=author, subreddit="help-orvandel")
        for n, author in enumerate(["Orvandel [MOD]", *CROWD[:5]])
    ]
    folder = tmp_path_factory.mktemp("leaks")
    ndjson(folder / "posts.ndjson", posts)
    (folder / "known.txt").write_text("frumble\n")
    (folder / "categories.csv").write_text(
        "community,category\npottery,clay\nglazes,colour\nkilns,colour\nticket-loner,lonely\n"
    )
    corpus = {
        "paths": ["posts.ndjson"],
        "categories": "categories.csv",
        "communities": ["pottery", "glazes", "kilns", "ticket-loner", "help-orvandel"],
        "start": "2018-04",
    }
    project = Project(folder, merged(TINY, {"corpus": corpus, "lexicons": ["known.txt"]}))
    project.build("all", "annotation/sheet.xlsx", "lexicon_by_step.parquet")
    return project


@pytest.mark.parametrize("typed", NAMES.values())
def test_a_name_is_withheld(project, typed):
    assert not set(re.split("[_. ]", typed.lower())) & set(project.table("lexicon.csv")["word"])


def test_slang_stays_although_accounts_are_named_after_it(project):
    terms = re.findall(r"\w+", " ".join(SLANG.values()).lower())
    assert set(terms) <= set(project.table("lexicon.csv")["word"])


def test_a_community_or_category_of_one_is_never_shown(project):
    for path in project.results.iterdir():
        if path.suffix in (".csv", ".json", ".html"):
            assert not re.search("ticket-loner|lonely|orvandel", path.read_text()), path
    assert "lonely" not in project.table("lexicon_by_step.parquet")["category"]
    sheet = openpyxl.load_workbook(project.results / "annotation/sheet.xlsx").active
    cells = " ".join(str(cell) for row in sheet.values for cell in row).lower()
    assert "glorbit" in cells and not re.search(
        "ticket-loner|orvandel|brannoc|zephrad|outsidra", cells
    )


def test_the_posts_of_a_small_community_do_not_follow_from_the_total(project):
    account = json.loads((project.results / "ingest.json").read_text())
    shown = account["posts_per_community"]
    assert sum(shown.values()) == account["posts_kept"]
    assert len(shown) == 4 and 200 not in shown.values()


def test_no_hidden_figure_in_the_explorer_follows_from_the_shown_ones(project):
    data, terms = data_in(project.results / "report.html")
    assert len(data["subgroups"]) > 1 and all(term["users"] >= 5 for term in terms)
    for part in ("steps", "subgroups", "communities"):
        hidden = [sum(count < 0 for count in term[part]) for term in terms]
        assert max(hidden) > 1 and 1 not in hidden, part
