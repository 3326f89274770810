"""Telling members' names from words, so that no shareable file holds one."""

import polars as pl

from listn.corpus.rates import STANDARD_RATE

# People are named in proportion to how much they post. An account with a handful of posts whose
# name hundreds of members use was named after the word.
USERS_PER_POST = 10
MOSTLY_TITLED = 0.6


def is_member_name(words: pl.DataFrame, members: pl.DataFrame) -> pl.Series:
    """Which of `words` (word, count, users, titled, background) are just an account's name."""
    # Discord and Mastodon add a number or a server to the name that people use.
    handle = pl.col.author.str.replace(r"#\d+$|\b@.*", "")
    spellings = members.select("posts", piece=handle.str.extract_all(r"[\p{L}\p{M}\p{N}]+"))

    def posts_under(name: pl.Expr) -> pl.Expr:
        named = (
            spellings.select("posts", name=name).explode("name", empty_as_null=False).drop_nulls()
        )
        most = named.group_by("name").agg(pl.col.posts.max())
        return pl.col.word.replace_strict(most["name"], most["posts"], default=0)

    whole = posts_under(pl.concat_list(pl.col.piece.list.join(" "), pl.col.piece.list.join("")))
    piece = posts_under(pl.col.piece.list.eval(pl.element().str.replace(r"\d+$", "")))
    # A piece of a name (zorb, from Zorb_99) is often slang, unless it is written as a name.
    titled = pl.col.titled >= MOSTLY_TITLED * pl.col("count")
    named = (whole * USERS_PER_POST >= pl.col.users) | (titled & (piece >= pl.col.users))
    ordinary = (pl.col.background >= STANDARD_RATE) & ~pl.col.word.str.contains(" ")
    return words.select(named & ~ordinary).to_series()
