"""Asking for a study's values, whether a job of the workflow or a notebook holds them."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from listn.store import slots
from listn.values import StepTokens, Stream

if TYPE_CHECKING:
    from listn.settings import Settings

T = TypeVar("T")


class Shelf(ABC):
    settings: "Settings"
    # The names of the files or tables of posts. A post's `source` is a place in this list.
    sources: list[str]

    @abstractmethod
    def get(self, slot: slots.Slot[T], **where: object) -> T: ...

    @abstractmethod
    def step_names(self) -> list[str]: ...

    def each_step(self, slot: slots.Slot[T]) -> dict[str, T]:
        return {step: self.get(slot, step=step) for step in self.step_names()}

    def each_source(self, slot: slots.Slot[T]) -> list[T]:
        return [self.get(slot, source=source) for source in self.sources]

    def posts(self) -> list[pl.LazyFrame]:
        return self.each_source(slots.POSTS)

    def step_tokens(self, step: str) -> StepTokens:
        return self.get(slots.PHRASED if self.settings.phrases else slots.TOKENS, step=step)

    def tokens(self) -> list[StepTokens]:
        return [self.step_tokens(step) for step in self.step_names()]

    def stream(self) -> Stream:
        return Stream.join(self.each_step(slots.STREAM))

    def content(self) -> dict[str, pl.LazyFrame]:
        return {step: counts.content for step, counts in self.each_step(slots.COUNTS).items()}
