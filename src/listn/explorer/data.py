"""What the explorer shows. Nothing here names a member, quotes a post or describes a few people."""

from typing import Any

import numpy as np
import polars as pl

from listn.evaluation.tables import BASELINES, Labelled
from listn.lexicon.story import story
from listn.lexicon.table import subgroup_table
from listn.privacy import hide_under_total, is_small
from listn.scoring.table import RECOMMENDED
from listn.values import Lexicon, Subgroups

NEAREST = 8
# Terms by steps by sub-groups, at most. Beyond it, neighbouring steps are shown as one.
MOST_CELLS = 160_000
CURVE_POINTS = 120


def _rounded(values: np.ndarray, digits: int) -> Any:
    """Nested lists, with null for NaN."""
    return np.where(np.isnan(values), None, values.round(digits).astype(object)).tolist()  # type: ignore[call-overload]


class Usage:
    """Arrays of periods by sub-groups by shown terms. A period is one step or several."""

    def __init__(self, subgroups: Subgroups, rows: np.ndarray, min_members: int) -> None:
        usage, totals = subgroups.usage.collect(), subgroups.totals
        steps = usage["step"].unique(maintain_order=True).to_list()
        shape = (len(steps), usage["subgroup"].n_unique())
        width = max(-(-shape[0] * shape[1] * len(rows) // MOST_CELLS), 1)
        starts = np.arange(0, len(steps), width)
        self.periods = [
            steps[at] + f" to {steps[at : at + width][-1]}" * (len(steps[at : at + width]) > 1)
            for at in starts
        ]

        def cells(name: str) -> np.ndarray:
            return usage[name].to_numpy().reshape(*shape, -1)[:, :, rows].astype(float)

        tokens, members = np.zeros(shape), np.zeros(shape)
        for step, subgroup, *values in totals.select(
            "step", "subgroup", "tokens", "members"
        ).rows():
            at = (steps.index(step), subgroup - 1)
            tokens[at], members[at] = values
        users = cells("users")
        self.count, self.tokens = (
            np.add.reduceat(part, starts) for part in (cells("count"), tokens)
        )
        # The busiest step's number of people is a floor for the period's.
        self.users, self.members = (np.maximum.reduceat(part, starts) for part in (users, members))
        self.all_users = np.maximum.reduceat(users.sum(axis=1), starts)
        self.relevance = np.fmax.reduceat(cells("relevance"), starts)
        self.min_members = min_members

    def active_members(self) -> np.ndarray:
        return np.where(is_small(self.members, self.min_members), np.nan, self.members)

    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """Uses per million words, by sub-group and overall. The page shows each term's total
        too, so a period could be worked out from the others, as a sub-group could."""
        whole = hide_under_total(self.all_users, self.min_members)
        few = is_small(self.members, self.min_members)[:, :, None]
        parts = hide_under_total(self.users, self.min_members, 1, whole[:, None] | few)
        by_group = 1e6 * self.count / np.maximum(self.tokens, 1)[:, :, None]
        overall = 1e6 * self.count.sum(axis=1) / np.maximum(self.tokens.sum(axis=1), 1)[:, None]
        absent = (self.members == 0)[:, :, None]
        return np.where(parts | absent, np.nan, by_group), np.where(whole, np.nan, overall)


def describe_terms(
    shown: pl.DataFrame, signals: pl.DataFrame, usage: Usage
) -> list[dict[str, Any]]:
    unit = signals["vector"].to_numpy()[shown["row"].to_numpy()]
    rates, overall = usage.rates()
    relevance = np.where((usage.members >= usage.min_members)[:, :, None], usage.relevance, np.nan)
    terms = (
        shown.drop("row", "distinctive")
        .with_columns(pl.col(pl.Float64).round_sig_figs(3))
        .to_dicts()
    )
    for number, term in enumerate(terms):
        nearest = [int(n) for n in np.argsort(-(unit @ unit[number]))[: NEAREST + 1] if n != number]
        term |= {
            "story": story(term),
            "nearest": nearest[:NEAREST],
            "overall": _rounded(overall[:, number], 1),
            "rates": _rounded(rates[:, :, number].T, 1),
            "relevance": _rounded(relevance[:, :, number].T, 2),
        }
    return terms


def describe_subgroups(
    lexicon: Lexicon,
    shown: pl.DataFrame,
    subgroups: Subgroups,
    presence: pl.DataFrame,
    communities: set[str],
    usage: Usage,
) -> list[dict[str, Any]]:
    """`communities` are those that may be named."""
    forums = (
        presence.join(subgroups.members, on="user")
        .group_by("subgroup", "community")
        .agg(pl.col.posts.sum(), people=pl.col.user.n_unique())
        .with_columns(share=pl.col.posts / pl.col.posts.sum().over("subgroup"))
        .sort("share", "community", descending=[True, False])
    )

    def main_forums(group: int) -> list[tuple[str, float]]:
        own = forums.filter(subgroup=group)
        shown = own.filter(~hide_under_total(own["people"].to_numpy(), usage.min_members))
        shown = shown.filter(pl.col.community.is_in(communities))
        return shown.select("community", pl.col.share.round(2)).rows()[:5]

    place = {word: number for number, word in enumerate(shown["word"])}

    def places(terms: str | None) -> list[int]:
        return [place[word] for word in (terms or "").split(", ") if word in place]

    return [
        {
            "number": group["subgroup"],
            "name": group["name"],
            "size": group["members"],
            "members": _rounded(usage.active_members()[:, group["subgroup"] - 1], 0),
            "forums": main_forums(group["subgroup"]),
            "terms": places(group["terms"]),
        }
        for group in subgroup_table(lexicon, subgroups).to_dicts()
    ]


def describe_evaluation(table2: pl.DataFrame, data: Labelled) -> dict[str, Any]:
    curves = {}
    for method in filter(
        None, (RECOMMENDED, data.best("listn-"), data.best(*BASELINES), "baseline/frequency")
    ):
        hits = np.cumsum(
            data.labels[np.argsort(-np.mean(data.runs[method], axis=0), kind="stable")]
        )
        at = np.unique(np.linspace(0, len(hits) - 1, CURVE_POINTS).astype(int))
        curves[method] = _rounded(np.stack([hits[at] / hits[-1], hits[at] / (at + 1)]), 3)
    return {"rows": table2.to_dicts(), "curves": curves}
