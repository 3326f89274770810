"""Every setting, with its type, default and meaning.

`config/config.yaml` and the table in `docs/settings.md` are written from this file:
`python -m listn.settings_text`.
"""

import codecs
import datetime
import difflib
import os
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    with_config,
)

from listn.messages import InputError, listing
from listn.periods import span

# These scripts put no spaces between words.
UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my", "bo", "yue")
# Korean has spaces, but its background counts morphemes, which need a dictionary to split.
UNSPLIT_BACKGROUNDS = ("ko",)


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | os.PathLike) else value


def _distinct(values: list[Any]) -> list[Any]:
    if not values or len(set(values)) < len(values):
        raise ValueError("must list at least one value, and none twice")
    return values


def _period(value: Any) -> Any:
    # YAML reads 2018 as a number, and 2018-04-30 as a date.
    text = str(value)[:10] if isinstance(value, int | datetime.date) else value
    try:
        span(text)
    except ValueError, AttributeError:
        raise ValueError("must be like 2018-04 or 2018-04-30") from None
    return text


def _encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise ValueError("must name an encoding, such as cp1252") from None
    return name


type AnyCase[T] = Annotated[T, BeforeValidator(lambda v: v.lower() if isinstance(v, str) else v)]
type Grid[T] = Annotated[list[T], AfterValidator(_distinct)]
File = Annotated[str, BeforeValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v)]
Texts = Annotated[list[File], BeforeValidator(_as_list)]
Period = Annotated[str, BeforeValidator(_period)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Language = Annotated[str, AfterValidator(lambda code: code.lower().replace("_", "-").split("-")[0])]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
RandomSeed = Annotated[int, Field(ge=0, lt=2**32)]
Role = Literal["author", "time", "text", "title", "id", "community", "thread"]


def about(meaning: str, default: Any, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True, defer_build=True)


@with_config(ConfigDict(extra="forbid"))
class Download(TypedDict):
    url: Annotated[str, Field(pattern="^https?://")]
    sha256: NotRequired[str | None]
    rows_where: NotRequired[dict[str, str]]
    first_words_of: NotRequired[str]


class Corpus(Section):
    paths: Texts = about("Files, folders or globs. Empty: the simulated community", [])
    columns: dict[Role, Annotated[str, Field(coerce_numbers_to_str=True)]] = about(
        "For an unknown layout, such as {text: message}", {}
    )
    categories: File | None = about("A table of community and category", None)
    communities: Texts = about("Keep only these. Letter case and r/ do not matter", [])
    start: Period | None = about("The first year, month or day, such as 2018-04", None)
    end: Period | None = about("The last year, month or day", None)
    step: AnyCase[Literal["week", "month", "quarter"]] = about("Or week, quarter", "month")
    max_steps: Count = about("The most steps from the first post to the last", 400)
    encoding: Encoding = about("Of CSV and TSV posts. It is never guessed", "utf-8")
    date_order: AnyCase[Literal["dmy", "mdy", "ymd"] | None] = about(
        "dmy, mdy or ymd, where dates such as 04/05/2018 do not show it", None
    )
    bad_records: int = about("Malformed records that may be skipped in each file", 0, ge=0)
    anonymous: AnyCase[Literal["drop", "thread"]] = about(
        "Or thread: a thread's anonymous posts count as one member's", "drop"
    )
    bots: File | None = about("A list of accounts to drop, in place of resources/bots.txt", None)


class Text(Section):
    tokeniser: AnyCase[Literal["default", "nltk"]] = about("Or nltk, the paper's recipe", "default")
    markdown: bool = about("Drop quoted lines and code blocks", True)
    other_languages: AnyCase[Literal["drop", "keep"]] = about(
        "Or keep: the posts that are not in `language`", "drop"
    )


class Filters(Section):
    min_steps: Count | None = about(
        "Steps in which a user must post. Null: 1 to 3, by the data", None
    )
    min_users: Count | None = about("Users who must use a word. Null: 5 to 21, by the data", None)
    keep_words: Texts = about("Terms to keep although a member has that name", [])


class Annotation(Section):
    top: Count = about("Words that the sheet takes from each method", 1000)
    sample: AnyCase[Literal["pooled", "paper"]] = about(
        "Or paper: no standard words, and none from the lexicon's own top", "pooled"
    )
    expert: Texts = about("The sheets or columns whose label breaks a tie", [])


class GlossarySettings(Section):
    known: bool = about("Also enter the terms in `lexicons` that nobody has rejected", True)


class Als(Section):
    max_sweeps: Count = about("The most passes over the data", 50)
    tolerance: Weight = about(
        "Stop when a sweep lowers the objective by less than this share", 0.002
    )
    cg_steps: Count = about("Conjugate-gradient steps in each solve", 2)


class Adam(Section):
    learning_rate: Positive = about("As in the paper's Table 4", 0.001)
    batch_size: Count = about("Users in a batch", 80)
    max_epochs: Count = about("The most passes over the data", 100)
    patience: Count = about("Stop after this many epochs with no gain", 5)
    tolerance: Weight = about("The share of the held-out loss that counts as a gain", 0.001)
    penalty_per_batch: bool = about("Multiply both lambdas by the number of batches", False)


class Model(Section):
    solver: AnyCase[Literal["als", "adam"]] = about("Or adam, the paper's procedure", "als")
    dimensions: Count = about("The length of each vector, the paper's K", 100, le=2000)
    lambda1: Positive = about("The penalty on the size of the vectors", 3)
    lambda2: Weight = about("The penalty on their change between steps", 10)
    zero_weight: Positive = about("The weight of an empty cell, the paper's c0", 0.01, le=1)
    adjacency_weight: Weight = about("Of the user-user term in LISTN-CA", 1)
    thread_cap: int = about(
        "In a larger thread, users link only to this many of its most active", 100, ge=2
    )
    device: AnyCase[Literal["auto", "cpu", "cuda"]] = about("Or cpu, cuda", "auto")
    seed: RandomSeed = about("Of the random start, the batches and the held-out cells", 0)
    als: Als = about("", {})
    adam: Adam = about("", {})


class Clusters(Section):
    k: Grid[Count] = about("The numbers of clusters of the cluster-K methods", [5, 20, 100])
    seeds: Grid[RandomSeed] = about("K-means runs once from each random seed", [0, 1, 2, 3, 4])
    unit_length: bool = about("Cluster the users' directions", True)


class Scoring(Section):
    biases: bool = about("False scores by u.w alone, as the paper does. Sound only with adam", True)


class Word2vec(Section):
    trainer: AnyCase[Literal["builtin", "gensim"]] = about(
        "Or gensim, the paper's procedure, which is slower", "builtin"
    )
    dimensions: Count = about("Of the word2vec baseline's vectors", 100)
    window: Count = about("Words on each side", 5)
    epochs: Count = about("Passes over the posts", 5)


class Evaluation(Section):
    repeated_rows: AnyCase[Literal["merge", "keep"]] = about(
        "A test word counts once, as positive if any row says so; or keep every row", "merge"
    )
    resamples: Count = about("Of the bootstrap intervals", 1000)
    permutations: Count = about("Of the significance tests", 9999)


class Tuning(Section):
    lambda1: Grid[Positive] = about("The values that tuning.csv tries", [3, 10, 30])
    lambda2: Grid[Weight] = about("The same", [3, 10, 30])
    dimensions: Grid[Count] = about("The same", [50, 100])


class Analysis(Section):
    categories: AnyCase[Literal["usage", "relevance"]] = about(
        "What Table 3 and Figure 2 go by. Or relevance, the paper's formula", "usage"
    )
    variation: AnyCase[Literal["excess", "raw"]] = about(
        "Figure 1, beyond a fit with the times shuffled. Or raw, the paper's", "excess"
    )


class Report(Section):
    title: Annotated[str, Field(coerce_numbers_to_str=True)] | None = about(
        "Of the explorer. Null: the largest communities", None
    )
    terms: Count = about("Terms in the explorer", 2000)
    min_members: Count = about("No shared figure is for fewer people", 5)


class Simulation(Section):
    posts: int = about("Of the simulated community", 60_000, ge=500)
    users: int = about("Its members", 1500, ge=10)
    months: Count = about("From April 2018", 9, le=400)
    seed: RandomSeed = about("Another gives another community", 0)


class Settings(Section):
    corpus: Corpus = about("", {})
    language: Language = about(
        "A wordfreq code. It picks the background and the case folding", "en"
    )
    phrases: bool = about("Also rank terms of two and three words", False)
    text: Text = about("", {})
    filters: Filters = about("", {})
    background: Texts = about("Or tables of word counts, or a corpus", "wordfreq", min_length=1)
    pseudo_count: Positive = about("Added to each background count, in 100M tokens for rates", 1)
    standard_words: File | None = about(
        "A word list. Null: those at 1 in 10M in the background", None
    )
    lexicons: Texts = about("Lists of known terms: the score learns from them", [])
    test_set: File | None = about(
        "A table of word and label, for Table 2. No score learns from it", None
    )
    annotations: Texts = about("Returned sheets or reviews, for Table 2 in place of test_set", [])
    table_encoding: Encoding = about("Of word lists, tables and sheets saved as text", "utf-8")
    downloads: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], Download] = about(
        "Files to fetch to resources/downloads, as in paper.yaml", {}
    )
    annotation: Annotation = about("", {})
    glossary: GlossarySettings = about("", {})
    model: Model = about("", {})
    clusters: Clusters = about("", {})
    scoring: Scoring = about("", {})
    word2vec: Word2vec = about("", {})
    evaluation: Evaluation = about("", {})
    tuning: Tuning = about("", {})
    subgroups: Annotated[int, Field(ge=1, le=50)] | None = about(
        "How many to look for. Null: as many as the posts support, up to 8", None
    )
    analysis: Analysis = about("", {})
    report: Report = about("", {})
    simulation: Simulation = about("", {})

    def select(self, *names: str) -> dict[str, Any]:
        """Some settings or whole sections, by their dotted names."""
        return {
            name: value
            for name, value in _flattened(self)
            if any(f"{name}.".startswith(f"{wanted}.") for wanted in names)
        }

    def shareable(self) -> dict[str, Any]:
        """Without paths, communities or words, any of which may hold a person's name."""
        shown = self.select(
            *("corpus.start", "corpus.end", "corpus.step", "corpus.anonymous", "language"),
            *("phrases", "text", "filters.min_steps", "filters.min_users", "pseudo_count"),
            *("model", "clusters", "scoring", "report"),
        )
        own = self.background != ["wordfreq"]
        return shown | {"background": "the user's own" if own else "wordfreq"}


def _flattened(section: Section, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in section:
        if isinstance(value, Section):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _describe(error: Mapping[str, Any]) -> str:
    path = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    name = ".".join(path)
    if error["type"] == "extra_forbidden":
        section: Any = Settings
        for part in path[:-1]:
            fields = getattr(section, "model_fields", None)
            section = fields and fields[part].annotation
        known = list(getattr(section, "model_fields", Download.__annotations__))
        nested = Settings().select(*known) if len(path) == 1 else {}
        misplaced = [key for key in nested if key.endswith(f".{name}")]
        close = misplaced or difflib.get_close_matches(path[-1], known, 1)
        mend = f"Did you mean `{close[0]}`?" if close else f"Here are: {listing(known, 30)}."
        return f"Unknown setting `{name}`. {mend}"
    cause = error["msg"].removeprefix("Value error, ").partition(", unable to")[0]
    cause = cause.replace("Input should", "must").replace(" valid ", " ").replace("a int", "an int")
    if error["type"] == "model_type":
        cause = "must be a section of settings"
    return f"The setting `{name}` {cause}, not {error['input']!r}."


def validated(config: Mapping[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate(dict(config))
    except ValidationError as error:
        raise InputError("\n".join(dict.fromkeys(map(_describe, error.errors())))) from None
    corpus, language = settings.corpus, settings.language
    if corpus.start and corpus.end and span(corpus.start)[0] >= span(corpus.end)[1]:
        raise InputError("`corpus.start` is after `corpus.end`. Swap them.")
    if language in UNSPACED_LANGUAGES or (
        language in UNSPLIT_BACKGROUNDS and settings.background == ["wordfreq"]
    ):
        raise InputError(
            f"LISTN cannot split `language: {language}` into words. Put spaces between the words "
            "of your posts and of your own `background`, and set `language: und`."
        )
    if settings.test_set and settings.annotations:
        raise InputError(
            "`test_set` and `annotations` are both set. They are alternatives: keep one."
        )
    return settings
