import hashlib
import http.server
import io
import threading
import zipfile

import openpyxl
import polars as pl
import pytest

from listn.evaluation.sheet import hide_names, workbook
from listn.labels.annotations import merge_annotations
from listn.labels.categories import read_categories
from listn.labels.sheets import read_sheet
from listn.labels.test_set import load_test_set, read_test_set
from listn.labels.values import row_key
from listn.labels.wordlists import read_word_list
from listn.messages import InputError
from listn.settings import validated
from listn.sources.download import download
from listn.sources.streams import Encoding
from listn.text.tokeniser import Tokeniser

HOW = (Tokeniser(), Encoding())


def labels_in(path):
    sheet = read_sheet(path, *HOW)
    return {
        column: {word: entry.label for word, entry in sheet.entries(column).items()}
        for column in sheet.label_columns
    }


def saved(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder / name


@pytest.fixture(params=["plain", "semicolons", "titled", "hinted", "tabs", "xlsx"])
def table(request, tmp_path):
    """Saves rows in one of the ways that a spreadsheet would."""

    def save(*rows):
        style = request.param
        if style == "xlsx":
            book = openpyxl.Workbook()
            for row in (["My list"], [], *rows):
                book.active.append(row)
            book.save(tmp_path / "t.xlsx")
            return tmp_path / "t.xlsx"
        separator = {"semicolons": ";", "hinted": ";", "tabs": "\t"}.get(style, ",")
        head, *body = (separator.join(map(str, row)) for row in rows)
        above = {"titled": ["\ufeffMy list, 2018,", ",,"], "hinted": ["sep=;"]}.get(style, [])
        lines = [*above, head.upper() if above else head, *body, separator, ""]
        return saved(tmp_path, "t.csv", "\r\n".join(lines))

    return save


def test_tables_as_spreadsheets_save_them(table):
    labelled = table(["label", "word"], [1, "Raku "], ["no", "null"], ["", "grog"])
    assert read_test_set(labelled, *HOW).rows() == [("raku", True), ("null", False)]
    assert read_word_list(labelled, *HOW) == ["raku", "null", "grog"]
    assert list(labels_in(labelled).values()) == [{"raku": "in-group", "null": "no"}]
    categories = table(["subreddit", "category"], ["/r/Clay/", "Craft"], ["kiln", "craft"])
    assert read_categories(categories, Encoding()) == {"clay": "Craft", "kiln": "Craft"}


def test_a_plain_word_list(tmp_path):
    path = saved(tmp_path, "w.txt", "\ufeff# mine\r\nRaku\r\nnan\r\n\r\nraku\xa0\r\npit fired\r\n")
    assert read_word_list(path, *HOW) == ["raku", "nan", "pit fired"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "raku\nterm\ngrog\n"),
        ("b.csv", "My own list\nWord\nraku\nterm\ngrog\n"),
        ("c.csv", "No,Keyword\n1,raku\n2,term\n3,grog\n"),
        ("d.txt", "raku, term, grog\n"),
        ("e.txt", "raku: a firing\nterm - a word\ngrog # old\n"),
    ],
)
def test_word_lists_as_people_type_them(tmp_path, name, text):
    assert read_word_list(saved(tmp_path, name, text), *HOW) == ["raku", "term", "grog"]


def test_only_and_all_annotators_columns_are_read(tmp_path):
    path = saved(tmp_path, "s.csv", "word,standard,subgroup,label,expert\nraku,false,1,yes,no\n")
    assert labels_in(path) == {"label": {"raku": "in-group"}, "expert": {"raku": "no"}}


def test_ambiguous_lists_and_half_sorted_sheets_are_refused(tmp_path):
    with pytest.raises(InputError, match="several columns"):
        read_word_list(saved(tmp_path, "w.csv", "noun,raku\nverb,wedge\n"), *HOW)
    text = f"key,word,label\n{row_key('raku')},grog,no\n{row_key('grog')},raku,yes\n"
    with pytest.raises(InputError, match="sort whole rows"):
        read_sheet(saved(tmp_path, "s.csv", text), *HOW)


def test_faults_in_tables_are_listed(tmp_path):
    sheet = saved(
        tmp_path, "s.csv", "word;ann;bo\nraku;1;1\nFALSCH;0;0\n#NAME?;1;1\nraku;0;1\ngrog;eh;1\n"
    )
    with pytest.raises(InputError, match=r"FALSCH.*#NAME\?.*lines 2 and 5.*'eh'"):
        read_sheet(sheet, *HOW)
    with pytest.raises(InputError, match="line 3: clay is in both"):
        read_categories(saved(tmp_path, "c.csv", "forum,category\nclay,a\nClay,b\n"), Encoding())
    with pytest.raises(InputError, match="columns word and label"):
        read_test_set(saved(tmp_path, "t.csv", "a,b\nraku,maybe\n"), *HOW)


@pytest.mark.parametrize(("mode", "expected"), [("merge", [True]), ("keep", [False, True])])
def test_repeated_test_rows(tmp_path, mode, expected):
    table = saved(tmp_path, "t.csv", "word,label\nraku,0\nraku,1\n")
    labels = load_test_set(table, validated({"evaluation": {"repeated_rows": mode}}))
    assert labels["label"].to_list() == expected


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("word,label,bob", ["1,1", "0,0"], {"label", "bob"}),
        ("word,is_slang", ["1", "0"], {"is_slang"}),
        ("word,label,label_confident", ["1,1", "0,0"], {"label"}),
        ("word,label,racist", ["in-group,no", "no,yes"], {"label"}),
        ("word,label,derogatory", ["1,1", "0,0"], None),
        ("word,label,bob", ["in-group,no", "no,no"], None),
    ],
)
def test_a_column_is_an_annotator_or_is_not_or_is_asked_about(tmp_path, header, rows, expected):
    path = saved(tmp_path, "s.csv", f"{header}\nraku,{rows[0]}\npot,{rows[1]}\n")
    if expected:
        assert labels_in(path).keys() == expected
    else:
        with pytest.raises(InputError, match="may be an annotator's"):
            read_sheet(path, *HOW)


@pytest.mark.parametrize(("expert", "tied"), [([], {}), (["bo.csv"], {"slip": False})])
def test_sheets_become_a_test_set(tmp_path, expert, tied):
    sheets = [
        saved(
            tmp_path,
            "ann.csv",
            "word,label\nraku,cultural export\nslip,in-group\npot,no\nkiln,no\n",
        ),
        saved(tmp_path, "bo.csv", "word,label\nraku,In-Group\nslip,no\npot,no\nash,\n"),
    ]
    settings = validated({"annotation": {"expert": expert}})
    verdicts = merge_annotations(sheets, pl.DataFrame({"word": ["kiln"]}), settings)
    assert dict(verdicts.labels.rows()) == {"raku": True, "pot": False, "kiln": True} | tied
    assert verdicts.agreement["kappa"] == pytest.approx(0.4)
    assert verdicts.disagreements["word"].to_list() == ["slip"]


def test_a_sheet_keeps_text_as_text_and_survives_a_changed_word(tmp_path):
    (tmp_path / "s.xlsx").write_bytes(workbook({"true": ["=1+1 true", "=forum"]}, False))
    book = openpyxl.load_workbook(tmp_path / "s.xlsx")
    assert [(cell.value, cell.data_type) for cell in book.active[2][3:5]] == [
        ("=1+1 true", "s"),
        ("=forum", "s"),
    ]
    book.active["B2"], book.active["C2"] = "WAHR", "no"
    book.save(tmp_path / "s.xlsx")
    assert labels_in(tmp_path / "s.xlsx") == {"label": {"true": "no"}}


def test_names_are_hidden_in_examples():
    hidden = hide_names("Ask Kiln_7, Ann Lee or zed's cat", {"kiln_7", "ann lee", "zed"})
    assert hidden == "Ask [member], [member] or [member]'s cat"
    assert hide_names("“zed”/[Zed]—zed😀", {"zed"}) == "“[member]”/[[member]]—[member]😀"


TABLE = b"word,origin\nraku,prior\nslip,ours\n"
UNTIDY = b'word,origin,note\nraku,,a 5" bowl\nslip,ours,a,b\n'


@pytest.fixture(scope="module")
def server():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        opened.writestr("v.txt", "the 0.1 0.2\n, 0.3 0.4\n")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            others = {"/corrupt": TABLE.upper(), "/zip": archive.getvalue(), "/untidy": UNTIDY}
            body = others.get(self.path, TABLE)
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:9] if self.path == "/cut" else body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_rows_are_chosen_from_an_untidy_table_in_any_folder(tmp_path, server):
    (folder := tmp_path / "study[1]").mkdir()
    download({"url": f"{server}/untidy", "rows_where": {"origin": ""}}, folder / "f.csv")
    assert read_word_list(folder / "f.csv", *HOW) == ["raku"]


def test_downloads(tmp_path, server, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    file, pinned = tmp_path / "file", {"sha256": hashlib.sha256(TABLE).hexdigest()}
    for path, pin, cause in (
        ("corrupt", pinned, "SHA256"),
        ("cut", {}, "Incomplete"),
        ("gone", {}, "404"),
    ):
        with pytest.raises(InputError, match=cause):
            download({"url": f"{server}/{path}"} | pin, file)
        assert not list(tmp_path.iterdir())
    download({"url": f"{server}/good"} | pinned, file)
    assert file.read_bytes() == TABLE
    download({"url": f"{server}/good", "rows_where": {"origin": "prior"}}, file)
    assert read_word_list(file.rename(tmp_path / "f.csv"), *HOW) == ["raku"]
    download({"url": f"{server}/zip", "first_words_of": "v.txt"}, file)
    assert file.read_text() == "the\n,\n"
