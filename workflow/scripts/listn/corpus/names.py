"""Telling members' names from words, so that no shareable file holds one.

On a real forum thousands of accounts are named after its slang, so spelling alone cannot decide.
People are named in proportion to how much they post, with a capital, and just after they post.
"""

from collections.abc import Callable

import polars as pl

from listn.corpus.rates import Background
from listn.text.name_keys import JOINED_NAME, name_key
from listn.text.tokeniser import Tokeniser

# An account with a handful of posts whose name hundreds of members use was named after the word.
# The bar is lower for a word that the background lists.
USERS_PER_POST, LISTED_USERS_PER_POST = 10, 3
# A word this common in the background is never taken for a name. A rarer one is, only if it is
# used this many times more than there.
COMMON_RATE, NAME_OVERUSE = 3e-6, 30
# Signs of a name: it is mostly written with a capital, or mostly just after that member's posts.
MOSTLY_TITLED = 0.6
MOSTLY_AFTER, LEAST_LIFT = 0.5, 3
# Signs of a word: more accounts than this have it in their name, it often follows a determiner,
# or it has an inflection with a fair share of its users.
MOST_NAMESAKES = 2
OFTEN_DETERMINED = 0.25
ENDINGS, FAIR_SHARE = "(?:e?s|e?d|ing|e?r)$", 0.1

# Tags, pronouns, a team after a bar, and the number or server that Discord and Mastodon add.
_TAG = r"\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|<[^>]*>|【[^】]*】|\b\w+/\w+(?:/\w+)?|#\d+$|\b@.*"
_BAR = r"[|│┃•·,]|\s[-–—/~]+\s"
_PART = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"


def joined_names(accounts: pl.DataFrame, tokeniser: Tokeniser) -> pl.Series:
    """Keys of the names that, typed without their u/ or @, would leave pieces behind as words."""
    names = accounts["name"].filter(accounts["name"].str.contains(JOINED_NAME))
    return name_key(tokeniser.lower(names.str.replace_all(_TAG, "").str.strip_chars())).unique()


def _spellings(accounts: pl.DataFrame, tokeniser: Tokeniser) -> pl.DataFrame:
    """The words by which each account might be called: `author`, `posts`, `key` and `form`.

    The form is `whole` for all of a name, `part` for one of its words, and `hint` for what is left
    of it without its digits, its inner capitals or its tags.
    """

    def parts(names: pl.Expr) -> pl.Expr:
        folded = names.map_batches(lambda batch: name_key(tokeniser.lower(batch)), pl.String)
        return folded.str.replace_all("['’]", "").str.extract_all(_PART)

    name = pl.col.name.str.normalize("NFKC")
    bare = name.str.replace_all(_TAG, " ").str.replace_all(_BAR, "|")
    # An account that is nothing but a tag, such as [Kelvarn], is called by it.
    bare = pl.when(bare.str.contains(r"\p{L}")).then(bare).otherwise(name)
    table = (
        accounts.with_columns(core=bare.str.split("|"))
        .explode("core", empty_as_null=False)
        .with_row_index("entry")
        .with_columns(
            parts=parts(pl.col.core),
            hints=parts(name.str.replace_all(r"(\p{Ll})(\p{Lu})|\p{N}+", "$1 $2")),
        )
    )
    # One person's accounts differ in their tags and numbers, but have the same letters.
    letters = pl.col.parts.list.join("").str.replace_all(r"\p{N}", "").alias("letters")
    forms = {
        "whole": pl.concat_list(pl.col.parts.list.join(""), pl.col.parts.list.join(" ")),
        "part": pl.col.parts,
        "hint": pl.col.hints,
    }
    return pl.concat(
        table.select("entry", "author", "posts", letters, key=keys, form=pl.lit(form)).explode(
            "key", empty_as_null=False
        )
        for form, keys in forms.items()
    ).drop_nulls("key")


def names_typed(accounts: pl.DataFrame, tokeniser: Tokeniser) -> pl.Series:
    """Keys of each account's whole name, as it stands and without its tags."""
    whole = _spellings(accounts, tokeniser).filter(form="whole")["key"]
    return pl.concat([whole, name_key(accounts["name"])]).unique()


def _is_inflected(words: pl.DataFrame) -> pl.Expr:
    stems = words.select("word", "users", stem=pl.col.word.str.replace(ENDINGS, ""))
    stems = stems.with_columns(pl.col.stem.str.replace(r"e$", ""))
    forms = stems.join(stems, on="stem").filter(
        pl.col.word != pl.col.word_right, pl.col.users_right >= FAIR_SHARE * pl.col.users
    )
    return pl.col.word.is_in(forms["word"].implode())


def _candidates(words: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """The pairs of a word and an account that is active enough to be what the word means."""
    # Whether a name holds a plain word or a number, as Hodl_King and degen_42 do.
    uses = words.group_by("key").agg(pl.col.users.max(), pl.col.rate.max())
    is_plain = (
        (pl.col.rate >= COMMON_RATE)
        | (pl.col.users > USERS_PER_POST * pl.col.posts)
        | pl.col.key.str.contains(r"^\p{N}")
    )
    mixed = spellings.filter(form="part").join(uses, on="key", how="left").filter(is_plain)
    bar = pl.when(pl.col.rate > 0).then(LISTED_USERS_PER_POST).otherwise(USERS_PER_POST)
    return (
        spellings.join(words, on="key")
        .with_columns(
            mixed=pl.col.entry.is_in(mixed["entry"].implode()),
            shared=pl.col.letters.n_unique().over("key") > MOST_NAMESAKES,
        )
        .filter(pl.col.rate < COMMON_RATE, pl.col.share >= NAME_OVERUSE * pl.col.rate)
        .filter(pl.col.users <= bar * pl.col.posts)
    )


def is_member_name(
    words: pl.DataFrame,
    accounts: pl.DataFrame,
    background: Background,
    tokeniser: Tokeniser,
    usage: Callable[[pl.DataFrame], pl.DataFrame],
    keep: list[str],
) -> pl.Series:
    """Which of `words` (word, count, users, titled) are just what an account is called.

    `usage` is `name_usage` over the corpus.
    """
    words = words.with_columns(
        key=name_key(words["word"]),
        rate=background.listed_rates(words["word"]),
        share=pl.col("count") / pl.col("count").sum(),
    )
    pairs = _candidates(words.filter(~pl.col.word.is_in(keep)), _spellings(accounts, tokeniser))
    pairs = pairs.join(usage(pairs.select("word", "author").unique()), on=["word", "author"])

    spells_name = (pl.col.form == "whole") | ((pl.col.form == "part") & ~pl.col.mixed)
    # Without capitals there is one sign fewer, so a hint of a name must do.
    spells_name |= ~pl.col.word.str.contains(r"\p{Ll}") & (pl.col.users <= pl.col.posts)
    used_as_word = pl.col.shared | (pl.col.determined >= OFTEN_DETERMINED) | _is_inflected(words)
    titled = (pl.col.titled >= MOSTLY_TITLED * pl.col("count")) & (
        spells_name | (pl.col.users <= pl.col.posts)
    )
    replies = pl.col.after_author >= pl.max_horizontal(MOSTLY_AFTER, LEAST_LIFT * pl.col.by_chance)
    names = pairs.filter((spells_name & ~used_as_word) | titled | replies)["word"].implode()
    in_phrase = pl.col.word.str.split(" ").list.eval(pl.element().is_in(names)).list.any()
    withheld = (pl.col.word.is_in(names) | in_phrase) & ~pl.col.word.is_in(keep)
    return words.select(withheld).to_series()
