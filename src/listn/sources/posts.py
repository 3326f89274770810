"""One file or table, as a stream of posts, with a tally of what was dropped and why."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from listn.messages import InputError, listing, log, notice
from listn.periods import span
from listn.sources.accounts import AccountTally
from listn.sources.formats import container, field_key
from listn.sources.frames import TABLE, table_records
from listn.sources.layouts import REQUIRED, Match, match_layout, with_unseen_fields
from listn.sources.normalise import (
    bot_pattern,
    community_names,
    convokit_threads,
    place,
    to_posts,
)
from listn.sources.records import BATCH_BYTES, BATCH_RECORDS, open_records, rebatch
from listn.sources.streams import Allowance, Encoding, read_lines
from listn.sources.times import TimeReader
from listn.store.whole import checksum
from listn.values import Tally, conform

if TYPE_CHECKING:
    from listn.settings import Corpus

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


def in_memory(batches: Iterable[pl.DataFrame]) -> pl.LazyFrame:
    return pl.concat(batches).lazy()


class PostReader:
    """Yields batches of POSTS, none of which mixes months, and then has its `tally`."""

    def __init__(
        self,
        source: Any,
        corpus: "Corpus",
        bots: Path,
        filtered: bool = True,
        required: tuple[str, ...] = REQUIRED,
    ) -> None:
        """`source` is a path, or a pandas or Polars table. `filtered` applies the communities and
        dates in the settings."""
        self.communities = community_names(corpus.communities) if filtered else []
        self.start, self.end = (corpus.start, corpus.end) if filtered else (None, None)
        self.path = source if isinstance(source, Path) else TABLE
        self.columns: dict[Any, str] = corpus.columns
        names = (line.strip() for line in read_lines(bots, Encoding()))
        self.bots = bot_pattern([name for name in names if name and not name.startswith("#")])
        self.allowance = Allowance(self.path, corpus.bad_records, "corpus.bad_records")
        self.accounts = AccountTally()
        self.dropped: Counter[str] = Counter()
        self.declared_bots: Counter[str] = Counter()
        self.days: set[int] = set()
        self.kept = 0
        if self.path is TABLE:
            self.records = table_records(source)
        else:
            self.records = open_records(
                source,
                Encoding(corpus.encoding, "corpus.encoding"),
                self.allowance,
                lambda fields: not match_layout(fields, corpus.columns).missing(required),
            )
        self.times = TimeReader(corpus.date_order, self.records.day_zero)
        self.match = self._recognise(required)
        log.info(f"{self.path}: layout {self.match.layout.name}, fields {self.match.fields}")

    def _recognise(self, required: tuple[str, ...]) -> Match:
        fields = self.records.fields
        if not fields:
            raise InputError(f"{self.path} holds no records. Remove it from `corpus.paths`.")
        match = match_layout(fields, self.columns)
        if missing := match.missing(required):
            role = missing[0]
            named = self.columns.get(role)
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
        if self.path is not TABLE and container(self.path) == "json":
            return Match(match.layout, with_unseen_fields(match), match.unmatched)
        return match

    def __iter__(self) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=POSTS)
        month = pl.from_epoch("time").dt.truncate("1mo").alias("month")
        for batch in rebatch(self._posts(), 4 * BATCH_RECORDS, 2 * BATCH_BYTES):
            self.days.update((batch["time"] // 86_400).unique())
            self.declared_bots.update(batch["author"].filter(batch["declares_bot"]))
            yield from batch.with_columns(month).partition_by("month", include_key=False)

    def _placed(self) -> Iterator[pl.DataFrame]:
        is_convokit = self.match.layout.name == "ConvoKit" and self.path is not TABLE
        threads = convokit_threads(self.path) if is_convokit else None
        for batch in self.records.batches(self.match.fields):
            yield place(batch, self.match, self.path, threads)

    def every_record(self) -> Iterator[pl.DataFrame]:
        """id, time, community and text, with none dropped. The id is as the file has it."""
        for batch in self._placed():
            posts = to_posts(batch.lazy(), self.match, self.bots).select("community", "text")
            yield batch.select("id", time=self._seconds(batch)).hstack(posts.collect())

    def _posts(self) -> Iterator[pl.DataFrame]:
        for batch in self._placed():
            inside = pl.col.community.is_in(self.communities) if self.communities else pl.lit(True)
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

    def _seconds(self, batch: pl.DataFrame) -> pl.Series:
        seconds, faults = self.times.read(batch["time"])
        for row, cause in faults:
            self.allowance.spend(batch["line"][row], cause)
            # The allowance counts it; it must not also count as a post with no time.
            self.dropped["no_time"] -= 1
        return seconds

    def _in_range(self, batch: pl.DataFrame) -> pl.DataFrame:
        batch = self._keep(
            batch.with_columns(time=self._seconds(batch)), pl.col.time.is_not_null(), "no_time"
        )
        if self.start:
            batch = self._keep(batch, pl.col.time >= span(self.start)[0], "outside_dates")
        if self.end:
            batch = self._keep(batch, pl.col.time < span(self.end)[1], "outside_dates")
        return batch

    def tally(self) -> Tally:
        layout = self.match.layout
        facts = {
            "path": str(self.path),
            "sha256": None if self.path is TABLE else checksum(self.path),
            "layout": layout.name,
            "holds_edits": self.match.holds_edits,
            "named_after": self.path.name if layout.community_from_file_name else None,
            "fields": self.records.fields,
            "unmatched_columns": {
                role: name for role, name in self.columns.items() if role in self.match.unmatched
            },
            "kept": self.kept,
            "dropped": dict(+self.dropped),
            "days": sorted(self.days),
            "bot_declarations": self.declared_bots,
        }
        return Tally(facts, self.accounts.total().lazy())
