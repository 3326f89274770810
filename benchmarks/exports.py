"""Real posts in the shapes of other platforms' exports, to time their reading."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl


def write_small_files(posts: pl.DataFrame, folder: Path, files: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, part in enumerate(posts.iter_slices(-(-posts.height // files))):
        part.write_json(folder / f"{number}.json")


def write_telegram(posts: pl.DataFrame, path: Path, copies: int) -> None:
    """One pretty-printed document, with a chat for each copy of the posts, by other authors."""

    def message(number: int, post: dict[str, Any]) -> dict[str, Any]:
        sender = {"from": post["author"], "from_id": f"user{post['author']}"}
        when = {"date": "", "date_unixtime": str(post["created_utc"])}
        return {
            "id": number,
            "type": "message",
            **when,
            **sender,
            "text": post["body"],
            "text_entities": [],
        }

    messages = json.dumps(
        [message(*one) for one in enumerate(posts.iter_rows(named=True))], indent=1
    )
    with path.open("w") as file:
        file.write('{"chats": {"list": [\n')
        for chat in range(copies):
            opening = (
                f'{{"name": "chat {chat}", "type": "public_supergroup", "id": {chat}, "messages": '
            )
            own = messages.replace('"from_id": "user', f'"from_id": "user{chat}')
            file.write("," * bool(chat) + opening + own + "}")
        file.write("]}}")


def write_dump(posts: Path, path: Path, records: int) -> None:
    """Simulated posts with as many other fields as a Reddit comment has."""
    import zstandard

    rng = np.random.default_rng(0)
    kinds: list[object] = [None, False, True, 0, [], {}, "text"]
    others = {f"some_other_field_{n}": kinds[n % len(kinds)] for n in range(37)}
    with zstandard.open(path, "wt", encoding="utf-8") as out:
        for post in pl.read_parquet(posts, n_rows=records).iter_rows(named=True):
            link = f"/r/{post['subreddit']}/comments/{post['thread']}/a_title/{post['id']}/"
            extra = {
                "link_id": "t3_" + post.pop("thread"),
                "permalink": link,
                "score": int(rng.integers(99)),
                "retrieved_on": post["created_utc"] + 86_400,
            }
            out.write(json.dumps(others | post | extra, separators=(",", ":")) + "\n")
