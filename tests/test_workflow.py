"""The whole workflow on the simulated community."""

import json
import re
import shutil

import openpyxl
import pandas as pd
import polars as pl
import pytest

import listn
from listn.lexicon.ranking import rank_words
from support import ENV, TINY, Project, merged, rules_run

PAPER_ROWS = [
    *(("baseline", name) for name in ("random", "word2vec-bootstrap")),
    *(
        ("baseline", m + level)
        for m in ("ppmi", "npmi")
        for level in ("", "-subreddit", "-category", "-month")
    ),
    *(
        (model, name)
        for model in ("listn-ca", "listn-c")
        for name in (
            "community",
            "category",
            "subreddit",
            "cluster-5",
            "cluster-20",
            "cluster-100",
            "bootstrap",
            "bias",
        )
    ),
]
SETTINGS = merged(
    TINY,
    {
        "simulation": {"posts": 14_000, "users": 300, "months": 3},
        "clusters": {"k": [5, 20, 100], "seeds": [0, 1]},
    },
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("a run"), SETTINGS)
    targets = ("all", "table1.csv", "significance.csv", "figure1.png", "annotation/sheet.xlsx")
    project.output = project.build(*targets, env=ENV | {"LISTN_DETAILS": ""})
    return project


def test_the_terminal_shows_stages_then_the_top_terms_and_a_next_step(project):
    lines, best = project.output.splitlines(), project.table("lexicon.csv")["word"][0]
    assert len(lines) < 40 and any(re.match(r"Fitting the model .* left", line) for line in lines)
    assert lines[-2].startswith(f"Top terms: {best}, ") and lines[-1].startswith("Next, ")
    assert "rule kmeans:" in next(project.folder.glob(".snakemake/log/*")).read_text()


def test_fit_gives_the_workflows_numbers(project):
    made, stored = project.results / "simulation", listn.load_run(project.folder)
    settings = SETTINGS | {"corpus": {"categories": made / "categories.csv"}}
    posts = pl.read_parquet(made / "posts.parquet")
    run = listn.fit(posts, **settings, lexicons=made / "simulated_lexicon.txt")
    pd.testing.assert_frame_equal(run.lexicon(), stored.lexicon(), rtol=1e-9)
    pd.testing.assert_frame_equal(run.scores(), stored.scores(), rtol=1e-9)


def test_table2_has_the_papers_rows_first(project):
    table = project.table("table2.csv")
    assert table.columns[:4] == ["model", "method", "ap", "auroc"]
    assert table.select("model", "method").rows()[:26] == PAPER_ROWS
    assert table["simulated"].all() and (table["ap_low"] <= table["ap_high"]).all()
    assert project.table("scores.parquet").columns[1:27] == ["/".join(row) for row in PAPER_ROWS]


def test_significance_is_of_the_figures_in_table2(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "copy")
    copy = Project(tmp_path / "copy", SETTINGS)
    # Labels that K-means, which has seeds, predicts best.
    scores = project.table("scores.parquet").sort("listn-c/cluster-20").tail(200)
    scores.select("word", label=(pl.int_range(200) > 150).cast(int)).write_csv(tmp_path / "t.csv")
    copy.change({"test_set": str(tmp_path / "t.csv")})
    copy.build("table2.csv", "significance.csv")
    table2 = {f"{row['model']}/{row['method']}": row for row in copy.table("table2.csv").to_dicts()}
    tests = copy.table("significance.csv").to_dicts()
    assert any("cluster" in row["first"] for row in tests)
    for row in tests:
        for side in ("first", "second"):
            assert row[f"{side}_value"] == pytest.approx(table2[row[side]][row["metric"]], abs=1e-6)


def test_ten_known_terms_teach_the_score_of_every_word(project):
    signals = project.table("scores/signals.parquet")
    known = project.table("labels/known.parquet").join(signals.select("word"), on="word")
    none, ten = (rank_words(signals, known.head(count), None).to_series(1) for count in (0, 10))
    assert (none != ten).mean() > 0.95


def test_planted_terms_are_recovered(project):
    kinds = dict(project.table("simulation/truth.csv").rows())
    best = [kinds.get(word) for word in project.table("lexicon.csv")["word"].head(100)]
    assert best.count("term") >= 0.75 * list(kinds.values()).count("term")
    # In so small a community, net slang and a much-echoed pet word can pass for terms.
    assert best[:25].count("term") >= 20 and set(best[:25]) <= {"term", "net_slang", "pet_word"}
    auroc = {
        (model, method): value for model, method, _, value, *_ in project.table("table2.csv").rows()
    }
    assert auroc["recommended", "default"] > auroc["baseline", "npmi"] > 0.8
    # Any method tells the sheet's ordinary words from slang, so the others show the difference.
    rare = dict(
        project.table("table2.csv").filter(model="listn-c")["method", "auroc_nonstandard"].rows()
    )
    assert rare["cluster-20"] > rare["community"] + 0.05
    counted = [auroc["baseline", method] for method in ("ppmi", "npmi", "log-odds", "frequency")]
    assert len({round(value, 3) for value in counted}) == 4
    assert auroc["baseline", "word2vec-bootstrap"] > auroc["baseline", "random"] + 0.1
    names = project.table("lexicon.csv").filter(pl.col.word.replace(kinds) == "name")
    assert (names["kind"] == "name").mean() > 0.8


def test_shareable_files_name_no_member(project):
    files = [
        path for path in project.results.iterdir() if path.suffix in (".csv", ".json", ".html")
    ]
    assert len(files) > 10
    for path in files:
        assert not re.search(r"member\d", path.read_text()), path
        if path.suffix == ".csv":
            assert project.table(path.name)["simulated"].cast(bool).all(), path
        else:
            assert re.search(r'"simulated": ?true', path.read_text()), path


def test_table3_credits_a_category_only_with_what_it_uses(project):
    run, listed = listn.load_run(project.folder), project.table("table3.csv").drop_nulls()
    listed = listed.filter(pl.col.top_words != "")
    assert listed.height
    for category, words in listed.select("category", "top_words").rows():
        rows = run.compare(category).loc[words.split(", ")]
        assert (rows["users_a"] >= 5).all() and (
            rows["per_million_a"] > rows["per_million_b"]
        ).all()


def test_figure1_is_the_excess_and_the_explorer_does_not_wait_for_it(project):
    table = project.table("figure1.csv")
    assert (table["excess"] - table["cev"] + table["cev_shuffled"]).abs().max() < 1e-5
    assert abs(json.loads((project.results / "figure1.json").read_text())["spearman"]) < 0.15
    plan = project.build(
        "all", options=["--dry-run", "--forcerun", "fit", "trends", "--cores", "1"]
    )
    assert "explorer" in rules_run(plan) and "variation" not in rules_run(plan)


def test_the_compare_command(project, tmp_path):
    assert re.search(
        r"are used more by Baking1 than by subgroup:2.*\n.*\n.*\n  \w+ ",
        project.listn("compare", "Baking1", "subgroup:2"),
    )
    project.listn("compare", "2018-04..2018-05", "-o", tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv")
    assert table["simulated"].all() and table["z"].is_sorted(descending=True)
    assert "matches no post" in project.listn("compare", "nowhere")


def test_provenance(project):
    run = json.loads((project.results / "provenance/run.json").read_text())
    assert {"numba", "snakemake", "polars"} <= run["versions"].keys()
    assert len(run["inputs"]["results/simulation/posts.parquet"]) == 64


def test_the_library_and_the_commands_read_a_run(project):
    run = listn.load_run(project.folder)
    word, best = next(run.lexicon().iterrows())
    assert run.scores().loc[word, "recommended/default"] == best["score"]
    assert run.course(word)["count"].sum() == best["count"]
    assert len(run.neighbours(word)) == 10 and word not in run.neighbours(word)
    assert f"{word}: rank 1 of" in project.listn("explain", word.upper())
    rare = project.table("corpus/left_out.parquet")["word"][0]
    assert "filters.min_users" in project.listn("explain", rare)
    assert "in no kept post" in project.listn("explain", "qqqqq")
    lines = project.listn(
        "examples", "the", "-n", "4", "--step", "2018-05", "--community", "Baking1"
    ).splitlines()
    assert len(lines) == 4 and all(
        re.match(r"2018-05-\d\d  baking1 .* the\b", line) for line in lines
    )


def test_the_explorer_has_the_evaluation_and_the_glossary(project, open_page):
    page = open_page((project.results / "report.html").as_uri() + "#view=evaluation")
    table = project.table("table2.csv").sort("ap", descending=True)
    assert page.is_visible("#simulated")
    assert "{}/{} leads".format(*table.row(0)[:2]) in page.inner_text("#view")
    page.click("#sort-auroc")
    assert f"{table['auroc'].max():.3f}" in page.locator("#table2 tbody tr").first.inner_text()
    page.get_by_role("link", name="Glossary").click()
    terms = page.locator("#glossary tbody td:first-child").all_inner_texts()
    assert terms == project.table("glossary.csv")["term"].to_list() != []


def test_reviews_reach_the_lexicon_and_the_methods_but_not_table2(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "copy")
    copy = Project(tmp_path / "copy", SETTINGS)
    best, second = copy.table("lexicon.csv").filter(~pl.col.known)["word"][:2]
    (copy.folder / "reviews").mkdir()
    for name in ("first", "second"):
        (copy.folder / f"reviews/{name}.csv").write_text(
            f"word,label,definition\n{best},no,\n{second},in-group,a pot\n"
        )
    assert "table2" not in rules_run(copy.build("table2.csv", "methods.md"))
    lexicon, glossary = copy.table("lexicon.csv"), copy.table("glossary.csv")
    assert lexicon.drop_nulls("label")["word"].to_list() == [second, best]
    assert lexicon["word"][-1] == best and best not in glossary["term"]
    assert glossary.filter(term=second).select("definition", "agreement").row(0) == ("a pot", 1)
    kept = json.loads((copy.results / "ingest.json").read_text())["posts_kept"]
    for claim in (
        f"kept {kept:,}",
        f"the {lexicon.height:,} words",
        "2 annotators labelled 2 words, of which 1 were accepted",
        "kappa was 1.00",
        f"glossary has {glossary.height} entries",
    ):
        assert claim in (copy.results / "methods.md").read_text()


def test_a_sheet_filled_in_place_is_used_and_never_touched(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "copy")
    copy = Project(tmp_path / "copy", SETTINGS)
    path = copy.results / "annotation/sheet.xlsx"
    book = openpyxl.load_workbook(path)
    rows = list(book.active.iter_rows(min_row=2))
    assert all(row[1].value in row[3].value.lower() and row[7].value for row in rows)
    for number, row in enumerate(rows[:20]):
        row[2].value = ("in-group", "no")[number % 2]
    book.save(path)
    filled = path.read_bytes()

    copy.change({"annotation": {"top": 1001}})
    copy.build("annotation/sheet.xlsx")
    _, *asked = (
        row[1] for row in openpyxl.load_workbook(path.with_name("sheet-2.xlsx")).active.values
    )
    assert [row[1].value in asked for row in rows] == [False] * 20 + [True] * (len(rows) - 20)
    copy.change({"annotations": ["results/annotation/sheet.xlsx"]})
    copy.build("table2.csv")
    assert copy.table("table2.csv")["words"][0] == 20 + copy.table("table1.csv")["words"][0]
    copy.build("sheet", options=["--cores", "1", "--delete-all-output"])
    assert path.read_bytes() == filled
