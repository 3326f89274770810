"""Asking for a study's values, whether a job of the workflow or a notebook holds them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import polars as pl

from listn import values
from listn.model.variants import LISTN_C
from listn.setting_types import Settings
from listn.store import slots
from listn.store.paths import folder_of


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

    def batches(self) -> dict[str, list[str]]:
        """The names of the steps that are worked on together."""
        runs = groupby(self.steps(), itemgetter("batch"))
        return {batch: [step["name"] for step in steps] for batch, steps in runs}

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

    def step_tokens(self, step: str) -> values.StepTokens:
        return self.get(slots.PHRASED if self.settings.phrases else slots.TOKENS, step=step)

    def tokens(self) -> list[values.StepTokens]:
        return [self.step_tokens(step) for step in self.step_names()]

    def stream(self) -> values.Stream:
        return values.Stream.join(self.step_names(), lambda step: self.get(slots.STREAM, step=step))

    def searchable(self, terms: list[str]) -> Iterator[values.Searchable]:
        """The vocabulary's stream is far quicker to read, and serves where it holds the terms."""
        vocabulary = self.get(slots.VOCABULARY)
        words = vocabulary.words["word"]
        in_vocabulary = words.is_in(terms).sum() == len(terms)
        for name in self.step_names():
            if in_vocabulary:
                stream = self.get(slots.STREAM, step=name)
                lengths, posts = stream.posts["entries"].to_numpy(), stream.posts
                yield values.Searchable(
                    name, values.Tokens(words, stream.words, lengths, pl.DataFrame()), posts
                )
            else:
                step = self.step_tokens(name)
                posts = step.posts.collect().with_columns(user=vocabulary.writers(step))
                yield values.Searchable(name, step.stream(), posts)

    def fit(self, model: str = LISTN_C) -> values.Embeddings:
        return self.get(slots.EMBEDDINGS, model=model)

    def presence(self) -> pl.DataFrame:
        return values.presence_by_step(self.each_step(slots.COUNTS))

    def content(self) -> dict[str, pl.LazyFrame]:
        return {step: counts.content for step, counts in self.each_step(slots.COUNTS).items()}

    def explored(self, lexicon: values.Lexicon) -> values.Explored:
        return values.Explored(
            lexicon,
            self.get(slots.SIGNALS),
            self.get(slots.SUBGROUPS),
            self.get(slots.SPEAKERS),
            self.get(slots.TRENDS),
            self.presence(),
            self.get(slots.CENSUS),
            self.get(slots.VOCABULARY),
            self.fit(),
        )
