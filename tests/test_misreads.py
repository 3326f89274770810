"""Files that were once read wrongly without a word."""

import csv
import datetime
import json
import random
import re
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import wordfreq
from openpyxl.utils.datetime import MAC_EPOCH

import listn
from support import ENV, TINY, Project, chatter, comment, merged, ndjson, prose, read_corpus

ANY = merged(TINY, {"corpus": {"paths": ["posts"]}, "filters": {"min_users": 1}})
PEOPLE = [f"person{n}" for n in range(40)]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "posts").mkdir()
    return Project(tmp_path, ANY)


def table(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def fit(project):
    return listn.fit(project.folder / "posts", **(project.settings | {"corpus": {}}))


def account(project):
    return read_corpus(project.folder / "posts")[0]


def test_comments_that_carry_their_parents_id_are_no_copies(project):
    texts = ["one", "two", "two"]
    table(
        project.folder / "posts/a.csv",
        ["id", "author", "date", "comment"],
        *([7, "ann", "2021-04-01", text] for text in texts),
    )
    for name, step in (("post_id", 0), ("id", 10)):
        ndjson(
            project.folder / f"posts/{name}.ndjson",
            [
                {name: 7, "author": name, "created_utc": 1617300000 + n * step, "body": text}
                for n, text in enumerate(texts)
            ],
        )
    read = account(project)
    assert (read["posts_kept"], read["dropped"]) == (6, {"duplicate": 3})


def test_no_file_in_a_folder_is_skipped_without_a_word(project):
    ndjson(project.folder / "posts/one.ndjson", [comment(0)])
    ndjson(project.folder / "posts/Pottery_comments", [comment(1)])
    (project.folder / "posts/photo.jpg").touch()
    assert "photo.jpg" in project.build("ingest.json")
    assert account(project)["posts_kept"] == 2
    (project.folder / "posts/more.txt").touch()
    assert "more.txt" in project.refusal("vocabulary.parquet")


def test_own_words_stay_and_what_cleaning_removes_is_reported(project, capsys):
    texts = [">>123 linkword", ">50% shareword", "\tAn indentword.", ">.< faceword", "lastword"]
    texts += ["> quotedword " * 20, "see\n\n    codeword(x)", "first_x000D_\nsecond"]
    ndjson(project.folder / "posts/a.ndjson", [comment(n, body=t) for n, t in enumerate(texts)])
    words, output = fit(project).lexicon().index, capsys.readouterr().err
    assert set(words) == {
        *("linkword", "shareword", "an", "indentword", "faceword", "lastword"),
        *("see", "first", "second"),
    }
    removed = (len(texts[5]) + len("\n    codeword(x)") + 6) / len("".join(texts))
    assert float(re.search(r"removed ([\d.]+)%", output)[1]) == pytest.approx(100 * removed, abs=1)


@pytest.mark.parametrize(
    ("authors", "times", "cause"),
    [
        (["7.00003E+17", "7.00004E+17"], ["2021-04-01"] * 2, "rounded"),
        (["700003000000000000", "700004000000000000"], ["2021-04-01"] * 2, "rounded"),
        (["Anonymous member"] * 2, ["2021-04-01"] * 2, "corpus.columns.author"),
        (["Anonymous"] * 2, ["2021-04-01"] * 2, "corpus.columns.author"),
        (["a", "b"], ["201804", "201805"], "date"),
        (["a", "b"], ["21-04-13", "21-04-25"], "corpus.date_order"),
        (["a", "b"], ["0", "1"], "date"),
    ],
)
def test_columns_that_only_look_right_are_refused(project, authors, times, cause):
    rows = zip(authors, times, ["one", "two"], strict=True)
    table(project.folder / "posts/a.csv", ["author", "date", "text"], *rows)
    with pytest.raises(listn.InputError, match=cause):
        account(project)


def test_a_workbooks_own_calendar(project):
    book = openpyxl.Workbook()
    book.epoch = MAC_EPOCH
    day = (datetime.datetime(2021, 4, 15) - MAC_EPOCH).days
    for row in (["author", "date", "text"], ["ann", day, "one"]):
        book.active.append(row)
    book.save(project.folder / "posts/a.xlsx")
    assert account(project)["posts_per_step"] == {"2021-04": 1}


def mixed_posts(share, switching=False):
    rng, posts = random.Random(1), chatter(PEOPLE, 50)
    for post in posts:
        if rng.random() < share:
            post["body"] = f"{prose(rng, 'en', 40)}. " * switching + prose(
                rng, "es", rng.randrange(1, 25)
            )
        elif rng.random() < 0.1:
            post["body"] += " hermano"
    return posts


@pytest.mark.parametrize("switching", [False, True])
def test_a_second_language_is_no_slang_but_a_loan_word_is(project, switching):
    ndjson(project.folder / "posts/a.ndjson", mixed_posts(0.16, switching))
    project.change({"filters": {"min_users": 6}})
    lexicon, rate = fit(project).lexicon(), wordfreq.word_frequency
    overused = lexicon.index[lexicon["ratio"] > 20]
    assert [word for word in overused if rate(word, "es") > 10 * rate(word, "en")] == ["hermano"]
    assert lexicon.index[0] == "hermano"


def test_a_corpus_in_another_language_is_refused(project):
    ndjson(project.folder / "posts/a.ndjson", mixed_posts(0.7))
    with pytest.raises(listn.InputError, match="`language: en`. They seem to be in: es"):
        fit(project)


@pytest.mark.parametrize(("language", "word"), [("en", "ak47"), ("tr", "zorblug")])
def test_background_rates_of_numbered_words_and_under_a_short_list(project, language, word):
    rng = random.Random(0)
    posts = [post | {"body": f"{prose(rng, language)} {word}"} for post in chatter(PEOPLE, 2)]
    ndjson(project.folder / "posts/a.ndjson", posts)
    project.change({"language": language})
    rate = fit(project).lexicon().loc[word, "background_per_million"] / 1e6
    floor = min(wordfreq.get_frequency_dict(language).values())
    assert 0.4 < rate / max(wordfreq.word_frequency(word, language), floor) < 2.5


def test_topic_words_and_placeholders_in_a_background_are_not_counted(project):
    rng = random.Random(0)
    turns = [[f"{prose(rng, 'en')} <person> <url> ." for _ in range(3)] for _ in range(200)]
    lines = ["\t".join([*line, "kilnword glazeword fire"]) for line in turns]
    (project.folder / "train.txt").write_text("\n".join(lines))
    posts = [comment(n, body="kilnword url unheard the") for n in range(3)]
    ndjson(project.folder / "posts/a.ndjson", posts)
    project.change({"background": project.folder / "train.txt"})
    rates = fit(project).lexicon()["background_per_million"]
    assert rates["kilnword"] == rates["url"] == rates["unheard"] < rates["the"] / 100


def test_only_and_all_annotators_are_counted(project):
    ndjson(project.folder / "posts/a.ndjson", [comment(0)])
    returned = project.folder / "returned"
    returned.mkdir()
    words, labels = ["raku", "grog", "slip", "pot"], ["in-group", "in-group", "no", "no"]
    other = ["no", "yes", "yes", "no"]
    table(
        returned / "ann.csv",
        ["word", "label", "offensive", "cute"],
        *zip(words, labels, other, other, strict=True),
    )
    table(returned / "two.csv", ["word", "User 2", ""], *zip(words, labels, labels, strict=True))
    table(returned / "blank.csv", ["word", "label"], *([word, ""] for word in words))
    project.change({"annotations": ["returned"]})
    assert "3 annotators" in project.build("annotation/agreement.json")
    agreement = json.loads((project.results / "annotation/agreement.json").read_text())
    assert (agreement["kappa"], len(agreement["pairs"])) == (1, 3)


@pytest.mark.parametrize("dictionary", [True, False])
def test_a_small_parquet_file_of_huge_records_is_refused_in_little_memory(project, dictionary):
    rows = 100 if dictionary else 40
    body = pa.DictionaryArray.from_arrays([0] * rows, ["a" * 20 * 2**20])
    posts = pa.table({"author": ["a"] * rows, "time": [1617300000] * rows, "text": body})
    pq.write_table(
        posts,
        project.folder / "posts/a.parquet",
        compression="zstd",
        use_dictionary=dictionary,
        store_schema=False,
    )
    # A child starts with its parent's peak, so a small process stands between.
    code = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); "
    code += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", code, *project.command("ingest.json")]
    done = subprocess.run(command, env=ENV, capture_output=True, text=True)
    assert "16 MiB" in done.stderr and int(done.stdout) < 700_000
