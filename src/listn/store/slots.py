"""Each value of a study: its type, its place, and how it is loaded and saved."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

import polars as pl

from listn import values
from listn.messages import InputError
from listn.store import paths
from listn.store.formats import POSTS_ROW_GROUP, Folder

EMBEDDINGS_FORMAT = 1
FOR_CENSUS, FOR_WORDS = paths.CENSUS["summary"], paths.VOCABULARY["shared"]
FOR_LEXICON, FOR_SCORES = paths.LEXICON["shared"], paths.SCORES["mean"]


@dataclass(frozen=True, eq=False)
class Slot[T]:
    """One file. `where` fills in its path's wildcards."""

    path: str
    # The result that this is made for. Without that, it may be left from other settings.
    target: str = FOR_SCORES

    def __reduce__(self) -> str:
        """A slot is pickled by its name, so that a copied study still finds its values."""
        return next(name for name, value in globals().items() if value is self)

    def target_for(self, where: Mapping[str, object]) -> str:
        # The lexicon needs only one of the two models.
        return FOR_SCORES if where.get("model") == "listn-ca" else self.target

    def load(self, folder: Folder, **where: object) -> T:
        return folder.read(self.path.format(**where))

    def save(self, folder: Folder, value: T, **where: object) -> None:
        folder.write(self.path.format(**where), value)


class Large(Slot[pl.LazyFrame]):
    def load(self, folder: Folder, **where: object) -> pl.LazyFrame:
        return folder.scan(self.path.format(**where))


class Posts(Large):
    def save(self, folder: Folder, value: pl.LazyFrame, **where: object) -> None:
        table = value.collect()
        parts = [table.clear(), *table.iter_slices(POSTS_ROW_GROUP)]
        folder.write_posts(self.path.format(**where), parts)


class Parts[T](Slot[T]):
    """A dataclass with a file for each part. Parts that are its properties are only written."""

    def __init__(self, kind: type[T], files: str | Mapping[str, str], target: str) -> None:
        """`files` may be a folder, which then holds a table for each field, and a `tally`."""
        super().__init__(files if isinstance(files, str) else next(iter(files.values())), target)
        self.kind, self.types = kind, get_type_hints(kind)
        inside = {name: f"{files}/{name}.parquet" for name in self.types}
        inside |= {"tally": f"{files}/tally.json"} if "tally" in inside else {}
        self.files = inside if isinstance(files, str) else files

    def load(self, folder: Folder, **where: object) -> T:
        def part(name: str) -> Any:
            path = self.files[name].format(**where)
            if self.types[name] is pl.LazyFrame:
                return folder.scan(path)
            # The first release kept no facts beside its tables.
            return {} if path.endswith(".json") and not folder.has(path) else folder.read(path)

        return self.kind(*map(part, self.types))

    def save(self, folder: Folder, value: T, **where: object) -> None:
        for name, path in self.files.items():
            folder.write(path.format(**where), getattr(value, name))


class Fit(Slot[values.Embeddings]):
    def load(self, folder: Folder, **where: object) -> values.Embeddings:
        place = self.path.format(**where)
        record = folder.read(f"{place}/fit.json")
        if record["format"] > EMBEDDINGS_FORMAT:
            raise InputError(f"{place} was fitted by a newer LISTN. Upgrade to read it.")
        files = {name: f"{place}/{name}.parquet" for name in ("users", "words", "contexts")}
        tables = {name: folder.scan(path) for name, path in files.items() if folder.has(path)}
        return values.Embeddings(tables, record)

    def save(self, folder: Folder, value: values.Embeddings, **where: object) -> None:
        place = self.path.format(**where)
        for name, table in value.tables.items():
            folder.write_steps(f"{place}/{name}.parquet", table)
        folder.write(f"{place}/fit.json", {"format": EMBEDDINGS_FORMAT} | value.record)


Table = Slot[pl.DataFrame]

POSTS = Posts(paths.POSTS, FOR_CENSUS)
TALLY = Parts(values.Tally, paths.TALLY, FOR_CENSUS)
CENSUS = Parts(values.Census, paths.CENSUS, FOR_CENSUS)
BACKGROUND = Parts(values.Background, paths.BACKGROUND, FOR_WORDS)
LANGUAGES: Table = Slot(paths.LANGUAGES, FOR_WORDS)
TOKENS = Parts(values.StepTokens, paths.TOKENS, FOR_WORDS)
PHRASES: Table = Slot(paths.PHRASES, FOR_WORDS)
PHRASED = Parts(values.StepTokens, paths.PHRASED, FOR_WORDS)
VOCABULARY = Parts(values.Vocabulary, paths.VOCABULARY, FOR_WORDS)
COUNTS = Parts(values.Counts, paths.COUNTS, FOR_LEXICON)
STREAM = Parts(values.Stream, paths.STREAM, FOR_LEXICON)
ADJACENCY = Large(paths.ADJACENCY)

KNOWN: Table = Slot(paths.KNOWN, FOR_LEXICON)
STANDARD: Table = Slot(paths.STANDARD, FOR_LEXICON)
CATEGORIES: Table = Slot(paths.CATEGORIES, FOR_LEXICON)
ANNOTATED: Table = Slot(paths.ANNOTATED, FOR_LEXICON)
LABELS = Parts(values.Labels, paths.LABELS, FOR_LEXICON)
SAMPLE: Table = Slot(paths.SAMPLE)

EMBEDDINGS = Fit(paths.EMBEDDINGS, FOR_LEXICON)
BASELINE_SCORES: Table = Slot(paths.BASELINE_SCORES)
SIGNALS: Table = Slot(paths.SIGNALS, FOR_LEXICON)
RANKING: Table = Slot(paths.RANKING, FOR_LEXICON)
SCORES = Parts(values.Scores, paths.SCORES, FOR_SCORES)
SUBGROUPS = Parts(values.Subgroups, paths.SUBGROUPS, FOR_LEXICON)
SPEAKERS = Parts(values.Speakers, paths.SPEAKERS, FOR_LEXICON)
TRENDS = Parts(values.Trends, paths.TRENDS, FOR_LEXICON)
SUBGROUP_TABLE: Table = Slot(paths.SUBGROUP_TABLE, FOR_LEXICON)
LEXICON = Parts(values.Lexicon, paths.LEXICON, FOR_LEXICON)
CREDITS: Slot[str] = Slot(paths.CREDITS, FOR_LEXICON)
GLOSSARY = Parts(values.Glossary, paths.GLOSSARY, FOR_LEXICON)
