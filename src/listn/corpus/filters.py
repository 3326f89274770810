"""The user and word filters: as set, or else as the corpus's size calls for."""

import polars as pl

from listn.setting_types import Settings
from listn.values import StepTokens

# The paper's filters, for 150M tokens by people who mostly stay. None chosen here is stricter.
MOST_STEPS, MOST_USERS, PAPER_TOKENS = 3, 21, 150e6
# Passers-by are left out only if the others wrote this share of the text.
KEPT_SHARE = 0.9


def all_members(steps: list[StepTokens]) -> pl.DataFrame:
    return (
        pl.concat(step.members for step in steps)
        .group_by("author")
        .agg(pl.col.posts.sum(), pl.col.tokens.sum(), steps=pl.len())
        .sort("author")
    )


def choose_filters(members: pl.DataFrame, settings: Settings) -> tuple[int, int]:
    """`min_steps` and `min_users`. A word's users must grow as the cube root of the text does,
    which keeps slips out of a large corpus and rare terms in a small one."""

    def written(min_steps: int) -> float:
        return float(members.filter(pl.col.steps >= min_steps)["tokens"].sum())

    enough = (n for n in range(MOST_STEPS, 0, -1) if written(n) >= KEPT_SHARE * written(1))
    min_steps = settings.filters.min_steps or next(enough)
    by_size = min(round(MOST_USERS * (written(min_steps) / PAPER_TOKENS) ** (1 / 3)), MOST_USERS)
    return min_steps, settings.filters.min_users or max(by_size, settings.report.min_members)
