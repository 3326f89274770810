"""What a file's name says about its container."""

import re
from functools import lru_cache
from pathlib import Path

COMPRESSIONS = (".zst", ".zstd", ".gz", ".bz2", ".xz")
CONTAINERS = {
    ".ndjson": "json",
    ".jsonl": "json",
    ".json": "json",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".txt": "text",
}
CONVOKIT_POSTS = ("utterances.jsonl", "utterances.json")
CONVOKIT_THREADS = "conversations.json"
_SLACK_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")


def compression(path: Path) -> str | None:
    suffix = path.suffix.lower()
    return suffix if suffix in COMPRESSIONS else None


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if compression(path) else path


def container(path: Path) -> str:
    """Reddit dumps such as RC_2018-04.zst name no container, and hold JSON."""
    return CONTAINERS.get(uncompressed(path).suffix.lower(), "json")


@lru_cache(4096)
def field_key(name: object) -> str:
    """The spelling under which column names are compared."""
    return re.sub(r"[\s\-]+", "_", str(name).strip().lower())


def companion_of(posts: Path) -> Path | None:
    """Where an export may keep what its file of posts lacks: ConvoKit's titles, Slack's names."""
    if posts.name in CONVOKIT_POSTS:
        return posts.with_name(CONVOKIT_THREADS)
    return posts.parent.parent / "users.json" if _SLACK_DAY.fullmatch(posts.name) else None


def journal_of(review: Path) -> Path:
    return review.with_name(f".{review.name}.journal")
