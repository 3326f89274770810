"""One file of posts, streamed into Parquet, with a tally of what was dropped and why."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from listn.corpus.accounts import AccountTally
from listn.corpus.layouts import Match, match_layout, with_unseen_fields
from listn.corpus.normalise import (
    bot_pattern,
    community_names,
    convokit_threads,
    place,
    to_posts,
)
from listn.corpus.periods import span
from listn.corpus.times import TimeReader
from listn.files.formats import container, field_key
from listn.files.records import BATCH_BYTES, BATCH_RECORDS, open_records, rebatch
from listn.files.streams import Allowance, Encoding, read_lines
from listn.messages import InputError, listing, log, notice
from listn.store import conform, write_json

POSTS = {
    "record": pl.UInt32,
    "id": pl.String,
    "author": pl.String,
    "time": pl.Int64,
    "community": pl.String,
    "thread": pl.String,
    "declares_bot": pl.Boolean,
    "text": pl.String,
}
# Small groups let `listn examples` fetch one post without unpacking a month.
ROW_GROUP = 16_384


@dataclass(frozen=True)
class Reading:
    """The `corpus` settings that decide what is read from a file."""

    columns: dict[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    date_order: str | None = None
    bad_records: int = 0
    communities: list[str] = field(default_factory=list)
    start: str | None = None
    end: str | None = None


class PostReader:
    def __init__(self, path: Path, reading: Reading, bots: Path) -> None:
        self.path, self.reading = path, reading
        names = (line.strip() for line in read_lines(bots, Encoding()))
        self.bots = bot_pattern([name for name in names if name and not name.startswith("#")])
        self.allowance = Allowance(path, reading.bad_records, "corpus.bad_records")
        self.accounts = AccountTally()
        self.dropped: Counter[str] = Counter()
        self.kept = 0
        self.records = open_records(
            path,
            Encoding(reading.encoding, "corpus.encoding"),
            self.allowance,
            lambda fields: not match_layout(fields, reading.columns).missing,
        )
        self.times = TimeReader(reading.date_order, self.records.day_zero)
        self.match = self._recognise()

    def _recognise(self) -> Match:
        fields = self.records.fields
        if not fields:
            raise InputError(f"{self.path} holds no records. Remove it from `corpus.paths`.")
        match = match_layout(fields, self.reading.columns)
        if match.missing:
            role = match.missing[0]
            named = self.reading.columns.get(role)
            raise InputError(
                f"{self.path} has no {role} column{f' named `{named}`' if named else ''}. "
                f"Its columns are: {listing((name[:40] for name in fields), 30)}. "
                f"Name the right one in `corpus.columns`, as in {{{role}: NAME}}."
            )
        if "title" in map(field_key, fields) and "title" not in match.fields:
            notice(
                f"{self.path}: titles are not read, since replies often repeat them. "
                "To read them, set `corpus.columns.title`."
            )
        if container(self.path) == "json":
            return Match(match.layout, with_unseen_fields(match), match.unmatched)
        return match

    def __iter__(self) -> Iterator[pl.DataFrame]:
        threads = convokit_threads(self.path) if self.match.layout.name == "ConvoKit" else None
        communities = community_names(self.reading.communities)
        for batch in self.records.batches(self.match.fields):
            batch = place(batch, self.match, self.path, threads)
            inside = pl.col.community.is_in(communities) if communities else pl.lit(True)
            self.accounts.add(batch.select("author", "name", inside=inside))
            batch = self._keep(batch, inside, "other_community")
            batch = to_posts(self._in_range(batch).lazy(), self.match, self.bots).collect()
            self.dropped.update(dict(batch["reason"].drop_nulls().value_counts().iter_rows()))
            batch = batch.filter(pl.col.reason.is_null()).with_row_index("record", self.kept)
            self.kept += batch.height
            yield conform(batch, POSTS)
        self.dropped["malformed"] = self.allowance.used

    def _keep(self, batch: pl.DataFrame, wanted: pl.Expr, reason: str) -> pl.DataFrame:
        kept = batch.filter(wanted)
        self.dropped[reason] += batch.height - kept.height
        return kept

    def _in_range(self, batch: pl.DataFrame) -> pl.DataFrame:
        seconds, faults = self.times.read(batch["time"])
        for row, cause in faults:
            self.allowance.spend(batch["line"][row], cause)
            # The allowance counts it; it must not also count as a post with no time.
            self.dropped["no_time"] -= 1
        batch = self._keep(batch.with_columns(time=seconds), pl.col.time.is_not_null(), "no_time")
        if self.reading.start:
            batch = self._keep(batch, pl.col.time >= span(self.reading.start)[0], "outside_dates")
        if self.reading.end:
            batch = self._keep(batch, pl.col.time < span(self.reading.end)[1], "outside_dates")
        return batch


def _arrow(frame: pl.DataFrame) -> Any:
    # Polars' own form of strings, which saves copying every post.
    return frame.to_arrow(compat_level=pl.CompatLevel.newest())


def ingest(
    source: Path, bots: Path, posts: Path, tally: Path, accounts: Path, reading: dict[str, Any]
) -> None:
    reader = PostReader(source, Reading(**reading), bots)
    log.info(f"{source}: layout {reader.match.layout.name}, fields {reader.match.fields}")
    month = pl.from_epoch("time").dt.truncate("1mo").alias("month")
    days: set[int] = set()
    declared: Counter[str] = Counter()
    with pq.ParquetWriter(
        posts,
        _arrow(pl.DataFrame(schema=POSTS)).schema,
        compression="lz4",
        use_dictionary=["community"],
        write_statistics=["time", "record"],
    ) as writer:
        for batch in rebatch(iter(reader), 4 * BATCH_RECORDS, 2 * BATCH_BYTES):
            days.update((batch["time"] // 86_400).unique())
            declared.update(batch["author"].filter(batch["declares_bot"]))
            # No row group mixes months, so a step reads only its own posts.
            for part in batch.with_columns(month).partition_by("month", include_key=False):
                writer.write_table(_arrow(part), row_group_size=ROW_GROUP)
    reader.accounts.total().write_parquet(accounts)
    with source.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()
    summary = {
        "path": str(source),
        "sha256": checksum,
        "layout": reader.match.layout.name,
        "holds_edits": reader.match.holds_edits,
        "named_after": source.name if reader.match.layout.community_from_file_name else None,
        "fields": reader.records.fields,
        "unmatched_columns": {
            role: reader.reading.columns[role] for role in reader.match.unmatched
        },
        "kept": reader.kept,
        "dropped": dict(+reader.dropped),
        "days": sorted(days),
        "bot_declarations": declared,
    }
    write_json(summary, tally)
