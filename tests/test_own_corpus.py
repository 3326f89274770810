"""The workflow on a user's own files: awkward ones, bad ones, and the paper's settings."""

import polars as pl
import pytest
import yaml

import listn
from support import APRIL, ROOT, TINY, Project, comment, merged, ndjson, simulated_files

OWN = merged(TINY, {"corpus": {"paths": ["posts.ndjson"]}, "filters": {"min_users": 1}})


@pytest.mark.parametrize(
    ("changes", "target", "cause"),
    [
        ({"filters": {"min_user": 3}}, "ingest.json", "Did you mean `min_users`"),
        ({"corpus": {"paths": ["gone.csv"]}}, "ingest.json", "gone.csv, which does not exist"),
        ({"corpus": {"columns": {"text": "said"}}}, "ingest.json", "`said`"),
        ({}, "table2.csv", "Set `test_set`"),
    ],
)
def test_bad_input_gets_one_plain_message(tmp_path, changes, target, cause):
    ndjson(tmp_path / "posts.ndjson", map(comment, range(3)))
    assert cause in Project(tmp_path, merged(OWN, changes)).refusal(target)


def test_three_users_one_step_and_no_threads(tmp_path):
    posts = [{"author": f"u{n}", "time": APRIL, "text": f"a raku pot w{n}"} for n in range(3)]
    ndjson(tmp_path / "posts.ndjson", posts)
    project = Project(tmp_path, OWN)
    output = project.build("all", "scores.parquet", "lexicon_by_step.parquet")
    assert "LISTN-CA is left out" in output and "simulated" not in output.split("Posts per")[1]
    assert "listn-c/cluster-5" in project.table("scores.parquet").columns
    (tmp_path / "labels.csv").write_text("word,label\nraku,1\npot,1\n")
    project.change({"test_set": "labels.csv"})
    assert "both classes" in project.refusal("table2.csv")


@pytest.mark.parametrize("language", ["fr", "ru"])
def test_other_languages_with_phrases_an_empty_month_and_a_name(tmp_path, language):
    posts, planted = simulated_files(tmp_path, language, months=3)
    tag = (
        pl.when(pl.int_range(pl.len()) % 20 == 0)
        .then(pl.lit(" Zúmbo vrélin, quorvath"))
        .otherwise(pl.lit(""))
    )
    posts = posts.filter(pl.from_epoch("created_utc").dt.month() != 5).with_columns(
        body=pl.col.body + tag, author=pl.col.author.replace(posts["author"].mode()[0], "Quorvath")
    )
    words = pl.Series(listn.fit(posts, **TINY, language=language, phrases=True).lexicon().index)
    assert words.head(15).is_in(planted).mean() >= 0.7
    assert words.head(100).is_in(planted).any() and not all(map(str.isascii, planted))
    assert "zúmbo vrélin" in words.head(200) and "quorvath" not in words


def test_the_papers_settings_on_the_layout_of_ribeiro_et_al(tmp_path):
    posts, _ = simulated_files(tmp_path, posts=3000, users=100, months=3)
    names = {"id": "id_post", "created_utc": "date_post", "body": "text_post"}
    posts.rename(names).write_ndjson(tmp_path / "reddit.ndjson")
    ordinary, _ = simulated_files(tmp_path / "other", seed=1)
    (tmp_path / "background.txt").write_text("\n".join(ordinary["body"]))
    (tmp_path / "standard.txt").write_text("the\nof\n")
    own = {
        "corpus": {"paths": ["reddit.ndjson"], "categories": "categories.csv"},
        "background": "background.txt",
        "standard_words": "standard.txt",
        "lexicons": ["lexicon.txt"],
        "test_set": "labels.csv",
        "model": {"adam": {"max_epochs": 3}},
        "tuning": {"lambda1": [0.5, 2], "lambda2": [1], "dimensions": [4]},
    }
    paper = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    project = Project(tmp_path, merged(merged(paper, TINY), own))
    project.build("table2.csv", "table3.csv", "tuning.csv")
    assert "epoch 3, held-out loss" in (project.results / "logs/fit/listn-c.log").read_text()
    assert project.table("table2.csv")["ap"].is_between(0, 1).sum() == 25
    assert project.table("tuning.csv")["held_out_loss"].n_unique() == 2
    assert project.table("table3.csv").height == 4
