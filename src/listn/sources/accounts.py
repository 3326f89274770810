"""Every account in the files, whether or not its posts are kept: others may still name it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from listn.sources.json_stream import Document
from listn.sources.nesting import value_at
from listn.sources.normalise import account

# The names are as the file spells them. `inside` is false for posts outside `corpus.communities`.
TALLIED = {
    **dict.fromkeys(("author", "handle", "name"), pl.String),
    "inside": pl.Boolean,
    "posts": pl.Int64,
}
_KEY = ("author", "handle", "name", "inside")
_LISTED_NAMES = ("username", "name", "real_name", "profile.real_name", "profile.display_name")


def _summed(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by(_KEY).agg(pl.col.posts.sum())


class AccountTally:
    def __init__(self) -> None:
        # Apart, since another thread adds the listed ones.
        self._parts, self._listed = [pl.DataFrame(schema=TALLIED)], list[pl.DataFrame]()

    def add(self, batch: pl.DataFrame) -> None:
        self._parts.append(batch.group_by(_KEY).agg(posts=pl.len().cast(pl.Int64)))
        # Summing whenever the list has doubled keeps both time and memory linear.
        if sum(part.height for part in self._parts) > 2 * self._parts[0].height + 500_000:
            self._parts = [_summed(self._parts)]

    def add_listed(self, people: Iterable[dict[str, Any]]) -> None:
        """Accounts that an export describes apart from their posts, each with an `id`."""
        rows = {
            (str(person.get("id")), name.encode(errors="replace").decode(), None, True, 0)
            for person in people
            for field in _LISTED_NAMES
            if isinstance(name := value_at(person, field), str) and name
        }
        self._listed.append(pl.DataFrame(list(rows), TALLIED, orient="row"))

    def add_file(self, path: Path) -> None:
        self.add_listed(one for _, one in Document(path).records() if isinstance(one, dict))

    def total(self) -> pl.DataFrame:
        return _summed(self._parts + self._listed).drop_nulls("author").sort(_KEY)


def known_accounts(tallies: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Each name that an account goes by, with the account's posts.

    In a dump of a whole site, nearly every word is some stranger's name. So accounts from other
    communities together weigh no more than the members do, and the slightest are left out.
    """
    total = pl.DataFrame(schema=TALLIED)
    for tally in tallies:
        total = _summed([total, tally])
    members = int(total["inside"].sum())
    weight = min(members / max(total.height - members, 1), 1)
    weighted = pl.col.posts * pl.when("inside").then(1.0).otherwise(weight)
    posts = weighted.sum().over(account(pl.col.author))
    total = total.with_columns(posts=pl.max_horizontal(posts, pl.col.inside.cast(pl.Float64)))
    # Beside a handle, the author is an id, which nobody types.
    names = pl.concat(
        total.select(account(pl.col.author), "posts", name=name)
        for name in (pl.coalesce("handle", "author"), pl.col.name)
    )
    typed = pl.col.name.str.strip_chars().str.replace_all(r"^(?:/?u/|@)|\.bsky\.social$", "")
    return (
        names.drop_nulls("name")
        .group_by("author", typed)
        .agg(pl.col.posts.max())
        .filter(pl.col.posts >= 0.5)
        .sort("author", "name")
    )
