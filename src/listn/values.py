"""What the stages hand on to each other.

A table that grows with the corpus is a `LazyFrame`. It may lie in memory or on disk, and a stage
collects it one step at a time, so that memory stays bounded.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from listn.messages import InputError

if TYPE_CHECKING:
    from scipy import sparse


# An emerging term is used at least this many times as often as in the background.
EMERGING_RATIO = 4.0
READS_OF_A_FIT = 12


def conform(columns: pl.DataFrame | Mapping[str, Any], schema: Mapping[str, Any]) -> pl.DataFrame:
    """Just the schema's columns, in its types."""
    return pl.DataFrame(columns).select(pl.col(name).cast(dtype) for name, dtype in schema.items())


def places_in(values: pl.Series, known: pl.Series) -> np.ndarray:
    """Each value's row in `known`, or -1."""
    rows = pl.DataFrame({"value": known}).with_row_index("row")
    joined = values.to_frame("value").join(rows, on="value", how="left", maintain_order="left")
    return joined["row"].cast(pl.Int32).fill_null(-1).to_numpy()


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def sparse_matrix(
    cells: pl.LazyFrame, shape: tuple[int, int], values: str = "value"
) -> sparse.csr_array:
    """From cells of `row`, `column` and a value, sorted by row."""
    from scipy import sparse

    table = cells.select("row", "column", values).collect().filter(pl.col(values) > 0)
    starts = np.searchsorted(table["row"].to_numpy(), np.arange(shape[0] + 1, dtype=np.int32))
    arrays = (table[name].to_numpy(writable=True) for name in (values, "column"))
    return sparse.csr_array((*arrays, starts.astype(np.int32)), shape=shape)


@dataclass(frozen=True)
class Tally:
    """What reading one file found: its `facts`, and each account's number of posts."""

    facts: dict[str, Any]
    accounts: pl.LazyFrame


@dataclass(frozen=True)
class Census:
    """The corpus as a whole."""

    # How many posts were read, kept and dropped: ingest.json.
    summary: dict[str, Any]
    # Each has name, start, end, posts, threads, and the `batch` whose jobs handle it.
    steps: list[dict[str, Any]]
    # author, name, posts: everyone whom a post may name.
    accounts: pl.LazyFrame
    # source, record, time: the copies and the bots' posts.
    excluded: pl.LazyFrame

    @property
    def step_names(self) -> list[str]:
        return [step["name"] for step in self.steps]


@dataclass(frozen=True)
class Background:
    """Word counts of ordinary language."""

    # word, count; commonest first.
    table: pl.DataFrame
    # `unlisted`, the count of a word under the list's cut; and `is_wordfreq`.
    facts: dict[str, Any]

    @property
    def tokens(self) -> float:
        return float(self.table["count"].sum())


@dataclass(frozen=True)
class Tokens:
    """Texts as ids into `words`: text n has the next `lengths[n]` of `ids`."""

    words: pl.Series
    ids: np.ndarray
    lengths: np.ndarray
    # For each word, how often it is written in each of the tokeniser's FORMS.
    forms: pl.DataFrame
    # Bytes of text as it came, and those that cleaning removed.
    size: int = 0
    removed: int = 0

    def counts(self) -> np.ndarray:
        return np.bincount(self.ids, minlength=len(self.words))

    def texts(self) -> np.ndarray:
        """The text that each token belongs to."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.uint32), self.lengths)

    def of_texts(self, kept: np.ndarray) -> Tokens:
        """Only some texts. Letter case is not known text by text, so it shrinks in proportion."""
        ids = self.ids[np.repeat(kept, self.lengths)]
        share = np.bincount(ids, minlength=len(self.words)) / np.maximum(self.counts(), 1)
        forms = self.forms * pl.Series(share)
        return replace(self, ids=ids, lengths=self.lengths[kept], forms=forms)


@dataclass(frozen=True)
class StepTokens:
    """One step's posts. Its `word` and `member` numbers are rows of its own two tables."""

    # word, count, and a count for each written form.
    words: pl.DataFrame
    # author, posts, tokens; sorted by author.
    members: pl.DataFrame
    # source, record, time, member, community, thread, tokens; and `entries`, a post's rows in
    # `tokens`, which also counts its phrases.
    posts: pl.LazyFrame
    # word
    tokens: pl.LazyFrame
    # member, word, count
    usage: pl.LazyFrame
    # What cleaning removed, and the posts that were left out as in other languages.
    tally: dict[str, Any]

    def stream(self) -> Tokens:
        ids, lengths = self.tokens.collect()["word"], self.of_posts("entries")
        return Tokens(self.words["word"], ids.to_numpy(), lengths, self.words.drop("word", "count"))

    def of_posts(self, column: str) -> np.ndarray:
        return self.posts.select(column).collect().to_series().to_numpy()


@dataclass(frozen=True)
class Vocabulary:
    """The words and users that pass the filters. Every later `word` or `user` is a row here."""

    # word, count, users, background and the written forms. Commonest first, which keeps a fit in
    # the cache.
    words: pl.DataFrame
    # author, posts, steps
    users: pl.DataFrame
    # word, count, users, reason
    left_out: pl.LazyFrame
    summary: dict[str, Any]

    @property
    def shape(self) -> tuple[int, int]:
        return self.users.height, self.words.height

    @property
    def shared(self) -> pl.DataFrame:
        return self.words.select("word", "count", "users")

    def word_ids(self, step: StepTokens) -> np.ndarray:
        """For each of a step's words, its row here or -1."""
        return places_in(step.words["word"], self.words["word"])

    def user_ids(self, step: StepTokens) -> np.ndarray:
        """For each of a step's members, their row here or -1."""
        return places_in(step.members["author"], self.users["author"])

    def writers(self, step: StepTokens) -> np.ndarray:
        """For each of a step's posts, its user or -1."""
        return self.user_ids(step)[step.of_posts("member")]


@dataclass(frozen=True)
class Counts:
    """One step's counts of the vocabulary."""

    # row (user), column (word), count, and value: the PPMI, zero if the word is under-used.
    content: pl.LazyFrame
    # community, word, count
    communities: pl.LazyFrame
    # user, community, posts, tokens
    presence: pl.DataFrame


@dataclass(frozen=True)
class Stream:
    """The users' posts as rows of the vocabulary, in the order written."""

    # Post n has the next `entries` of these.
    words: np.ndarray
    # source, record, time, user, community, thread, entries, and tokens: all its words, in the
    # vocabulary or not.
    posts: pl.DataFrame

    @classmethod
    def join(cls, names: list[str], load: Callable[[str], Stream]) -> Stream:
        """All steps as one, whose posts gain a `step`, and whose threads are numbered afresh.
        They lose `source`, `record` and `time`. Each step is let go once it has been copied."""
        steps, posts, first, done = list(map(load, names)), [], 0, 0
        words = np.empty(sum(len(step.words) for step in steps), steps[0].words.dtype)
        for name in names:
            step, label = steps.pop(0), pl.lit(name, pl.Enum(names))
            words[done : done + len(step.words)] = step.words
            kept = step.posts.drop("source", "record", "time", strict=False)
            posts.append(kept.with_columns(pl.col.thread + first, step=label))
            first += int(step.posts["thread"].to_numpy().max(initial=0)) + 1
            done += len(step.words)
        return cls(words, pl.concat(posts))

    @property
    def steps(self) -> pl.Series:
        """Of a joined stream."""
        return cast(pl.Enum, self.posts["step"].dtype).categories

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each post's words begin, and where the last one's end."""
        return np.concatenate([[0], np.cumsum(self.posts["entries"].to_numpy(), dtype=np.int64)])


@dataclass(frozen=True)
class Searchable:
    """One step's text, to look for words in."""

    name: str
    tokens: Tokens
    # source, record, time, community, and `user`, who is -1 outside the filter.
    posts: pl.DataFrame


def presence_by_step(counts: Mapping[str, Counts]) -> pl.DataFrame:
    return pl.concat(one.presence.with_columns(step=pl.lit(step)) for step, one in counts.items())


@dataclass(frozen=True)
class Vectors:
    # Rows by dimensions, and one bias a row.
    vectors: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, table: pl.DataFrame) -> Vectors:
        return cls(table.select(pl.col(r"^d\d+$")).to_numpy(), table["bias"].to_numpy())


@dataclass(frozen=True)
class Embeddings:
    """A fit, the same from both solvers. Reading it needs no torch."""

    # `words`, `users` and perhaps `contexts`: step, what the row is, d0, d1, ..., bias.
    tables: Mapping[str, pl.LazyFrame]
    # The steps, settings and losses.
    record: dict[str, Any]
    _last_read: dict[str, dict[str, pl.DataFrame]] = field(default_factory=dict, repr=False)

    @property
    def steps(self) -> list[str]:
        return list(self.record["steps"])

    @cached_property
    def vocabulary(self) -> pl.Series:
        return self.tables["words"].filter(step=self.steps[0]).select("word").collect().to_series()

    def _at(self, name: str, step: str) -> pl.DataFrame:
        """Steps are mostly asked for in order, and each read costs more the more there are. So a
        long history is read several steps at a time."""
        if step not in self.steps:
            raise InputError(f"The fit has no step {step}. Those with active users are in `steps`.")
        if step not in (held := self._last_read.get(name, {})):
            size = max(len(self.steps) // READS_OF_A_FIT, 1)
            steps = self.steps[self.steps.index(step) :][:size]
            table = self.tables[name].filter(pl.any_horizontal(pl.col.step == one for one in steps))
            parts = table.collect().partition_by("step")
            held = self._last_read[name] = dict(zip(steps, parts, strict=True))
        return held[step]

    def words(self, step: str) -> Vectors:
        return Vectors.of(self._at("words", step))

    def users(self, step: str) -> tuple[np.ndarray, Vectors]:
        """The ids and vectors of the users who are active at a step."""
        table = self._at("users", step).filter("active")
        return table["user"].to_numpy(), Vectors.of(table)

    def directions(self, steps: list[str]) -> np.ndarray:
        """Words by dimensions: each word's mean vector over some steps, at unit length."""
        total = self.words(steps[0]).vectors.copy(order="C")
        for step in steps[1:]:
            total += self.words(step).vectors
        return unit_length(total)


@dataclass(frozen=True)
class Scores:
    """`word`, and a column for each method: once for each of its random seeds, and their mean."""

    by_seed: pl.DataFrame
    mean: pl.DataFrame


@dataclass(frozen=True)
class Subgroups:
    # user, subgroup; numbered from 1, largest first.
    members: pl.DataFrame
    # step, subgroup, members, tokens
    totals: pl.DataFrame
    # step, subgroup, word, count, users, relevance: every combination, in that order.
    usage: pl.LazyFrame
    # Their `stability`, null if there is only one; and the `verdict` on them, in words.
    tally: dict[str, Any]


@dataclass(frozen=True)
class Trends:
    # For each word, the columns of lexicon.csv from `first_step` to `course`.
    table: pl.DataFrame
    # Each is a `breakdown`. The last community, which has no name, is all the smaller ones.
    by_step: pl.DataFrame
    by_community: pl.DataFrame
    # `gaps`: for each large community, the steps in which it has far less text than around them.
    tally: dict[str, Any]

    def gaps(self, census: Census) -> dict[str, list[str]]:
        """Of the communities that may be named."""
        named = census.summary["posts_per_community"]
        return {name: steps for name, steps in self.tally["gaps"].items() if name in named}


@dataclass(frozen=True)
class Speakers:
    # For each word, its `subgroup`, and how surely it is `distinctive` there.
    table: pl.DataFrame
    # A `breakdown`.
    by_subgroup: pl.DataFrame


@dataclass(frozen=True)
class Labels:
    """What the annotators made of words, in all reviews and returned sheets."""

    # word, label, definition, head, annotators, agreement. A tie has no label.
    words: pl.DataFrame
    # The number of `annotators`, their mean `kappa`, their `disputes` and how many are `settled`;
    # the checksums of the `files`; and whether any was `reviewed` in the browser, or is `unlisted`
    # in `annotations`.
    facts: dict[str, Any]


# Of a lexicon's evidence, what users are not given. Only format 1 has `parts`.
WORKING_COLUMNS = ("row", "reasons", "parts", "distinctive")


@dataclass(frozen=True)
class Lexicon:
    # The columns of lexicon.csv; `row`, in the vocabulary; and `reasons` for the score;
    # and `distinctive`, how surely its sub-group uses it more than the others do.
    evidence: pl.DataFrame

    @property
    def shared(self) -> pl.DataFrame:
        return self.evidence.select("word", "score", pl.exclude("word", "score", *WORKING_COLUMNS))

    @property
    def emerging(self) -> pl.DataFrame:
        return self.shared.filter(pl.col.ratio >= EMERGING_RATIO, course="rising")


@dataclass(frozen=True)
class Glossary:
    # The columns of glossary.csv; and `step_rates`, its `by_step` as numbers.
    entries: pl.DataFrame
    # The same terms as dictionaries for other programs.
    liwc: str
    quanteda: str

    @property
    def shared(self) -> pl.DataFrame:
        return self.entries.drop("step_rates")


@dataclass(frozen=True)
class Explored:
    """What the explorer draws on."""

    lexicon: Lexicon
    signals: pl.DataFrame
    subgroups: Subgroups
    speakers: Speakers
    trends: Trends
    presence: pl.DataFrame
    census: Census
    vocabulary: Vocabulary
    fit: Embeddings
