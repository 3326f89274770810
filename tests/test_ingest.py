import bz2
import csv
import gzip
import hashlib
import io
import json
import lzma
import random
from datetime import UTC, datetime

import openpyxl
import polars as pl
import pytest

from listn.messages import InputError
from listn.settings import validated
from listn.sources import json_records
from listn.sources.nesting import REPLY_KEYS
from listn.sources.posts import PostReader
from listn.sources.streams import MAX_RECORD_BYTES, Allowance, zstd
from listn.store.paths import BOTS
from support import APRIL, comment, ndjson, read_corpus


def wide_window(data):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(data) + packer.flush()


PACKERS = {
    "": bytes,
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": wide_window,
}


def iso(post):
    return f"{datetime.fromtimestamp(post['created_utc'], UTC):%Y-%m-%d %H:%M:%S}"


LAYOUTS = {
    "pushshift": lambda p: p,
    "ribeiro": lambda p: {
        **{"author": p["author"], "date_post": p["created_utc"], "id_post": p["id"]},
        **{"subreddit": p["subreddit"], "text_post": p["body"], "thread": p["link_id"]},
    },
    "convokit": lambda p: {
        **{"id": p["id"], "user": p["author"], "root": p["link_id"], "text": p["body"]},
        **{"timestamp": p["created_utc"], "subreddit": p["subreddit"]},
    },
    "watchful": lambda p: {
        **{"author": "u/" + p["author"], "score": 1, "created": iso(p), "body": p["body"]},
        "link": f"https://www.reddit.com/r/{p['subreddit']}/comments/{p['link_id'][3:]}/_/{p['id']}/",
    },
    "table": lambda p: {
        **{"User Name": p["author"], "DATE": iso(p), "Message": p["body"]},
        **{"Forum": p["subreddit"], "Thread ID": p["link_id"], "ID": p["id"]},
    },
}


def write(folder, records, container, packing=""):
    path, rows = (
        folder / f"posts.{container}",
        [list(records[0]), *(list(r.values()) for r in records)],
    )
    if container == "parquet":
        pl.DataFrame(records).write_parquet(path)
        return path
    if container == "xlsx":
        book = openpyxl.Workbook()
        for row in [["An export"], [], *rows]:
            book.active.append(row)
        book.save(path)
        return path
    if container in ("csv", "tsv"):
        out = io.StringIO()
        csv.writer(out, delimiter=";" if container == "csv" else "\t").writerows(
            [["Title"], [], *rows, []]
        )
        text = "\ufeff" + out.getvalue()
    elif container == "json":
        text = json.dumps(records, indent=1)
    else:
        text = "\r\n".join(map(json.dumps, records))
    path = path.with_name(path.name + packing)
    path.write_bytes(PACKERS[packing](text.encode()))
    return path


@pytest.mark.parametrize("container", ["ndjson", "json", "csv", "tsv", "parquet", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_in_any_container_gives_the_same_posts(tmp_path, layout, container):
    rng = random.Random(layout + container)
    pieces = ["null", "NA", "café", '"quoted"', "a,b;c", "two\nlines", "12e345", "tab\there", "ё"]
    posts = [
        comment(
            n,
            author=rng.choice(["ann", "bo", "007", "[deleted]"]),
            subreddit=rng.choice(["Pottery", "glaze"]),
            created_utc=APRIL + rng.randrange(10**7),
            link_id=f"t3_s{rng.randrange(3)}",
            body=" ".join(rng.choices(pieces, k=rng.randint(1, 4))),
        )
        for n in range(30)
    ]
    records = [LAYOUTS[layout](post) for post in posts + posts[:4]]
    account, kept = read_corpus(write(tmp_path, records, container, rng.choice(list(PACKERS))))
    expected = {
        (p["author"], p["created_utc"], f"{p['subreddit'].lower()}/{p['link_id'][3:]}", p["body"])
        for p in posts
        if p["author"] != "[deleted]"
    }
    assert set(kept.select("author", "time", "thread", "text").rows()) == expected
    assert (account["posts_read"], account["posts_kept"]) == (34, len(expected))


@pytest.mark.parametrize(
    ("container", "packing"),
    [
        ("json", ""),
        ("parquet", ""),
        ("xlsx", ""),
        ("csv", ".gz"),
        *(("ndjson", p) for p in PACKERS),
    ],
)
@pytest.mark.parametrize("share", [0, 0.5, 0.98])
def test_a_cut_file_is_an_error_that_names_it(tmp_path, container, packing, share):
    path = write(tmp_path, [comment(n) for n in range(201)], container, packing)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match=path.name):
        read_corpus(path)


@pytest.mark.parametrize("line", [b'{"id": "c', b"[1]", b'{"author": "caf\xe9"}', b"7"])
def test_a_malformed_record_names_its_line_unless_allowed(tmp_path, line):
    good = json.dumps(comment(1)).encode()
    path = tmp_path / "posts.ndjson"
    path.write_bytes(b"\n".join([good, b"", line, good.replace(b"c1", b"c2")]))
    with pytest.raises(InputError, match="line 3.*corpus.bad_records"):
        read_corpus(path)
    assert read_corpus(path, bad_records=1)[0]["dropped"] == {"malformed": 1}


def test_a_ragged_row_names_its_line(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text(f'author,time,text\na,{APRIL},"x\ny"\nb,{APRIL},one, two\n')
    with pytest.raises(InputError, match="line 4: it has 4 cells"):
        read_corpus(path)


def test_oddities_of_real_dumps_are_read(tmp_path):
    records = [
        comment(0, created_utc=str(APRIL), score=float("nan")),
        comment(1, created_utc=APRIL + 0.5, body="half \ud83d", id=7),
        comment(2, body="nul\0inside"),
    ]
    path = ndjson(tmp_path / "posts.ndjson", records)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\n\0\0"))
    assert read_corpus(path)[0]["posts_kept"] == 3


def test_an_encoding_is_never_guessed(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_bytes(f"author,time,text\na,{APRIL},café\n".encode("cp1252"))
    with pytest.raises(InputError, match="corpus.encoding"):
        read_corpus(path)
    assert read_corpus(path, encoding="cp1252")[1]["text"].to_list() == ["café"]


def test_columns_are_named_or_asked_for(tmp_path):
    record = {"who": {"nick": "ann"}, "time": APRIL, "said": "hello"}
    path = ndjson(tmp_path / "posts.ndjson", [record])
    with pytest.raises(InputError, match="no author column.*corpus.columns"):
        read_corpus(path)
    columns = {"author": "who.nick", "text": "Said"}
    assert read_corpus(path, columns=columns)[1].select("author", "text").row(0) == ("ann", "hello")
    with pytest.raises(InputError, match="`typo` as the thread"):
        read_corpus(path, columns=columns | {"thread": "typo"})


@pytest.mark.parametrize("order", [1, -1])
def test_the_fullest_copy_of_a_post_wins(tmp_path, order):
    opening = {
        "id": "c0",
        "author": "kiln0",
        "subreddit": "pottery",
        "created_utc": APRIL,
        "title": "Help",
    }
    first = ndjson(
        tmp_path / "a.ndjson", [comment(0, body="[removed]"), opening | {"selftext": "[removed]"}]
    )
    second = ndjson(tmp_path / "b.ndjson", [comment(0), opening | {"selftext": "it cracked"}])
    _, kept = read_corpus(*[first, second][::order])
    assert set(kept.select("thread", "text").rows()) == {
        ("pottery/s1", "a wobbly pot 0"),
        ("pottery/c0", "Help\n\nit cracked"),
    }


@pytest.mark.parametrize(
    ("header", "rows", "texts"),
    [
        ("id,thread,text", ["NA,NA,one", "NA,NA,two"], {"one", "two"}),
        ("post_id,comment_id,text", ["1,1,one", "1,2,two"], {"one", "two"}),
        (
            "id,link_id,title,body",
            ["c1,t3_s1,Theirs,mine", "s2,t3_s2,My,pot"],
            {"mine", "My\n\npot"},
        ),
        ("id,num_comments,title,text", ["s1,0,Only a title,"], {"Only a title"}),
    ],
)
def test_columns_of_ordinary_exports_lose_and_add_nothing(tmp_path, header, rows, texts):
    path = tmp_path / "posts.csv"
    lines = [f"author_id,username,created_utc,{header}", *(f"7,ann,{APRIL},{row}" for row in rows)]
    path.write_text("\n".join(lines))
    assert set(read_corpus(path)[1].select("author", "text").rows()) == {("ann", t) for t in texts}


def test_what_a_spreadsheet_hides_or_rounds_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: the id 1.05E.18 was rounded"):
        read_corpus(ndjson(tmp_path / "posts.ndjson", [comment(0), comment(1, id="1.05E+18")]))
    path = write(tmp_path, [comment(0)], "xlsx")
    book = openpyxl.load_workbook(path)
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(InputError, match="more than one tab"):
        read_corpus(path)


def test_forum_ids_are_unique_only_within_a_thread(tmp_path):
    post = {"author": "a", "date_post": "2018-04-01 10:00:00", "id_post": 1, "text_post": "x"}
    path = ndjson(tmp_path / "Clay.ndjson", [post | {"thread": "1"}, post | {"thread": "2"}])
    assert read_corpus(path)[0]["posts_per_community"] == {"clay": 2}


def test_convokit_takes_title_and_community_from_its_conversations(tmp_path):
    (tmp_path / "conversations.json").write_text(
        '{"s": {"meta": {"title": "Hi", "subreddit": "Clay"}}}'
    )
    said = {"speaker": "a", "conversation_id": "s", "timestamp": APRIL, "text": "there", "meta": {}}
    _, kept = read_corpus(
        ndjson(tmp_path / "utterances.jsonl", [said | {"id": "s"}, said | {"id": "r"}])
    )
    assert set(kept.select("community", "text").rows()) == {
        ("clay", "Hi\n\nthere"),
        ("clay", "there"),
    }


def test_every_dropped_post_has_its_reason(tmp_path):
    records = [
        comment(0, author="Abbot"),
        comment(1, author="Pottery-ModTeam"),
        comment(2, author="helper", body="Tips.\n\n^(I am a bot, beep)"),
        comment(3, author="helper"),
        comment(4, body="do you think I am a bot?"),
        comment(5, body="> I am a bot.\n\nno kidding"),
        comment(6, body="[ Removed by Reddit ]"),
        comment(7, author=None),
        comment(8, created_utc=None),
        comment(9, created_utc=APRIL - 1),
        comment(10, subreddit="other"),
        comment(11, subreddit="u_kiln11"),
    ]
    path = ndjson(tmp_path / "posts.ndjson", records)
    account, _ = read_corpus(
        path, communities=["/r/POTTERY/", "u_kiln11"], start="2018-04", end="2018-04"
    )
    assert account["dropped"] == {"bot": 3} | dict.fromkeys(
        ("removed", "deleted_author", "no_time", "outside_dates", "other_community"), 1
    )
    assert account["posts_per_community"] == {"pottery": 3, "(user profiles)": 1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps(comment(1, created_utc=0)), "1970-01 to 2018-04"),
        ('{"x":' + "[" * 10**5 + "]" * 10**5 + "}", "nested"),
        ('{"body":"' + "a" * MAX_RECORD_BYTES + '"}', "16 MiB"),
    ],
    ids=["steps", "depth", "size"],
)
def test_stated_limits_are_refused(tmp_path, line, cause):
    path = tmp_path / "posts.ndjson"
    path.write_text(f"{json.dumps(comment(0))}\n{line}\n")
    with pytest.raises(InputError, match=cause):
        read_corpus(path)


@pytest.mark.parametrize("seed", range(4))
def test_records_keep_their_lines_however_blocks_fall(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(json_records, "BLOCK_BYTES", 300)
    monkeypatch.setattr(json_records, "BLOCKS_TOGETHER", seed + 1)
    rng, path = random.Random(seed), tmp_path / "posts.ndjson"
    post = {"author": "potter", "created_utc": APRIL}
    lines = [
        json.dumps(post | {"body": f"line {n}"}) * (rng.random() > 0.05) for n in range(1, 200)
    ]
    path.write_text("\n".join(lines))
    file = json_records.JsonFile(path, b"{", {}, Allowance(path))
    found = [
        pair
        for at, column in file.blocks(["body"])
        for pair in zip(at, column("body"), strict=True)
    ]
    assert found == [(n, f"line {n}") for n, line in enumerate(lines, 1) if line]


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        *(({"score": 1}, key) for key in REPLY_KEYS),
        *(({"retrieved_on": APRIL}, key) for key in ("replies", "comments", "children")),
    ],
)
def test_replies_that_first_come_late_in_a_flat_file_are_read(tmp_path, monkeypatch, fields, key):
    monkeypatch.setattr(json_records, "SAMPLE_RECORDS", 5)
    post = {"author": "potter", "created_utc": APRIL, "subreddit": "pots", "body": "a"} | fields
    records = [*[post] * 20, post | {key: [post | {"body": "nested"}]}]
    path = tmp_path / "posts.ndjson"
    path.write_text("\n".join(map(json.dumps, records)))
    file = json_records.JsonFile(path, b"{", {}, Allowance(path))
    texts = [text for _, column in file.blocks(["body"]) for text in column("body")]
    assert texts == [*"a" * 21, "nested"]


@pytest.mark.parametrize("part", [7, 300, 10**6])
def test_checksums_are_of_whole_files_however_far_reading_had_hashed(tmp_path, monkeypatch, part):
    monkeypatch.setattr("listn.sources.posts.HASHED_AT_ONCE", part)
    paths = [tmp_path / f"{number}.ndjson" for number in range(3)]
    for number, path in enumerate(paths):
        path.write_text("\n".join(json.dumps(comment(3 * number + n)) for n in range(3)))
    reader = PostReader(paths, validated({}).corpus, BOTS)
    assert sum(map(len, reader)) == 9
    assert reader.tally().facts["checksums"] == {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths
    }
