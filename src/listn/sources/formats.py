"""What a file's name says about its container."""

import re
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


def compression(path: Path) -> str | None:
    suffix = path.suffix.lower()
    return suffix if suffix in COMPRESSIONS else None


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if compression(path) else path


def container(path: Path) -> str:
    """Reddit dumps such as RC_2018-04.zst name no container, and hold JSON."""
    return CONTAINERS.get(uncompressed(path).suffix.lower(), "json")


def field_key(name: object) -> str:
    """The spelling under which column names are compared."""
    return re.sub(r"[\s\-]+", "_", str(name).strip().lower())


def journal_of(review: Path) -> Path:
    return review.with_name(f".{review.name}.journal")
