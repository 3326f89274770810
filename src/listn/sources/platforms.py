"""The known layouts. The first that fits a file is taken, so the general ones come last.

Above each platform's stands the source that it was checked against.
"""

from typing import TYPE_CHECKING, Any

from listn.sources.layouts import FILE, FOLDER, Drop, Layout

if TYPE_CHECKING:
    from listn.sources.nesting import Node

_ANY = {
    # Handles first, then display names, then ids.
    "author": "author username user_name screen_name user.screen_name author.username author.name "
    "author_name user speaker sender poster member user.name author_id user_id user.username "
    "from",
    "name": "display_name displayname nickname nick author.nickname author.display_name "
    "author.name author_name user.name full_name real_name username user_name author",
    "time": "created_utc timestamp created_at created datetime date_time posted_at date time",
    "text": "body text message content comment post full_text selftext",
    "id": "comment_id message_id id post_id",
    "community": "subreddit community forum channel board stream group",
    "thread": "link_id thread thread_id conversation_id submission_id submission topic_id topic",
}
_NOT_OWN_WORDS = (
    "blockquote",
    "pre",
    "mention",
    "mention_name",
    "bot_command",
    "link",
    "email",
    "phone",
)


def _telegram_part(part: Any) -> str:
    if not isinstance(part, dict):
        return str(part)
    return " " if part.get("type") in _NOT_OWN_WORDS else str(part.get("text", ""))


def _telegram(post: Node) -> Node:
    """A text with any formatting is a list of parts."""
    if isinstance(parts := post.record.get("text"), list):
        post.record["text"] = "".join(map(_telegram_part, parts))
    # A forward from a deleted account has the key, but no name.
    if post.outer and "forwarded_from" in post.record:
        post.record["forwarded_from"] = "someone"
    return post


def _discord(post: Node) -> Node:
    """A mention is spelled out as a name, which may have spaces. A thread is exported like a
    channel, whose category is the channel that holds it."""
    mentions, text = post.record.get("mentions"), post.record.get("content")
    if isinstance(mentions, list) and isinstance(text, str):
        # This sign quotes all that follows it.
        post.record["content"] = text = f"\n{text}".partition("\n>>> ")[0][1:]
        names = (str(one.get("nickname")) for one in mentions if isinstance(one, dict))
        for name in sorted(names, key=len, reverse=True):
            post.record["content"] = text = text.replace(f"@{name}", " ")
    if post.outer and "Thread" in str(post.outer.inherited("channel.type")):
        post.record["(channel)"] = post.outer.inherited("channel.category")
        post.record["(thread)"] = post.outer.inherited("channel.id")
    return post


_FOURCAT = ("body", "thread_id", "unix_timestamp")
_FOURCAT_FIELDS = {"time": "unix_timestamp", "title": "subject"}
_LAST_SEGMENT, _FIRST_COMMENT = "([^/]+)$", "^([^.]+)"

PLATFORMS = (
    # tdesktop, export_output_json.cpp
    Layout(
        "Telegram Desktop",
        ("from_id actor_id", "date", "text", "type"),
        _ANY,
        {
            **{"author": "from_id actor_id", "handle": "from actor", "name": "author"},
            **{"time": "date_unixtime date", "community": "../name ../id", "thread": ""},
        },
        drops=(
            Drop("notice", "type", "^message$", unless=True),
            Drop("repost", "forwarded_from"),
            Drop("bot", "via_bot"),
        ),
        prepare=_telegram,
    ),
    # DiscordChatExporter, MessageKind.cs and PlainTextMessageExtensions.cs
    Layout(
        "DiscordChatExporter, JSON",
        ("content", "timestampEdited", "author.id"),
        _ANY,
        {
            **{"author": "author.id", "handle": "author.name", "name": "author.nickname"},
            **{"community": "(channel) ../channel.name", "thread": "(thread)"},
        },
        drops=(
            Drop("notice", "type", "^(?:Default|Reply)$", unless=True),
            Drop("repost", "reference.type", "^Forward$"),
            Drop("bot", "author.isBot", "(?i)true"),
        ),
        prepare=_discord,
    ),
    Layout(
        "DiscordChatExporter, CSV",
        ("Content", "AuthorID", "Date", "Attachments"),
        _ANY,
        {"author": "AuthorID", "handle": "Author", "community": FILE},
        {"community": r"^(?:.* - )?(.+?)(?: \[\d+\].*)?$"},
        (
            Drop(
                "notice",
                "Content",
                r"^(?:Joined the server|Pinned a message|Started a thread|Left the group"
                r"|(?:Added|Removed) (?:a recipient|.+ (?:to|from) the group)"
                r"|Started a call that lasted .+ minutes|Changed the channel (?:name|icon))\.$"
                "|^Changed the channel name: ",
            ),
        ),
    ),
    # 4CAT, `map_item` of each data source. A chat's thread_id is just the chat.
    Layout(
        "4CAT, Telegram",
        (*_FOURCAT, "chat"),
        _ANY,
        _FOURCAT_FIELDS
        | {"handle": "author_username", "name": "author_name", "community": "chat", "thread": ""},
        drops=(
            Drop("repost", "timestamp_forwarded_from"),
            Drop("repost", "author_forwarded_from_name"),
        ),
    ),
    Layout("4CAT, imageboard", (*_FOURCAT, "board"), _ANY, _FOURCAT_FIELDS, is_board=True),
    Layout(
        "4CAT",
        _FOURCAT,
        _ANY,
        _FOURCAT_FIELDS
        | {"author": "author_id author", "handle": "author", "name": "author_fullname"},
    ),
    # 4chan-API, Threads.md. `id` is the poster's, and `resto` is 0 in a thread's first post.
    Layout(
        "4chan API",
        ("resto", "no", "time"),
        _ANY,
        {
            **{"author": "trip id name", "text": "com", "title": "sub", "time": "time"},
            **{"id": "no", "thread": "resto no", "name": "name"},
            "community": f"board {FOLDER}",
        },
        {"thread": r"^([1-9]\d*)", "community": r"^([a-z\d]{1,5})$"},
        is_board=True,
    ),
    # twarc and twarc-csv; 4CAT's search_twitter.py
    Layout(
        "X API v2 or twarc",
        (
            "text",
            "author_id",
            "created_at",
            "conversation_id edit_history_tweet_ids lang referenced_tweets.type",
        ),
        _ANY,
        {
            **{"author": "author_id", "text": "note_tweet.text text"},
            **{
                "handle": "author.username author_user.username username",
                "name": "author.name author_user.name",
            },
        },
        drops=(
            Drop("repost", "referenced_tweets.type", "retweeted"),
            Drop("repost", "referenced_tweets.retweeted.id", r"\d"),
        ),
        copies=("includes.tweets",),
        people="users",
    ),
    Layout(
        "X API v1.1 or twarc",
        ("in_reply_to_status_id_str", "id_str", "user.id_str"),
        _ANY,
        {
            **{"author": "user.id_str", "handle": "user.screen_name", "name": "user.name"},
            **{"text": "extended_tweet.full_text full_text text", "id": "id_str"},
            "thread": "in_reply_to_status_id_str id_str",
        },
        drops=(Drop("repost", "retweeted_status.id_str"),),
    ),
    # atproto, app/bsky/feed/defs.json. `time_us` is the server's, where clients may claim any time.
    Layout(
        "Bluesky Jetstream",
        ("time_us", "did", "kind"),
        own={
            **{"author": "did", "handle": "identity.handle", "time": "time_us"},
            **{"text": "commit.record.text", "id": "commit.rkey"},
            "thread": "commit.record.reply.root.uri commit.rkey",
        },
        parts={"thread": _LAST_SEGMENT},
        drops=(
            Drop("repost", "commit.collection", r"^app\.bsky\.feed\.repost$"),
            Drop("notice", "commit.collection", r"^app\.bsky\.feed\.post$", unless=True),
            Drop("notice", "commit.operation", "^create$", unless=True),
            Drop("notice", "kind", "^commit$", unless=True),
        ),
    ),
    Layout(
        "Bluesky API",
        ("record.text", "author.did", "uri"),
        own={
            **{"author": "author.did", "handle": "author.handle", "id": "uri"},
            **{"name": "author.displayName author.display_name", "text": "record.text"},
            "time": "indexedAt indexed_at record.createdAt",
            "thread": "record.reply.root.uri uri",
        },
        drops=(Drop("repost", "../reason.by.did"),),
        copies=(".reply",),
    ),
    # Mastodon, status_serializer.rb. An id is one server's, and an address everyone's.
    Layout(
        "Mastodon",
        ("content", "account.acct", "created_at"),
        _ANY,
        {
            **{"author": "account.url account.id account.acct", "handle": "account.acct"},
            **{"name": "account.display_name", "thread": "in_reply_to_id id"},
        },
        drops=(Drop("repost", "reblog.id"), Drop("bot", "account.bot", "(?i)true")),
    ),
    # yt-dlp, extractor/common.py. A reply's id starts with its first comment's.
    Layout(
        "yt-dlp",
        ("parent", "author_id", "text", "author_is_uploader like_count author_thumbnail"),
        _ANY,
        {
            **{"author": "author_id", "handle": "author", "time": "timestamp"},
            **{"community": "../channel ../uploader", "thread": "id"},
        },
        {"thread": _FIRST_COMMENT},
    ),
    # youtube-comment-downloader, downloader.py. `channel` is the commenter's.
    Layout(
        "youtube-comment-downloader",
        ("cid", "time_parsed", "channel"),
        own={
            **{"author": "channel", "handle": "author", "time": "time_parsed"},
            **{"text": "text", "id": "cid", "thread": "cid"},
        },
        parts={"thread": _FIRST_COMMENT},
    ),
    # YouTube Data Tools, mod_video_comments.php
    Layout(
        "YouTube Data Tools",
        ("text", "authorChannelId", "isReplyTo"),
        _ANY,
        {
            **{"author": "authorChannelId authorName", "handle": "authorName"},
            **{"time": "publishedAt", "thread": "id"},
        },
        {"thread": _FIRST_COMMENT},
    ),
    # Discourse, app/models/post.rb: types 2 and 3 are moderators' actions.
    Layout(
        "Discourse",
        ("cooked", "post_number", "username"),
        _ANY,
        {
            **{"author": "user_id username", "handle": "username", "name": "name"},
            **{"text": "cooked", "community": "category_id ../category_id", "thread": "topic_id"},
        },
        drops=(Drop("notice", "post_type", "^[23]$"), Drop("bot", "user_id", "^-")),
    ),
    # Slack, the message event and its subtypes
    Layout(
        "Slack",
        ("text subtype", "ts", "type", "user bot_id subtype"),
        _ANY,
        {
            **{"author": "user", "handle": "user_profile.name", "name": "user_profile.real_name"},
            **{"time": "ts", "id": "ts", "thread": "thread_ts", "community": f"channel {FOLDER}"},
            "text": "text",
        },
        drops=(
            Drop("bot", "bot_id"),
            Drop("bot", "user", "^USLACKBOT$"),
            Drop(
                "notice",
                "subtype",
                "^(?:thread_broadcast|file_share|file_comment|me_message)$",
                unless=True,
            ),
        ),
    ),
    # RedditExtractoR, get_thread_content.R
    Layout(
        "RedditExtractoR",
        ("comment text", "url", "golds", "upvotes"),
        _ANY | {"text": "comment", "selftext": "text", "title": "title", "link": "url"},
        {"time": "timestamp time_stamp"},
    ),
)

_RIBEIRO = {
    "author": "author",
    "time": "date_post",
    "text": "text_post",
    "id": "id_post",
    "thread": "thread",
}
GENERAL = (
    Layout(
        "Ribeiro et al., Reddit",
        ("date_post", "text_post", "subreddit"),
        _RIBEIRO | {"community": "subreddit"},
        holds_edits=True,
    ),
    Layout("Ribeiro et al., forum", ("date_post", "text_post"), _RIBEIRO, {"community": FILE}),
    Layout(
        "ConvoKit",
        ("conversation_id root", "speaker user", "timestamp", "text"),
        _ANY
        | {
            "author": "speaker user",
            "thread": "conversation_id root",
            "community": "meta.subreddit " + _ANY["community"],
        },
    ),
    Layout(
        "Pushshift, Arctic Shift or PRAW",
        ("created_utc", "body selftext"),
        _ANY | {"text": "body", "selftext": "selftext", "title": "title", "link": "permalink"},
        mixed=True,
        holds_edits=True,
    ),
    Layout(
        "Watchful1",
        ("author", "created", "link", "score"),
        _ANY | {"text": "body", "selftext": "text", "title": "title", "link": "link"},
        holds_edits=True,
    ),
    Layout("submissions", ("title", "num_comments upvote_ratio"), _ANY | {"title": "title"}),
    Layout(
        "replies to posts",
        ("post_id", "comment_id"),
        _ANY | {"thread": _ANY["thread"] + " post_id"},
    ),
    Layout("table", (), _ANY),
)
LAYOUTS = PLATFORMS + GENERAL

# Watchful1's filter_file.py writes no header. By a row's shape, its columns.
HEADERLESS = {
    r"-?\d+\n\d{4}-.*\nu/.*\nhttps://www\.reddit\.com/": [
        "score",
        "created",
        "author",
        "link",
        "body",
    ],
    r"(?s)-?\d+\n\d{4}-.*\nu/.*\nhttps://www\.reddit\.com/": [
        "score",
        "created",
        "title",
        "author",
        "link",
        "text",
    ],
}
