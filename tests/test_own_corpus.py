"""The workflow on a user's own files: awkward ones, bad ones, and the paper's settings."""

import json

import pandas as pd
import polars as pl
import pytest
import yaml
from sklearn.metrics import average_precision_score

import listn
from support import (
    APRIL,
    ENV,
    ROOT,
    TINY,
    Project,
    comment,
    merged,
    ndjson,
    rules_run,
    simulated_files,
)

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
    table, scores = project.table("table2.csv"), project.table("scores.parquet")
    labelled = pl.read_csv(tmp_path / "labels.csv").join(scores, on="word")
    ap = {
        f"{model}/{method}": value for model, method, value in table.select(pl.nth(0, 1, 2)).rows()
    }
    assert len(ap) == 25 and ap["baseline/npmi"] > 1.2 * labelled["label"].mean()
    for method, value in ap.items():
        if "random" not in method:
            expected = average_precision_score(labelled["label"], labelled[method])
            assert value == pytest.approx(expected, abs=1e-6), method
    record = json.loads((project.results / "model/listn-ca/fit.json").read_text())
    assert record["losses"] == sorted(record["losses"], reverse=True)
    assert record["settings"]["adam"]["penalty_per_batch"] and record["settings"]["lambda1"] == 1
    assert project.table("tuning.csv")["simulated"].to_list() == [False, False]
    assert project.table("tuning.csv")["held_out_loss"].n_unique() == 2
    assert project.table("table3.csv").height == 4


@pytest.mark.deployment
def test_a_long_history_in_several_jobs_gives_what_the_library_gives(tmp_path):
    simulated_files(tmp_path, months=28)
    settings = merged(TINY, {"corpus": {"step": "week"}, "model": {"als": {"max_sweeps": 2}}})
    project = Project(tmp_path, merged(settings, {"corpus": {"paths": ["posts.parquet"]}}))
    assert rules_run(project.build("lexicon.csv")).count("tokenise") == 2
    stored, own = listn.load_run(tmp_path), listn.fit(tmp_path / "posts.parquet", **settings)
    pd.testing.assert_frame_equal(stored.lexicon(), own.lexicon())
    word = own.lexicon().index[0]
    assert len(own.steps) > 100 and stored.examples(word) == own.examples(word)


@pytest.mark.deployment
def test_a_fault_in_snakemake_itself_is_not_silent(tmp_path):
    project = Project(tmp_path, merged(TINY, {"clusters": {"k": list(range(1, 120))}}))
    code, output = project.attempt("scores.parquet", env=ENV | {"LISTN_DETAILS": ""})
    assert code and "name too long" in output
