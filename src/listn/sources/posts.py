"""Some files or a table, as a stream of posts, with a tally of what was dropped and why."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.machine import ahead
from listn.messages import InputError, listing, log, notice
from listn.periods import span
from listn.setting_types import Corpus
from listn.sources.accounts import AccountTally
from listn.sources.archives import is_file, on_disk
from listn.sources.formats import companion_of, field_key, uncompressed
from listn.sources.frames import TABLE, table_records
from listn.sources.layouts import ABOVE, EITHER, FILE, FOLDER, REQUIRED, Match, match_layout
from listn.sources.normalise import bot_pattern, community_names, convokit_threads, place, to_posts
from listn.sources.platforms import GENERAL, LAYOUTS
from listn.sources.records import BATCH_BYTES, BATCH_RECORDS, Records, open_records, rebatch
from listn.sources.streams import Allowance, Encoding, read_lines
from listn.sources.times import TimeReader
from listn.values import Tally, conform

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


HASHED_AT_ONCE = 8 * 2**20


def in_memory(batches: Iterable[pl.DataFrame]) -> pl.LazyFrame:
    return pl.concat(batches).lazy()


def _hash_in_parts(files: list[Path], checksums: dict[str, str]) -> Iterator[None]:
    """Fills in `checksums`, and pauses after each part."""
    for path in dict.fromkeys(map(on_disk, files)):
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while part := file.read(HASHED_AT_ONCE):
                digest.update(part)
                yield
        checksums[str(path)] = digest.hexdigest()


@dataclass(frozen=True)
class _Kind:
    """Files of one kind are handled together, so that thousands of small ones cost little."""

    match: Match
    day_zero: date | None


class PostReader:
    """Yields batches of POSTS, none of which mixes months, and then has its `tally`."""

    def __init__(
        self,
        source: Any,
        corpus: Corpus,
        bots: Path,
        filtered: bool = True,
        required: tuple[str, ...] = REQUIRED,
    ) -> None:
        """`source` is a list of paths, or a pandas or Polars table. `filtered` applies the
        communities and dates in the settings."""
        self.corpus, self.required = corpus, required
        self.communities = community_names(corpus.communities) if filtered else []
        self.start, self.end = (corpus.start, corpus.end) if filtered else (None, None)
        self._table: Any = None if isinstance(source, list) else source
        self._files: list[Path] = source if isinstance(source, list) else []
        self.paths = self._files or [TABLE]
        self.columns: dict[Any, str] = corpus.columns
        names = (line.strip() for line in read_lines(bots, Encoding()))
        self.bots = bot_pattern([name for name in names if name and not name.startswith("#")])
        most = corpus.bad_records
        self.allowances = [Allowance(path, most, "corpus.bad_records") for path in self.paths]
        self.accounts = AccountTally()
        self.dropped: Counter[str] = Counter()
        self.declared_bots: Counter[str] = Counter()
        self.days: set[int] = set()
        self.kept = 0
        self._checksums: dict[str, str] = {}
        self._hashing = _hash_in_parts(self._files, self._checksums)
        # By the fields of the files that have been opened, in order.
        self.matches: dict[tuple[str, ...], Match] = {}
        self._times: dict[_Kind, TimeReader] = {}

    def _open(self, file: int) -> Records:
        if self._table is not None:
            return table_records(self._table)
        encoding = Encoding(self.corpus.encoding, "corpus.encoding")
        allowance = self.allowances[file]
        return open_records(allowance.path, encoding, allowance, self.columns, self.required)

    def _recognise(self, path: Path, records: Records) -> Match:
        if (fields := tuple(records.fields)) in self.matches:
            return self.matches[fields]
        match = match_layout(fields, self.columns, LAYOUTS, records.is_json)
        if missing := match.missing(self.required):
            if records.is_json and all(name.isdecimal() for name in fields):
                raise InputError(
                    f"{path} holds a table by its columns. Save it a post at a time, "
                    "as with pandas' `to_json(orient='records')`."
                )
            role = missing[0]
            named = self.columns.get(role)
            raise InputError(
                f"{path} has no {role} column{f' named `{named}`' if named else ''}. "
                f"Its columns are: {listing((name[:40] for name in fields), 30) or 'none'}. "
                f"Name the right one in `corpus.columns`, as in {{{role}: NAME}}."
            )
        if match not in self.matches.values():
            log.info(f"{path}: layout {match.layout.name}, fields {match.fields}")
            if "title" in map(field_key, fields) and "title" not in match.fields:
                notice(
                    f"{path}: titles are not read, since replies often repeat them. "
                    "To read them, set `corpus.columns.title`."
                )
        self.matches[fields] = match
        return match

    def _check_replies(self, path: Path, match: Match, fields: list[str]) -> None:
        for role in self.required:
            names = match.fields.get(role, ()) + match.fields.get("selftext", ()) * (role == "text")
            if not any(name in fields or name.startswith(ABOVE) for name in names):
                raise InputError(
                    f"{path}: the posts have their {role} in `{names[0]}`, but their replies do "
                    f"not. They have: {listing((name[:40] for name in fields), 30)}. Name both in "
                    f"`corpus.columns`, as in {{{role}: {names[0]}{EITHER}NAME}}."
                )

    def _frames(self) -> Iterator[tuple[_Kind, pl.DataFrame]]:
        """`file`, `line`, and the wanted fields in order."""
        empty = []
        for file, path in enumerate(self.paths):
            records = self._open(file)
            if records.is_json and not records.fields:
                empty.append(path)
                continue
            kind = _Kind(self._recognise(path, records), records.day_zero)
            wanted = {f"field {n}": name for n, name in enumerate(kind.match.wanted)}
            of_path = {FILE: uncompressed(path).stem, FOLDER: path.absolute().parent.name}
            stored = {column: name for column, name in wanted.items() if name not in of_path}
            for frame in records.batches(stored):
                frame.insert_column(0, pl.Series("file", np.full(frame.height, file, np.uint32)))
                for number, (column, name) in enumerate(wanted.items()):
                    if name in of_path:
                        repeated = pl.Series(column, [of_path[name]] * frame.height)
                        frame.insert_column(2 + number, repeated)
                yield kind, frame
                if records.people:
                    self.accounts.add_listed(records.people)
                    records.people.clear()
            if records.people:
                self.accounts.add_listed(records.people)
            if records.of_replies and kind.match.layout in GENERAL:
                self._check_replies(path, kind.match, list(records.of_replies))
        if empty:
            notice(f"These files hold no posts: {listing(empty, 3)}.")

    def _gathered(self) -> Iterator[tuple[_Kind, pl.DataFrame]]:
        """Frames of one kind, joined into batches."""
        held: defaultdict[_Kind, list[pl.DataFrame]] = defaultdict(list)
        rows = size = 0.0

        def release() -> Iterator[tuple[_Kind, pl.DataFrame]]:
            for kind in list(held):
                yield kind, pl.concat(held.pop(kind), rechunk=True)

        for kind, frame in self._frames():
            held[kind].append(frame)
            rows, size = rows + frame.height, size + frame.estimated_size()
            if rows >= BATCH_RECORDS or size >= BATCH_BYTES:
                yield from release()
                rows = size = 0
        yield from release()

    def _placed(self) -> Iterator[tuple[_Kind, pl.DataFrame]]:
        for kind, batch in ahead(self._gathered()):
            threads = self._threads if kind.match.layout.name == "ConvoKit" else None
            yield kind, place(batch, kind.match, self.paths, threads)

    @cached_property
    def _threads(self) -> pl.DataFrame | None:
        return convokit_threads(self.paths[0])

    def __iter__(self) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=POSTS)
        month = pl.from_epoch("time").dt.truncate("1mo").alias("month")
        for batch in rebatch(self.batches(), 4 * BATCH_RECORDS, 2 * BATCH_BYTES):
            self.days.update((batch["time"] // 86_400).unique())
            self.declared_bots.update(batch["author"].filter(batch["declares_bot"]))
            yield from batch.with_columns(month).partition_by("month", include_key=False)

    def _as_posts(self, batch: pl.DataFrame, kind: _Kind) -> pl.LazyFrame:
        return to_posts(batch.lazy(), kind.match, self.bots, self.corpus.anonymous)

    def every_record(self) -> Iterator[pl.DataFrame]:
        """id, time, community and text, with none dropped. The id is as the file has it."""
        for kind, batch in self._placed():
            posts = self._as_posts(batch, kind).select("community", "text")
            yield batch.select("id", time=self._seconds(batch, kind)).hstack(posts.collect())

    def batches(self) -> Iterator[pl.DataFrame]:
        """Of the kept posts, as they come."""
        for kind, batch in self._placed():
            inside = pl.col.community.is_in(self.communities) if self.communities else pl.lit(True)
            self.accounts.add(batch.select("author", "handle", "name", inside=inside))
            batch = self._without("flag", self._keep(batch, inside, "other_community"))
            posts = self._as_posts(self._in_range(batch, kind), kind)
            batch = self._without("reason", posts.collect())
            yield conform(batch.with_row_index("record", self.kept), POSTS)
            self.kept += batch.height
            next(self._hashing, None)  # this thread would otherwise wait for the next batch
        self.dropped["malformed"] = sum(allowance.used for allowance in self.allowances)

    def _without(self, reasons: str, batch: pl.DataFrame) -> pl.DataFrame:
        self.dropped.update(dict(batch[reasons].drop_nulls().value_counts().iter_rows()))
        return batch.filter(pl.col(reasons).is_null())

    def _keep(self, batch: pl.DataFrame, wanted: pl.Expr, reason: str) -> pl.DataFrame:
        kept = batch.filter(wanted)
        self.dropped[reason] += batch.height - kept.height
        return kept

    def _seconds(self, batch: pl.DataFrame, kind: _Kind) -> pl.Series:
        times = self._times.setdefault(kind, TimeReader(self.corpus.date_order, kind.day_zero))
        seconds, faults = times.read(batch["time"])
        is_stray = 2 * seconds.null_count() <= batch.height
        for row, cause in faults:
            allowance = self.allowances[batch["file"][row]]
            allowance.spend(batch["line"][row], cause, is_stray and "date_order" not in cause)
            # The allowance counts it; it must not also count as a post with no time.
            self.dropped["no_time"] -= 1
        return seconds

    def _in_range(self, batch: pl.DataFrame, kind: _Kind) -> pl.DataFrame:
        batch = batch.with_columns(time=self._seconds(batch, kind))
        batch = self._keep(batch, pl.col.time.is_not_null(), "no_time")
        if self.start:
            batch = self._keep(batch, pl.col.time >= span(self.start)[0], "outside_dates")
        if self.end:
            batch = self._keep(batch, pl.col.time < span(self.end)[1], "outside_dates")
        return batch

    def unmatched_columns(self) -> dict[str, str]:
        """Those of the user's that no file has had."""
        chosen = {role for match in self.matches.values() for role in match.chosen}
        return {role: name for role, name in self.columns.items() if role not in chosen}

    def tally(self) -> Tally:
        matches = set(self.matches.values())
        if any(match.layout.name == "Slack" for match in matches):
            for users in filter(is_file, filter(None, set(map(companion_of, self._files)))):
                self.accounts.add_file(users)
        deque(self._hashing, 0)
        facts = {
            "path": str(self.paths[0]),
            "checksums": self._checksums,
            "layouts": sorted({match.layout.name for match in matches}),
            "holds_edits": all(match.holds_edits for match in matches),
            "named_after": any({FILE, FOLDER} & {*match.wanted} for match in matches),
            "fields": next(iter(self.matches), ()),
            "unmatched_columns": self.unmatched_columns(),
            "kept": self.kept,
            "dropped": dict(+self.dropped),
            "days": sorted(self.days),
            "bot_declarations": self.declared_bots,
        }
        return Tally(facts, self.accounts.total().lazy())
