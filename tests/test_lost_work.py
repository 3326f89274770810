"""No run loses a user's work, or leaves a result beside settings that did not make it."""

import json
import shutil
import signal
import subprocess
import time

import openpyxl
import psutil
import pytest
import yaml

import listn
from support import ENV, TINY, Project, merged, rules_run, simulated_files

pytestmark = pytest.mark.deployment

OWN = merged(TINY, {"corpus": {"paths": ["data/posts.parquet"]}, "lexicons": ["data/lexicon.txt"]})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"), OWN)
    simulated_files(project.folder / "data")
    project.build("lexicon.csv", "table1.csv", "annotation/sheet.xlsx")
    return project


@pytest.fixture
def project(finished, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "copy")
    return Project(tmp_path / "copy", OWN)


def shared(project):
    return {path.name for path in project.results.iterdir() if path.is_file()}


def fill(sheet, to):
    book = openpyxl.load_workbook(sheet)
    for number, row in enumerate(book.active.iter_rows(min_row=2, max_row=21)):
        row[2].value = ("in-group", "no")[number % 2]
    book.save(to)
    return to.read_bytes()


def start(project, *targets):
    return subprocess.Popen(project.command(*targets), env=ENV, stderr=subprocess.PIPE, text=True)


def test_a_sheet_saved_while_its_job_runs_is_kept(project, tmp_path):
    sheet = project.results / "annotation/sheet.xlsx"
    filled = fill(sheet, tmp_path / "filled.xlsx")
    project.change({"annotation": {"top": 30}})
    with start(project, "annotation/sheet.xlsx") as process:
        assert any("sheet" in "".join(rules_run(line)) for line in process.stderr)
        time.sleep(0.3)
        sheet.write_bytes(filled)
        process.communicate()
    assert sheet.read_bytes() == filled
    assert process.returncode == 0 and sheet.with_name("sheet-2.xlsx").exists()


def test_the_simulation_never_replaces_a_study(project):
    project.change({"corpus": {"columns": {"time": "body"}}})
    project.refusal("ingest.json")
    before = list(project.results.glob("tokens/*/*"))
    project.settings = TINY
    code, output = project.attempt("lexicon.csv")
    assert code and "--configfile" in output and not rules_run(output)
    assert before and before == list(project.results.glob("tokens/*/*"))


def test_the_job_of_a_killed_run_never_overwrites_a_later_one(project):
    project.change({"model": {"dimensions": 5}})
    with start(project, "model/listn-c") as process:
        assert any("fit" in rules_run(line) for line in process.stderr)
        time.sleep(0.7)
        orphans = psutil.Process(process.pid).children(recursive=True)
        for orphan in orphans:
            orphan.suspend()  # stands for a long fit
        process.send_signal(signal.SIGKILL)
        project.change({"model": {"dimensions": 7}})
        try:
            project.build("model/listn-c")
        finally:
            for orphan in orphans:
                orphan.resume()
        process.stderr.read()  # ends when the last orphan does
    assert (
        orphans
        and listn.load_run(project.folder).embeddings().record["settings"]["dimensions"] == 7
    )


def test_results_are_set_aside_again_and_again_and_none_is_lost(project):
    (project.results / "my notes.csv").touch()
    with (project.results / "lexicon.csv").open("a") as file:
        file.write("my own row\n")
    for start_day, targets in (("2018-04-03", ["lexicon.csv"]), ("2018-04-05", [])):
        project.change({"corpus": {"start": start_day}})
        assert "results/outdated" in project.build("ingest.json")
        assert shared(project) == {"ingest.json", "my notes.csv"}
        for target in targets:
            project.build(target)
    kept = [path.read_text() for path in project.results.glob("outdated/**/lexicon.csv")]
    assert sorted(text.endswith("my own row\n") for text in kept) == [False, True]


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"filters": {"min_users": 9}}, {"ingest.json", "vocabulary.parquet"}),
        # This one fails.
        ({"filters": {"min_users": 9999}}, {"ingest.json"}),
    ],
)
def test_results_agree_with_the_provenance(project, change, left):
    word = project.table("lexicon.csv")["word"][0]
    project.change(change)
    project.attempt("vocabulary.parquet")
    settings = yaml.safe_load((project.results / "provenance/config.yaml").read_text())
    assert settings["filters"]["min_users"] == change["filters"]["min_users"]
    assert shared(project) == left
    assert "Build results/" in project.listn("explain", word)


def test_only_what_a_change_reaches_is_set_aside(project):
    before = shared(project)
    project.change({"model": {"seed": 1}})
    project.build("table1.csv", options=["--cores", "1", "--force"])
    assert before - shared(project) == {
        "lexicon.csv",
        "emerging.csv",
        "credits.md",
        "subgroups.csv",
        "scores.parquet",
        "table5.csv",
    }


def test_moving_the_files_outdates_nothing(project):
    before = shared(project)
    moved = (project.folder / "data").rename(project.folder / "elsewhere")
    shutil.copy(moved / "posts.parquet", moved / "renamed.parquet")
    project.change(
        {"corpus": {"paths": ["elsewhere/renamed.parquet"]}, "lexicons": ["elsewhere/lexicon.txt"]}
    )
    assert set(rules_run(project.build("lexicon.csv", "lexicon_by_step.parquet"))) == {"by_step"}
    assert shared(project) > before and not (project.results / "outdated").exists()
    inputs = json.loads((project.results / "provenance/run.json").read_text())["inputs"]
    assert "elsewhere/renamed.parquet" in inputs


def test_results_that_came_without_their_records_are_not_trusted(project):
    shutil.rmtree(project.folder / ".snakemake")
    project.change({"corpus": {"end": "2018-04"}})
    project.build("ingest.json")
    assert list(json.loads((project.results / "ingest.json").read_text())["posts_per_step"]) == [
        "2018-04"
    ]


def test_the_annotation_folder_and_its_test_set_can_be_named_in_the_settings(project):
    sheet = project.results / "annotation/sheet.xlsx"
    fill(sheet, sheet.with_name("ann.xlsm"))
    project.change({"annotations": ["results/annotation"]})
    assert "1 annotator labelled 20 words" in project.build("table2.csv")
    words = project.table("table2.csv")["words"][0]
    project.change({"annotations": [], "test_set": "results/annotation/test_set.csv"})
    project.build("table2.csv")
    assert project.table("table2.csv")["words"][0] == words
    project.change({"lexicons": ["results/table2.csv"]})
    assert "name the copy" in project.refusal("table1.csv", exists=True)
