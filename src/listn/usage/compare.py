"""How one part of the corpus talks, unlike another."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from listn.messages import InputError, listing
from listn.periods import span
from listn.sources.normalise import community_names
from listn.usage.contrast import contrast, discoveries
from listn.usage.moments import moments
from listn.values import Census, Stream

_KINDS = ("community", "category", "subgroup", "step")
_WEEK = 7 * 86_400


@dataclass(frozen=True)
class Sides:
    """What a side's name may mean."""

    stream: Stream
    census: Census
    # community, category
    categories: pl.DataFrame
    # user, subgroup
    members: pl.DataFrame

    def _steps(self, name: str) -> list[str]:
        """Those of a step, a year or a month, or of a range of them. A step is never cut."""
        steps = {step["name"].lower(): (step["start"], step["end"]) for step in self.census.steps}
        try:
            ends = [steps.get(end.strip().lower()) or span(end) for end in name.split("..", 1)]
        except ValueError:
            return []
        start, end = ends[0][0], ends[-1][1]
        for step in self.census.steps:
            is_cut = any(step["start"] < edge < step["end"] for edge in (start, end))
            if is_cut and step["end"] - step["start"] > _WEEK:
                raise InputError(
                    f"{name!r} is only part of the step {step['name']}. "
                    "Name whole steps, or choose a shorter `corpus.step`."
                )
        # A week that straddles an end goes by its middle.
        return [
            step["name"]
            for step in self.census.steps
            if start <= (step["start"] + step["end"]) // 2 < end
        ]

    def _meanings(self, name: str) -> dict[str, pl.Expr]:
        in_category = self.categories.filter(pl.col.category.str.to_lowercase() == name.lower())
        return {
            "community": pl.col.community == community_names([name])[0],
            "category": pl.col.community.is_in(in_category["community"].implode()),
            "step": pl.col.step.is_in(self._steps(name)),
        }

    def posts_of(self, side: str) -> np.ndarray:
        prefix = re.fullmatch(rf"(?i)({'|'.join(_KINDS)}|sub-group)\s*:\s*(.*)", side.strip())
        kind, name = (
            (prefix[1].lower().replace("-", ""), prefix[2]) if prefix else (None, side.strip())
        )
        if kind == "subgroup":
            users = self.members.filter(pl.col.subgroup.cast(pl.String) == name)["user"]
            meanings = {kind: pl.col.user.is_in(users.implode())}
        else:
            meanings = {
                one: rule for one, rule in self._meanings(name).items() if kind in (one, None)
            }
        found = [posts for posts in self.stream.posts.select(**meanings) if posts.any()]
        if not found:
            raise InputError(
                f"{side!r} matches no post. A side is a community "
                f"({listing(self.stream.posts['community'].unique().sort(), 6)}), a category, "
                f"subgroup:1 to subgroup:{self.members['subgroup'].max()!s}, a step, a year, or a "
                f"range such as {self.census.step_names[0]}..{self.census.step_names[-1]}."
            )
        if not all(posts.equals(found[0]) for posts in found):
            choices = " or ".join(f"{posts.name}:{name}" for posts in found)
            raise InputError(f"{side!r} has more than one meaning here. Write {choices}.")
        return found[0].to_numpy()


def compare(sides: Sides, words: pl.Series, first: str, second: str | None) -> pl.DataFrame:
    """A row for each word that either side uses, the most typical of `first` first.

    A post that belongs to both sides counts for the smaller, so that a part can be compared with
    the rest of what holds it.
    """
    in_a = sides.posts_of(first)
    in_b = np.ones_like(in_a) if second is None else sides.posts_of(second)
    a_wins = in_a.sum() <= in_b.sum()
    side = np.where(in_a & (a_wins | ~in_b), 0, np.where(in_b, 1, -1))
    a, b = moments(sides.stream, side, 2, len(words))
    if not (a.tokens and b.tokens):
        other = "the whole corpus" if second is None else repr(second)
        raise InputError(f"{first!r} and {other} are the same posts. Choose sides that differ.")
    found = contrast([(a, b)], len(words))
    table = pl.DataFrame(
        {
            "word": words,
            "z": found.z,
            "log_ratio": found.log_ratio,
            "log_ratio_low": found.low,
            "log_ratio_high": found.high,
        }
    )
    for name, one in (("a", a), ("b", b)):
        counts = {"count": one.count.astype(np.int64), "users": one.users.astype(np.int64)}
        counts["per_million"] = 1e6 * one.count / one.tokens
        table = table.with_columns(**{f"{key}_{name}": value for key, value in counts.items()})
    table = table.filter(pl.col.count_a + pl.col.count_b > 0)
    table = table.with_columns(significant=discoveries(table["z"].to_numpy()))
    # By z alone, a small but sure difference in a common word would lead.
    at_least = pl.when("significant").then(
        pl.col.log_ratio_low.clip(0) + pl.col.log_ratio_high.clip(None, 0)
    )
    return table.sort(at_least.otherwise(0), "z", "word", descending=[True, True, False])
