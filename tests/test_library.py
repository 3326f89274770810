"""`listn.fit`, `Run.save` and `load_run`, as a notebook uses them."""

import pickle
import shutil
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
import yaml
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info

import listn
from support import ENV, ROOT, TINY, Project, comment

# An invented study as release 0.1.0 left it, with its config and a filled sheet.
FIRST_RELEASE = ROOT / "tests/first_release.zip"


@pytest.fixture(scope="module")
def posts():
    return listn.simulated_posts(posts=1500, users=60, months=2)


@pytest.fixture(scope="module")
def run(posts):
    return listn.fit(posts, **TINY)


def as_typed(posts):
    """Zoned times as the index, categories, bytes, and ids of mixed types."""
    times = pd.to_datetime(posts.pop("created_utc"), unit="s", utc=True).dt.tz_convert("+05:30")
    ids = pd.Series([7, None, *posts["id"][2:]], dtype=object)
    posts["body"] = posts["body"].str.encode("utf-8")
    return posts.assign(id=ids).astype({"author": "category"}).set_index(times.rename("date"))


@pytest.mark.parametrize("form", ["polars", "lazy", "typed", "path"])
def test_every_form_of_the_posts_gives_the_same_lexicon(posts, run, form, tmp_path, monkeypatch):
    posts.to_csv(tmp_path / "posts.csv", index=False)
    monkeypatch.chdir(tmp_path)
    table = pl.from_pandas(posts)
    given = {
        "polars": table,
        "lazy": table.lazy(),
        "typed": as_typed(posts.copy()),
        "path": "*.csv",
    }
    pd.testing.assert_frame_equal(listn.fit(given[form], **TINY).lexicon(), run.lexicon())
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


def test_a_saved_run_answers_alike_and_computes_the_rest_when_asked(run, tmp_path):
    run.save(tmp_path)
    assert not (tmp_path / "results/scores.parquet").exists()
    loaded, word = listn.load_run(tmp_path), run.lexicon().index[0]
    assert type(loaded) is type(run) and loaded.settings == run.settings
    assert loaded.lexicon().equals(run.lexicon()) and loaded.course(word).equals(run.course(word))
    assert loaded.examples(word) == run.examples(word) != []
    assert loaded.explain(word) == run.explain(word)
    pd.testing.assert_frame_equal(loaded.scores(), run.scores())
    assert "SUBTLEX" in (tmp_path / "results/credits.md").read_text()
    assert pickle.loads(pickle.dumps(run))._study._made.keys() == run._study._made.keys()
    loaded.save(tmp_path / "copy")
    assert (tmp_path / "copy/results/scores.parquet").exists()
    with pytest.raises(listn.InputError, match="holds another study"):
        run.save(tmp_path / "copy")


@pytest.mark.parametrize(
    ("given", "settings", "cause"),
    [
        (pd.DataFrame({"who": ["a"], "time": [1], "text": ["b"]}), {}, "the table has no author"),
        (pd.DataFrame([comment(0)]).head(0), {}, "None of the 0 posts"),
        (pd.DataFrame([comment(0)]), {"filter": {}}, "Did you mean `filters`"),
        (pd.DataFrame([comment(0)]), {}, "Lower `filters.min_users`"),
        (pd.DataFrame([comment(0)]).iloc[:, [1, 3, 5, 5]], {}, "more than one column named `body`"),
        (pd.DataFrame([comment(0, body=("a", "pot"))]), {}, "holds a list"),
        ([comment(0)], {}, "not list"),
        (None, {}, "pandas or Polars table"),
    ],
)
def test_faults_are_named(given, settings, cause):
    with pytest.raises(listn.InputError, match=cause):
        listn.fit(given, **settings)


def test_fit_changes_no_setting_of_the_process_and_can_be_silent():
    code = f"""
import logging, os, torch, sklearn.cluster, threadpoolctl, listn
def state():
    pools = {{pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}}
    threads = {{name: value for name, value in os.environ.items() if "THREADS" in name}}
    return torch.get_num_threads(), pools, threads, logging.getLogger("listn").handlers[:]
torch.set_num_threads(3)
logging.basicConfig()
before = state()
listn.fit(listn.simulated_posts(posts=900, users=40, months=1), progress=False, **{TINY})
assert state() == before, (before, state())
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "src", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_study_of_the_first_release_opens_and_its_sheet_still_gives_table2(tmp_path):
    shutil.unpack_archive(FIRST_RELEASE, tmp_path)
    old, sheet = listn.load_run(tmp_path), tmp_path / "results/annotation/sheet.xlsx"
    lexicon, filled = pd.read_csv(tmp_path / "results/lexicon.csv"), sheet.read_bytes()
    assert old.lexicon().index.to_list() == lexicon["word"].to_list()
    assert old.course("glorbit")["count"].sum() == old.lexicon().loc["glorbit", "count"]
    assert old.examples("glorbit")[0]["term"] == "glorbit" and "rank" in old.explain("glorbit")
    assert old.embeddings("listn-ca").words("2018-04").vectors.shape == (len(lexicon), 3)
    assert len(old.neighbours("glorbit")) == 10 and "listn-c/cluster-5" in old.scores()

    project = Project(tmp_path, yaml.safe_load((tmp_path / "config.yaml").read_text()))
    before = project.table("table2.csv")
    project.build("table2.csv")
    after = project.table("table2.csv")
    assert after.select("method", "words", "positives").equals(
        before.select("method", "words", "positives")
    )
    assert after.filter(method="npmi")["ap"][0] == before.filter(method="npmi")["ap"][0]
    assert sheet.read_bytes() == filled and (project.results / "outdated/lexicon.csv").exists()


@pytest.mark.deployment
def test_the_notebook_runs_and_shows_progress(tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PATH", ENV["PATH"])
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "[####" in str(notebook) and (tmp_path / "my-study/results/lexicon.csv").exists()


def test_every_kmeans_takes_its_sums_on_one_thread(monkeypatch):
    found, fit = set(), KMeans.fit

    def watched(model, vectors):
        if (key := (model.n_init, model.n_clusters)) not in {one[0] for one in found}:
            found.update((key, pool["num_threads"]) for pool in threadpool_info())
        return fit(model, vectors)

    monkeypatch.setattr(KMeans, "fit", watched)
    posts = listn.simulated_posts(posts=900, users=40, months=1)
    listn.fit(posts, progress=False, **TINY).scores()
    assert {(restarts > 1, threads) for (restarts, _), threads in found} == {(True, 1), (False, 1)}


def test_examples_name_a_mistyped_community(saved_study):
    with pytest.raises(listn.InputError, match="no community nowhere. There are: "):
        listn.load_run(saved_study).examples("the", community="Nowhere")


def test_a_fault_in_the_posts_shows_before_a_users_background_is_counted(posts, tmp_path):
    (background := tmp_path / "counts.csv").write_text("word,count\nthe,many\n")
    with pytest.raises(listn.InputError, match="posts is left"):
        listn.fit(posts, background=background, corpus={"communities": ["typo"]})
