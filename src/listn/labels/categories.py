"""The table of community -> category."""

from pathlib import Path

import polars as pl

from listn.messages import InputError, listing, notice
from listn.sources.normalise import community_names
from listn.sources.streams import Encoding
from listn.sources.tables import read_table

CATEGORIES = {"community": pl.String, "category": pl.String}
_COLUMNS = {
    "community": (
        *("community", "communities", "subreddit", "subreddits"),
        *("forum", "channel", "board", "stream", "name"),
    ),
    "category": ("category", "categories", "group", "type"),
}


def read_categories(path: Path, encoding: Encoding) -> dict[str, str]:
    rows = [row for row in read_table(path, _COLUMNS, encoding) if all(row[1])]
    names = community_names([name for _, (name, _) in rows])
    spelling: dict[str, str] = {}
    categories: dict[str, str] = {}
    for name, (line, (_, written)) in zip(names, rows, strict=True):
        category = spelling.setdefault(written.lower(), written)
        if categories.setdefault(name, category) != category:
            raise InputError(
                f"{path}, line {line}: {name} is in both {categories[name]} and {category}. "
                "Give each community one category."
            )
    return categories


def match_categories(tables: list[Path], posts: list[pl.LazyFrame], encoding: str) -> pl.DataFrame:
    """The corpus's communities that the table, if there is one, gives a category."""
    if not tables:
        return pl.DataFrame(schema=CATEGORIES)
    table, listed = tables[0], read_categories(tables[0], Encoding(encoding))
    communities = pl.concat(source.select("community").unique() for source in posts)
    present = communities.unique().collect().to_series().sort().to_list()
    matched = [(name, listed[name]) for name in present if name in listed]
    if not matched:
        raise InputError(
            f"{table} names none of the corpus's communities. It has: {listing(listed)}. "
            f"The corpus has: {listing(present)}. Mend the table or `corpus.categories`."
        )
    if unlisted := [name for name in present if name not in listed]:
        notice(f"Communities with no category: {listing(unlisted)}.")
    if absent := [name for name in listed if name not in present]:
        notice(f"Communities in {table} with no posts: {listing(absent)}.")
    return pl.DataFrame(matched, schema=CATEGORIES, orient="row")
