"""From labels to a glossary, its dictionaries, and tags on other posts."""

import random
import re

import pandas as pd
import polars as pl
import pytest
import yaml

import listn
from listn.glossary.dictionaries import as_liwc, as_quanteda
from listn.glossary.entries import _evidence
from listn.glossary.families import Family, accepted_families
from listn.glossary.tagging import Tagger
from listn.labels.annotations import decide
from listn.labels.sheets import Entry
from listn.text.tokeniser import Tokeniser
from support import APRIL, Project


def test_a_family_is_accepted_with_any_form_less_those_rejected_or_split_off():
    heads = {"raku": "raku", "rakus": "raku", "rakued": "raku", "rakuu": "raku", "r4ku": "r4ku"}
    first = {
        "rakus": Entry("in-group", "a firing"),
        "rakued": Entry("no"),
        "rakuu": Entry(head="rakuu"),
        "r4ku": Entry(head="raku"),
        "tie": Entry("in-group"),
    }
    second = {"rakus": Entry("cultural export"), "tie": Entry("no")}
    verdicts = decide({"first": first, "second": second}, [])
    assert accepted_families(heads, verdicts, ["grog", "tie"]) == [
        Family("grog", [], None, "known", 0, None),
        Family("raku", ["rakus", "r4ku"], "a firing", "in-group", 2, 1.0),
    ]


def test_the_dictionaries():
    forms = {"no": ["f**k"], "cone 6": [], "420": ["pit fired"]}
    families = [Family(term, more, None, "in-group", 1, None) for term, more in forms.items()]
    assert as_liwc(families).split("%\n") == [
        "",
        "1\t_glossary\n2\tno\n3\tcone_6\n4\t420\n",
        "no\t1\t2\ncone_6\t1\t3\n420\t1\t4\npit fired\t1\t4\n",
    ]
    assert yaml.safe_load(as_quanteda(families, True)) == {
        "no": ["no"],
        "cone 6": ["cone 6"],
        "420": ["420", "pit fired"],
    }


@pytest.mark.parametrize("seed", range(3))
def test_tags_are_those_of_a_plain_search(seed):
    rng, words = random.Random(seed), ["Raku", "rakus", "rakuish", "pit", "fired", "fired,", "🏺"]
    texts = [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(400)]
    posts = pl.DataFrame({"text": texts}).with_columns(
        id=pl.lit("a"), time=APRIL, community=pl.lit("b")
    )
    entries = pl.DataFrame(
        {"term": ["raku", "pit fired", "pit", "🏺"], "variants": ["rakus", None, None, None]}
    )
    tagger = Tagger(entries, Tokeniser(), "month")
    tagged = pl.concat(tagger.tag(posts.iter_slices(70)))
    found = [re.findall(r"\b(?:raku(?=s?\b)|pit fired|pit)|🏺", text.lower()) for text in texts]
    assert tagged["count"].to_list() == list(map(len, found))
    assert tagged["terms"].to_list() == [", ".join(dict.fromkeys(one)) for one in found]
    totals = tagger.totals().filter(term="raku").select("posts", "posts_with", "count")
    assert totals.row(0) == (400, sum("raku" in one for one in found), sum(found, []).count("raku"))


def test_a_typed_review_gives_a_glossary_that_tags_and_plots(folder):
    run, project = listn.load_run(folder, False), Project(folder, {})
    term, rejected = run.lexicon().index[:2]
    assert "glossary is empty" in project.listn("tag", "posts.csv", "-o", "out.csv")
    (folder / "reviews").mkdir()
    rows = f"My words\n\nWord;Label;Definition\n{term.upper()};Yes;a pot\n{rejected};no;\n"
    (folder / "reviews/first.csv").write_text(rows)

    (entry,) = run.glossary().to_dict("records")
    posts = pd.read_csv(folder / "posts.csv")
    uses = posts["body"].str.replace("&gt;.*", "", regex=True).str.count(rf"(?i)\b{term}\b")
    assert (entry["term"], entry["definition"], entry["count"]) == (term, "a pot", uses.sum())
    assert entry["users"] == posts["author"][uses > 0].nunique()
    assert run.tag(posts)["count"].to_list() == uses.to_list()

    (folder / "new.csv").write_text(f"id,text\n=1+1,{term.title()}! {rejected}\n2,\n")
    assert "1 of 2 posts" in project.listn("tag", "new.csv", "-o", "out.csv")
    tagged = pl.read_csv(folder / "out.csv", infer_schema=False)
    assert tagged.select("id", "count").rows() == [("'=1+1", "1"), ("2", "0")]
    assert "author" not in tagged and "among the posts" in project.listn(
        "tag", "new.csv", "-o", "new.csv"
    )
    project.listn("plot", term, rejected, "-o", "use.svg")
    assert term in (folder / "use.svg").read_text()
    assert "uses zzzqq" in project.listn("plot", "zzzqq", "-o", "use.png")
    texts = pd.Series([f"> {term} is quoted", f"my {term}"], index=[7, 9], name="said")
    assert run.tag(texts)["count"].to_dict() == {7: 0, 9: 1}


def test_a_familys_figures_give_away_no_form_that_few_people_use():
    people = {("raku", "a"): 6, ("raku", "b"): 8, ("rakus", "a"): 5, ("rakus", "b"): 2}
    people |= {("r4ku", "b"): 1, ("grog", "a"): 3}
    uses = pl.DataFrame(
        {"word": word, "step": step, "community": "c", "user": user, "count": 1}
        for (word, step), users in people.items()
        for user in range(users)
    ).with_columns(term=pl.col.word.replace({"rakus": "raku", "r4ku": "raku"}))
    presence = pl.DataFrame({"step": ["a", "b"], "community": "c", "tokens": 10**6})
    found = _evidence(pl.Series(["raku", "grog", "unused"]), uses, presence, 5)
    assert found.select("count", "by_step", "by_community").rows() == [
        (21, "a: at least 6.0; b: at least 8.0", "c: 10.5"),
        (None, None, None),
        (0, None, None),
    ]
