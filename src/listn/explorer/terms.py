"""Each term's evidence for the page, with its uses by step, sub-group and community."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from listn.corpus.census import POOLED
from listn.lexicon.story import overuse, story
from listn.privacy import hide_under_total, is_small
from listn.values import Explored

NEAREST, MOST_COMMUNITIES = 8, 12
# Terms by steps, at most, which keeps the page under 5 MB.
MOST_CELLS = 500_000
# In place of a count: too few people are behind it; or it would give such a count away.
FEW, WITHHELD = -1, -2


def shown_counts(
    count: np.ndarray, people: np.ndarray, least: int, disjoint: bool = False
) -> np.ndarray:
    """Both are parts by anything. The sum over the parts may be shown too."""
    hidden = hide_under_total(people, least, 0, disjoint)
    return np.where(is_small(people, least), FEW, np.where(hidden, WITHHELD, count))


@dataclass(frozen=True)
class Parts:
    """A division of the corpus. `count` and `users` are parts by words."""

    names: list[Any]
    tokens: np.ndarray
    members: np.ndarray
    count: np.ndarray
    users: np.ndarray
    # Nobody is in two parts.
    disjoint: bool = False

    @classmethod
    def of(cls, breakdown: pl.DataFrame, disjoint: bool = False) -> Parts:
        arrays = (breakdown[name].to_numpy() for name in ("tokens", "members", "count", "users"))
        tokens, members, count, users = arrays
        return cls(breakdown["name"].to_list(), tokens, members, count, users, disjoint)

    def pooling(self, is_own: np.ndarray) -> Parts:
        """The others become one part, whose people are a floor."""
        others = int(self.tokens[~is_own].any())

        def pooled(values: np.ndarray, join: np.ufunc) -> np.ndarray:
            rest = join.reduce(values[~is_own], axis=0, keepdims=True, initial=0)
            return np.concatenate([values[is_own], rest[:others]])

        return Parts(
            [self.names[row] for row in np.flatnonzero(is_own)] + [POOLED] * others,
            pooled(self.tokens, np.add),
            pooled(self.members, np.maximum),
            pooled(self.count, np.add),
            pooled(self.users, np.maximum),
        )

    def described(self, least: int) -> dict[str, Any]:
        """Sizes are rounded, so that a small part's does not follow from the others'."""
        sizes = pl.Series(self.tokens, dtype=pl.Float64).round_sig_figs(3)
        return {
            "names": self.names,
            "tokens": sizes.scatter(np.flatnonzero(is_small(self.members, least)), None).to_list(),
        }

    def counts(self, rows: list[int], least: int) -> list[list[int]]:
        count, users = self.count[:, rows], self.users[:, rows]
        return shown_counts(count, users, least, self.disjoint).T.tolist()


class TermDescriber:
    def __init__(self, explored: Explored, most: int, least: int) -> None:
        """No figure is for under `least` people."""
        self.least, table = least, explored.lexicon.evidence
        self._unlisted_rate = explored.vocabulary.summary["unlisted_rate"]
        communities = Parts.of(explored.trends.by_community)
        named = explored.census.summary["posts_per_community"]
        is_named = np.array([name in named for name in communities.names]) & (
            communities.members >= least
        )
        self.parts = {
            "steps": Parts.of(explored.trends.by_step),
            "subgroups": Parts.of(explored.speakers.by_subgroup, disjoint=True),
            "communities": communities.pooling(is_named & (is_named.cumsum() <= MOST_COMMUNITIES)),
        }
        most = min(most, MOST_CELLS // len(self.parts["steps"].names))
        self.shown = table.filter(pl.col.users >= least).head(most)
        self._by_row, self._unit = table.sort("row"), explored.signals["vector"].to_numpy()

    def _nearest(self, rows: list[int]) -> list[list[str]]:
        """Among the terms in the page."""
        among, words = self.shown["row"].to_numpy(), self.shown["word"].to_list()
        unit = self._unit[among]
        order = (np.argsort(-(unit @ self._unit[row]))[: NEAREST + 1] for row in rows)
        return [
            [words[place] for place in places if among[place] != row][:NEAREST]
            for row, places in zip(rows, order, strict=True)
        ]

    def describe(self, rows: list[int]) -> list[dict[str, Any]]:
        """Of some rows of the vocabulary."""
        table = self._by_row[rows].drop("row", "distinctive")
        terms = table.with_columns(pl.col(pl.Float64).round_sig_figs(4)).to_dicts()
        columns: dict[str, Any] = {
            name: one.counts(rows, self.least) for name, one in self.parts.items()
        }
        columns["nearest"] = self._nearest(rows)
        for number, term in enumerate(terms):
            term |= {name: values[number] for name, values in columns.items()}
            term["story"], term["overuse"] = story(term), overuse(term, self._unlisted_rate)
            term["reasons"] = [(one["effect"], one["text"]) for one in term["reasons"]]
        return terms
