"""Every account in the files, whether or not its posts are kept: others may still name it."""

from collections.abc import Iterable

import polars as pl

from listn.sources.normalise import account

# `name` is as the file spells it. `inside` is false for posts outside `corpus.communities`.
TALLIED = {"author": pl.String, "name": pl.String, "inside": pl.Boolean, "posts": pl.Int64}
_KEY = ("author", "name", "inside")


def _summed(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by(_KEY).agg(pl.col.posts.sum())


class AccountTally:
    def __init__(self) -> None:
        self._parts = [pl.DataFrame(schema=TALLIED)]

    def add(self, batch: pl.DataFrame) -> None:
        self._parts.append(batch.group_by(_KEY).agg(posts=pl.len().cast(pl.Int64)))
        # Summing whenever the list has doubled keeps both time and memory linear.
        if sum(part.height for part in self._parts) > 2 * self._parts[0].height + 500_000:
            self._parts = [_summed(self._parts)]

    def total(self) -> pl.DataFrame:
        return _summed(self._parts).drop_nulls("author").sort(_KEY)


def known_accounts(tallies: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Each name that an account goes by, with its posts.

    In a dump of a whole site, nearly every word is some stranger's name. So accounts from other
    communities together weigh no more than the members do, and the slightest are left out.
    """
    total = pl.DataFrame(schema=TALLIED)
    for tally in tallies:
        total = _summed([total, tally])
    members = int(total["inside"].sum())
    weight = min(members / max(total.height - members, 1), 1)
    total = total.with_columns(posts=pl.col.posts * pl.when("inside").then(1.0).otherwise(weight))
    names = pl.concat(
        total.select("author", "posts", name=pl.col(column)) for column in ("author", "name")
    )
    return (
        names.drop_nulls("name")
        .group_by(account(pl.col.author), pl.col.name.str.strip_chars().str.replace(r"^/?u/", ""))
        .agg(pl.col.posts.sum())
        .filter(pl.col.posts >= 0.5)
        .sort("author", "name")
    )
