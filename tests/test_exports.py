"""Platforms' own exports, nested JSON, archives and markup. All text and names are invented."""

import contextlib
import json
import random
import re
import sqlite3
import zipfile

import polars as pl
import pytest
import yaml

from listn.inputs import bundled
from listn.messages import InputError
from listn.sources import json_records, json_stream
from listn.store import slots
from listn.text.tokeniser import Tokeniser
from support import APRIL, Project, comment, ndjson, prose, read_corpus, study_of

ISO = "2018-04-01T00:00:00Z"


def telegram(**parts):
    known = {"id": 1, "type": "message", "date": "2018-04-01T02:00:00", "from": "Orvandel"}
    return known | {"date_unixtime": str(APRIL), "from_id": "user7", "text": "theirs"} | parts


def discord(is_bot=False, **parts):
    author = {"id": "7", "name": "orvandel", "nickname": "Orv", "isBot": is_bot}
    known = {"id": "1", "type": "Reply", "timestamp": ISO, "timestampEdited": None}
    return known | {"content": "theirs", "author": author} | parts


def tweet(**parts):
    known = {"id": "1", "conversation_id": "9", "author_id": "7", "created_at": ISO}
    return known | {"text": "theirs"} | parts


def skeet(text="theirs"):
    author = {"did": "did:plc:a", "handle": "orvandel.bsky.social"}
    return {"uri": "at://a/1", "author": author, "record": {"text": text}, "indexedAt": ISO}


def toot(is_bot=False, **parts):
    account = {"id": "7", "acct": "orvandel", "bot": is_bot}
    return {"id": "1", "created_at": ISO, "content": "theirs", "account": account} | parts


def slack(**parts):
    return {"type": "message", "ts": f"{APRIL}.0002", "user": "U7", "text": "theirs"} | parts


def jetstream(kind="post", **record):
    commit = {"operation": "create", "collection": f"app.bsky.feed.{kind}", "rkey": "1"}
    known = {"did": "did:plc:a", "time_us": APRIL * 10**6, "kind": "commit"}
    return known | {"commit": commit | {"record": record}}


def discourse(**parts):
    known = {"id": 1, "username": "orvandel", "user_id": 7, "created_at": ISO, "topic_id": 9}
    return known | {"post_number": 1, "post_type": 1, "cooked": "theirs"} | parts


QUOTED = [{"type": "blockquote", "text": "theirs"}, "my ", {"type": "bold", "text": "raku"}]
RETWEET = [{"type": "retweeted", "id": "2"}]
# Each has one post, "my raku" in April by Orvandel. Its files, its community, and what is dropped.
EXPORTS = {
    "Telegram": (
        {
            "result.json": {
                "contacts": {"list": [{"first_name": "Ulmreth", "date": ISO}]},
                "chats": {
                    "list": [
                        {
                            "messages": [
                                telegram(text=QUOTED),
                                telegram(type="service"),
                                telegram(forwarded_from=None),
                            ],
                            "name": "Pottery",
                        }
                    ]
                },
            },
            "files/sent.pdf": "%PDF-",
        },
        "pottery",
        {"notice": 1, "repost": 1},
    ),
    "Discord": (
        {
            "a.json": {
                "channel": {"type": "GuildPublicThread", "category": "pottery", "name": "Help"},
                "messages": [
                    discord(content="my raku <:pot:12>"),
                    discord(True),
                    discord(type="Call"),
                ],
            },
            "b.json": {"channel": {"name": "quiet"}, "messages": []},
        },
        "pottery",
        {"notice": 1, "bot": 1},
    ),
    "Discord CSV": (
        {
            "Makers - Talk - pottery [12] [part 2].csv": (
                f"AuthorID,Author,Date,Content,Attachments\n7,orvandel,{ISO},my raku,\n"
                f"8,ulmreth,{ISO},Pinned a message.,\n9,Deleted User,{ISO},a,"
            )
        },
        "pottery",
        {"notice": 1, "deleted_author": 1},
    ),
    "4CAT": (
        {
            "a.csv": "id,thread_id,chat,author,author_username,author_is_bot,body,unix_timestamp,"
            f"timestamp_forwarded_from\n1,c,pottery,7,orvandel,no,my raku,{APRIL},\n"
            f"2,c,pottery,8,a,yes,theirs,{APRIL},\n3,c,pottery,9,b,no,theirs,{APRIL},{ISO}"
        },
        "pottery",
        {"bot": 1, "repost": 1},
    ),
    "4chan": (
        {
            "9.json": {
                "posts": [
                    {"no": 9, "resto": 0, "time": APRIL, "name": "Anonymous", "com": "theirs"},
                    {"no": 10, "resto": 9, "time": APRIL, "name": "Orvandel", "id": "Qx7"}
                    | {
                        "com": '<a class="quotelink">&gt;&gt;9</a><br>'
                        '<span class="quote">&gt;my ra<wbr>ku</span>'
                    },
                ]
            }
        },
        "(none)",
        {"anonymous": 1},
    ),
    "X": (
        {
            "pages.jsonl": {
                "data": [tweet(note_tweet={"text": "my raku"}), tweet(referenced_tweets=RETWEET)],
                "includes": {
                    "users": [{"id": "7", "username": "orvandel"}],
                    "tweets": [tweet(id="2")],
                },
            }
        },
        "(none)",
        {"repost": 1},
    ),
    "twarc": (
        {
            "a.jsonl": (
                tweet(text="my raku", author={"username": "orvandel"}),
                tweet(referenced_tweets=[tweet(type="retweeted")]),
            )
        },
        "(none)",
        {"repost": 1},
    ),
    "Jetstream": (
        {
            "a.jsonl": (
                {"did": "did:plc:a", "time_us": 1, "kind": "identity"}
                | {"identity": {"handle": "orvandel.bsky.social"}},
                jetstream(text="my raku", createdAt="0001-01-01T00:00:00Z"),
                jetstream("repost"),
                jetstream("like"),
            )
        },
        "(none)",
        {"repost": 1, "notice": 2},
    ),
    "Bluesky": (
        {
            "a.json": {
                "feed": [
                    {
                        "post": skeet("my raku") | {"embed": {"record": skeet()}},
                        "reply": {"root": skeet()},
                    },
                    {"post": skeet(), "reason": {"by": {"did": "did:plc:b"}}},
                ]
            }
        },
        "(none)",
        {"repost": 1},
    ),
    "Mastodon": (
        {"a.json": [toot(content="<p>my #<span>raku</span></p>"), toot(reblog=toot()), toot(True)]},
        "(none)",
        {"repost": 1, "bot": 1},
    ),
    "yt-dlp": (
        {
            "a.info.json": {
                "title": "theirs",
                "comments": [
                    {"id": "a.b", "parent": "a", "author_id": "UC7", "author": "@orvandel"}
                    | {"text": "my raku", "timestamp": APRIL, "like_count": 0}
                ],
                "channel": "Pottery",
            },
            "b.info.json": {
                "id": "b",
                "title": "No comments",
                "extractor": "youtube",
                "formats": [],
            },
        },
        "pottery",
        {},
    ),
    "YouTube Data Tools": (
        {
            "a.csv": "id,publishedAt,authorName,text,authorChannelId,isReplyTo\n"
            f"1,{ISO},@orvandel,my<br>raku,UC7,"
        },
        "(none)",
        {},
    ),
    "Discourse": (
        {
            "a.json": {
                "post_stream": {
                    "posts": [discourse(cooked="<p>my raku</p>"), discourse(post_type=3)],
                    "stream": [1],
                },
                "category_id": 4,
            }
        },
        "4",
        {"notice": 1},
    ),
    "Slack": (
        {
            "users.json": [{"id": "U7", "name": "o", "profile": {"real_name": "Orvandel"}}],
            "channels.json": [{"name": "pottery"}],
            "pottery/2018-04-01.json": [
                slack(
                    text="<@U8> <https://example.org|my raku> <#C1|theirs>", attachments=[slack()]
                ),
                slack(subtype="channel_join"),
                slack(bot_id="B1"),
            ],
        },
        "pottery",
        {"notice": 1, "bot": 1},
    ),
    "RedditExtractoR": (
        {
            "a.csv": ",url,author,date,timestamp,upvotes,golds,comment,comment_id\n"
            f"1,https://www.reddit.com/r/Pottery/comments/z/t/,"
            f"orvandel,2018-04-01,{APRIL},1,0,my raku,1_1"
        },
        "pottery",
        {},
    ),
    "filter_file.py, CSV": (
        {
            "a.csv": '1,2018-04-01,My,u/orvandel,https://www.reddit.com/r/Pottery/comments/z/t/,"\nraku"'
        },
        "pottery",
        {},
    ),
    "filter_file.py, text": (
        {
            "a.txt": (
                comment(0, author="orvandel", body="my raku"),
                comment(1, body="RT @a: theirs"),
            )
        },
        "pottery",
        {"repost": 1},
    ),
}


def as_text(content, indent):
    if isinstance(content, tuple):
        return "\n".join(map(json.dumps, content))
    return content if isinstance(content, str) else json.dumps(content, indent=indent)


def words_of(*texts):
    tokens = Tokeniser().split(pl.Series(texts))
    return " ".join(tokens.words.gather(tokens.ids))


@pytest.fixture
def small_window(monkeypatch):
    """So that small documents are streamed as huge ones are."""
    monkeypatch.setattr(json_stream, "WINDOW", 256)


@pytest.mark.parametrize("form", ["folder", "zip", "streamed"])
@pytest.mark.parametrize("platform", EXPORTS)
def test_only_a_members_own_words_are_read(tmp_path, platform, form, request):
    files, community, dropped = EXPORTS[platform]
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"export/{name}", as_text(content, None if form == "zip" else 1))
    if form != "zip":
        zipfile.ZipFile(path).extractall(path := tmp_path / "unpacked")
    if form == "streamed":
        request.getfixturevalue("small_window")
    account, posts = read_corpus(path)
    assert (account["dropped"], posts["community"].to_list()) == (dropped, [community])
    assert (words_of(*posts["text"]), posts["time"][0]) == ("my raku", APRIL)
    accounts = study_of([path]).get(slots.CENSUS).accounts.collect()
    assert "orvandel" in accounts.filter(author=posts["author"][0])["name"].str.to_lowercase()


def random_threads(rng):
    """A document, and each post's text with its community and its first post."""
    expected, key = {}, rng.choice(["replies", "children", "below"])

    def post(depth, forum, first):
        text = f"post {len(expected)} " + rng.choice(['"', "\\", "]}", "é\n", "🏺"])
        expected[text] = (forum, first := first or text)
        replies = [
            post(depth + 1, forum, first)
            for _ in range(rng.randrange(3) * (depth < 4) or depth == 0)
        ]
        held = rng.choice([replies, dict(enumerate(replies)), {"data": {"items": replies}}])
        own = {
            "who": {"account": {"nick": "a"}},
            "date": APRIL,
            "text": text,
            "score": float("nan"),
        }
        copy = {"quoted": [own | {"text": "theirs"}]}
        return dict(rng.sample([*(own | copy | {key: held}).items()], 6))

    forums = [
        dict(rng.sample([("forum", name), ("threads", [post(0, name, None) for _ in range(3)])], 2))
        for name in "ab"
    ]
    return forums, expected


def write_json(path, values, rng):
    form = rng.choice(["lines", "array", "object", "joined"])
    texts = [json.dumps(one, indent=None if form == "lines" else 1) for one in values]
    whole = {"array": values, "object": {"all": values}}
    path.write_text(json.dumps(whole[form]) if form in whole else "\r\n".join(texts))
    return path


@pytest.mark.parametrize("seed", range(24))
def test_every_nested_post_is_read_with_what_it_inherits(tmp_path, seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(json_stream, "WINDOW", rng.choice([40, 300, 2**20]))
    forums, expected = random_threads(rng)
    path = write_json(tmp_path / "posts.json", forums, rng)
    account, posts = read_corpus(path, columns={"author": "Who.account.nick"})
    assert account["posts_read"] == posts.height == len(expected)
    threads = dict(posts.select("text", "thread").rows())
    assert posts["thread"].n_unique() == 6
    for text, community in posts.select("text", "community").rows():
        assert (community, threads[text]) == (expected[text][0], threads[expected[text][1]])


def test_replies_that_first_come_after_the_sample_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "SAMPLE_RECORDS", 2)
    records = [comment(0), comment(1, replies=[]), comment(2, replies=[comment(3)])]
    assert read_corpus(ndjson(tmp_path / "a.ndjson", records))[0]["posts_kept"] == 4
    pl.DataFrame(records[2:]).write_parquet(tmp_path / "a.parquet")
    for table in ([tmp_path / "a.parquet"], pl.DataFrame(records[2:])):
        with pytest.raises(InputError, match="`replies` holds more posts"):
            study_of(table).posts()


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_document_gives_posts_or_a_plain_error(tmp_path, seed, small_window):
    rng, path, refused = random.Random(seed), tmp_path / "a.json", 0
    documents = [
        one for files, *_ in EXPORTS.values() for one in files.values() if not isinstance(one, str)
    ]
    pieces = [*'{}[]",:\\\n\0', "null", "[]", "{}", "1e999", "\\ud83d", "[" * 300, ""]
    for _ in range(40):
        text = as_text(rng.choice(documents), rng.choice([None, 1]))
        values = [found.span(1) for found in re.finditer(r': ("[^"]*"|\d+)', text)]
        start, end = rng.choice(values) if rng.random() < 0.6 else [rng.randrange(len(text))] * 2
        path.write_text(text[:start] + rng.choice(pieces) + text[end:] * (rng.random() < 0.9))
        try:
            read_corpus(path)
        except InputError as error:
            refused += 1
            assert "a.json" in str(error) or "posts" in str(error)
    assert 0 < refused < 40


HIDING = [
    ("<blockquote>", "</blockquote>"),
    ('<aside class="quote" data-username="theirs">', "</aside>"),
    ('<span class="invisible">', "</span>"),
    ('[QUOTE="theirs [x], post: 2"]', "[/QUOTE]"),
    ("[quote=theirs:1a2b]", "[/quote:1a2b]"),
    ("[attach type=full]", "[/attach]"),
]
SHOWING = [
    ("<p>", "</p>"),
    ("<a href='x?a=1&amp;b'>", "</a>"),
    ("[b]", "[/b]"),
    ("[glow=red]", "[/glow]"),
]


@pytest.mark.parametrize("seed", range(4))
def test_nested_markup_leaves_exactly_the_own_words(seed):
    rng = random.Random(seed)

    def marked_up(depth, sign):
        parts, own = [], []
        for _ in range(rng.randrange(1, 4)):
            start, end = rng.choice([pair for pair in HIDING + SHOWING if pair[0][0] == sign])
            word = f"w{rng.randrange(99)}"
            inner, words = marked_up(depth - 1, sign) if depth else (word, [word])
            parts.append(f"{start} {inner} {end} {word} ")
            own += words * ((start, end) in SHOWING) + [word]
        return "".join(parts), own

    for sign in "<[" * 15:
        text, own = marked_up(rng.randrange(3), sign)
        if "<p>" not in text or "invisible" not in text:  # a paragraph cannot lie in a span
            assert words_of(text) == " ".join(own), text


def test_any_markup_is_cleaned_and_spoils_no_other_post():
    rng = random.Random(0)
    pieces = [part for pair in HIDING + SHOWING for part in pair] + [*"<>[]&\"'=\0\n", "<!--", "a"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(30))) for _ in range(1000)]
    texts += [f"<br>[/b]{piece * 20_000} own" for piece in ("<b>", "[quote]", "<a b", '[a="', "<")]
    tokens = Tokeniser().split(pl.Series([one for text in texts for one in (text, "<p>mine</p>")]))
    assert (tokens.lengths[1::2] == 1).all() and tokens.counts()[tokens.words.index_of("own")] == 5


@pytest.mark.parametrize(
    "mail",
    [
        "On Mon, 2 Apr 2018 at 10:00, Ulmreth <u@example.org>\nwrote:\n"
        "> theirs\n\nmy raku\n-- \nOrv\nPotter",
        "Ulmreth Kovash writes:\r\n\r\n> theirs\r\nmy raku\r\n--\r\nOrv",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\nmy raku\n"
        "-----BEGIN PGP SIGNATURE-----\nVersion: GnuPG\n\niQEz\n-----END PGP SIGNATURE-----",
        "my raku\n-----Original Message-----\nFrom: Ulmreth\n\ntheirs",
        f"my raku\n{'_' * 47}\nPottery mailing list\npottery@example.org",
    ],
)
def test_a_mail_leaves_only_its_own_words(mail):
    assert words_of(mail) == "my raku"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.sqlite", None, "SQLite"),
        ("dump", None, "SQLite"),
        ("Posts.xml", "<posts/>", "XML"),
        ("posts", '<?xml version="1.0"?>', "XML"),
        ("chat.txt", "[14.01.23, 12:05:07] Orv: hello", "WhatsApp"),
        ("RC.zst_blocks", "a", "zst_blocks"),
        ("a.json", "{'author': 'a'}\n{'author': 'b'}", "Python's printout"),
        ("a.json", "author,time,text\na,b,c", r"end its name in \.csv"),
        (
            "a.json",
            '{"posts": [\n{"by": "a", "said": "b"},\n{"by": "a", "said": "b"}]}',
            "by, said",
        ),
        ("a.csv", "author,time,text\na,1,b\na,2,b", "cannot be read as a date"),
    ],
)
@pytest.mark.parametrize("in_folder", [False, True])
def test_a_file_that_is_not_read_is_named_for_what_it_is(tmp_path, name, content, cause, in_folder):
    if content:
        (tmp_path / name).write_text(content)
    else:
        with contextlib.closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute("create table posts (text)")
    with pytest.raises(InputError, match=cause) as error:
        read_corpus(tmp_path if in_folder else tmp_path / name)
    assert not {"bad_records", "corrupt", "not valid"} & {
        *str(error.value).replace("`", " ").split()
    }


def test_a_community_is_one_however_its_accents_are_stored(tmp_path):
    path = ndjson(
        tmp_path / "a.ndjson", [comment(0, subreddit="Café"), comment(1, subreddit="cafe\u0301")]
    )
    assert read_corpus(path, communities=["CAFE\u0301"])[0]["posts_per_community"] == {"café": 2}


def test_many_small_files_give_what_one_does_and_a_fault_names_its_own(tmp_path):
    records = [comment(n, created_utc=APRIL + 40_000 * n) for n in range(120)]
    (tmp_path / "many").mkdir()
    files = [ndjson(tmp_path / f"many/{n}.json", records[n::40] + records[:1]) for n in range(40)]
    many, one = (
        read_corpus(path)[1] for path in (tmp_path / "many", ndjson(tmp_path / "a", records))
    )
    assert len(bundled(files)) == 1 and many.sort("time").drop("record").equals(one.drop("record"))
    ndjson(files[17], [comment(0), comment(1, created_utc="soon")])
    with pytest.raises(InputError, match=r"17\.json, line 2"):
        read_corpus(tmp_path / "many")


def test_init_writes_a_config_that_runs_for_an_anonymous_board_in_german(tmp_path):
    rng = random.Random(0)
    with zipfile.ZipFile(tmp_path / "board.zip", "w") as archive:
        for thread in range(1, 25):
            posts = [
                {"no": 100 * thread + n, "resto": thread, "time": APRIL + n, "name": "Anonymous"}
                | {"com": f"&gt;glorbit<br>{prose(rng, 'de', 30)}"}
                for n in range(5)
            ]
            archive.writestr(f"{thread}.json", json.dumps({"posts": posts}))
    with pytest.raises(InputError, match="corpus.anonymous: thread"):
        read_corpus(tmp_path / "board.zip")
    shown = Project(tmp_path, {}).listn("init", "study", "board.zip")
    assert "Layout: 4chan API" in shown and "text = com" in shown and shown.count("›glorbit") == 3
    settings = yaml.safe_load((tmp_path / "study/config.yaml").read_text())
    project = Project(tmp_path / "study", settings)
    project.build("vocabulary.parquet")
    assert project.table("vocabulary.parquet").filter(word="glorbit").row(0) == ("glorbit", 120, 24)
    assert settings["language"] == "de" and "is kept" in project.listn("init", ".", "../board.zip")


def post(text, **parts):
    return {"author": "a", "date": ISO, "text": text} | parts


CHAN = {"no": 1, "resto": 0, "time": APRIL, "name": "a", "com": "one"}
MENTION = {"content": "one @Ulmreth Kovash two", "mentions": [{"nickname": "Ulmreth Kovash"}]}


@pytest.mark.parametrize(
    ("records", "columns"),
    [
        ([CHAN | {"last_replies": [CHAN | {"no": 2, "com": "two"}]}], {}),
        ([slack(text="one", replies=[{"ts": "1"}], thread_replies=[slack(text="two")])], {}),
        ([post("one", embed=tweet()), post("two", copy_history=[post("theirs")])], {}),
        ([post("one"), post("two"), post("theirs", fwd_from={"date": ISO})], {}),
        ([post("one", thread_posts=[])] * 3 + [post("", thread_posts=[post("two")])], {}),
        ([{"user": "a", "posts": [{"date": ISO, "text": text} for text in ("one", "two")]}], {}),
        (
            [post("one", comments=[{"by": "b", "date": ISO, "text": "two"}])],
            {"author": "author or by"},
        ),
        ([discord(**MENTION)], {}),
    ],
)
def test_replies_are_read_and_copies_are_not(tmp_path, records, columns, monkeypatch):
    monkeypatch.setattr(json_records, "SAMPLE_RECORDS", 3)
    _, posts = read_corpus(ndjson(tmp_path / "a.jsonl", records), columns=columns)
    assert words_of(*posts["text"]) == "one two"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (
            {"title": "t", "author": "a", "posts": [{"by": "b", "date": ISO, "text": "c"}]},
            "no author",
        ),
        (
            {"title": "t", "date": ISO, "posts": [{"author": "b", "at": ISO, "text": "c"}]},
            "no time",
        ),
        (post("a", comments=[{"by": "b", "at": ISO, "text": "c"}]), "author or NAME"),
        (post("a", comments=[{"author": "b", "date": ISO, "said": "c"}]), "text or NAME"),
        ({"author": "a", "date": ISO, "post": 44, "content": {"rendered": "b"}}, "only numbers"),
    ],
)
def test_a_post_never_takes_anothers_field_or_goes_uncounted(tmp_path, record, cause):
    with pytest.raises(InputError, match=cause):
        read_corpus(ndjson(tmp_path / "a.jsonl", [record] * 2))


@pytest.mark.parametrize(
    "text",
    [
        "<div>\n\n\t<blockquote>\n\n\t<p>theirs</p></blockquote>\n\n\t<p>my raku</p>\n</div>",
        "[quote=[POT]Ulmreth](theirs)\n> theirs\n-- \ntheirs[/quote](my) raku",
        '<!-- theirs --><p>my <a data-mentionid="1">@Orv Kovash</a>'
        '<img alt="a > b">raku<o:p></o:p></p>',
        "<t>my raku</t>",
        "my raku\n\nFrom: Ulmreth\nSent: Monday\nTo: all\nSubject: pots\n\ntheirs",
        "Quoting Ulmreth (2018-04-02)\n> theirs\nmy raku\n\nSent from my phone",
    ],
)
def test_rules_for_lines_cut_no_markup(text):
    assert words_of(text) == "my raku"


def test_a_mails_sender_is_their_address(tmp_path):
    senders = ["Orv Kovash <o@example.org>", '"Kovash, Orv" <O@example.org>']
    sent = {"From": senders, "Date": "Sat, 31 Mar 2018 20:00:00 -0400 (EDT)", "Body": ["a", "b"]}
    pl.DataFrame(sent).write_csv(tmp_path / "a.csv")
    _, posts = read_corpus(tmp_path / "a.csv")
    assert posts.select("author", "time").unique().rows() == [("o@example.org", APRIL)]
