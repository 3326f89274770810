"""Asking for a study's values, whether a job of the workflow or a notebook holds them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from listn.model.variants import LISTN_C
from listn.store import slots
from listn.store.paths import folder_of
from listn.values import Explored, Lexicon, Searchable, StepTokens, Stream, Tokens, presence_by_step

if TYPE_CHECKING:
    from listn.settings import Settings


class Shelf(ABC):
    settings: Settings
    # The names of the files or tables of posts. A post's `source` is a place in this list.
    sources: list[str]

    @abstractmethod
    def get[T](self, slot: slots.Slot[T], **where: object) -> T: ...

    @abstractmethod
    def steps(self) -> list[dict[str, Any]]:
        """As in the census."""

    def step_names(self) -> list[str]:
        return [step["name"] for step in self.steps()]

    def on_disk(self, where: dict[str, object]) -> dict[str, object]:
        """The wildcards of a value's path."""
        if "step" not in where:
            return where
        step = next(step for step in self.steps() if step["name"] == where["step"])
        return where | {"step": folder_of(step)}

    def each_step[T](self, slot: slots.Slot[T]) -> dict[str, T]:
        return {step: self.get(slot, step=step) for step in self.step_names()}

    def each_source[T](self, slot: slots.Slot[T]) -> list[T]:
        return [self.get(slot, source=source) for source in self.sources]

    def posts(self) -> list[pl.LazyFrame]:
        return self.each_source(slots.POSTS)

    def step_tokens(self, step: str) -> StepTokens:
        return self.get(slots.PHRASED if self.settings.phrases else slots.TOKENS, step=step)

    def tokens(self) -> list[StepTokens]:
        return [self.step_tokens(step) for step in self.step_names()]

    def stream(self) -> Stream:
        return Stream.join(self.step_names(), lambda step: self.get(slots.STREAM, step=step))

    def searchable(self, terms: list[str]) -> Iterator[Searchable]:
        """The vocabulary's stream is far quicker to read, and serves where it holds the terms."""
        vocabulary = self.get(slots.VOCABULARY)
        words = vocabulary.words["word"]
        in_vocabulary = words.is_in(terms).sum() == len(terms)
        for name in self.step_names():
            if in_vocabulary:
                stream = self.get(slots.STREAM, step=name)
                lengths, posts = stream.posts["entries"].to_numpy(), stream.posts
                yield Searchable(name, Tokens(words, stream.words, lengths, pl.DataFrame()), posts)
            else:
                step = self.step_tokens(name)
                posts = step.posts.collect().with_columns(user=vocabulary.writers(step))
                yield Searchable(name, step.stream(), posts)

    def presence(self) -> pl.DataFrame:
        return presence_by_step(self.each_step(slots.COUNTS))

    def content(self) -> dict[str, pl.LazyFrame]:
        return {step: counts.content for step, counts in self.each_step(slots.COUNTS).items()}

    def explored(self, lexicon: Lexicon) -> Explored:
        return Explored(
            lexicon,
            self.get(slots.SIGNALS),
            self.get(slots.SUBGROUPS),
            self.get(slots.SPEAKERS),
            self.get(slots.TRENDS),
            self.presence(),
            self.get(slots.CENSUS),
            self.get(slots.VOCABULARY),
            self.get(slots.EMBEDDINGS, model=LISTN_C),
        )
