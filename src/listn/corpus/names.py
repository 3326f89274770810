"""Telling members' names from words, so that no shareable file holds one.

On a real forum thousands of accounts are named after its slang, so spelling alone cannot decide.
People are named in proportion to how much they post, with a capital, and just after they post.
"""

import polars as pl

from listn.corpus.name_usage import name_usage
from listn.corpus.rates import listed_rates
from listn.text.inflections import english_bases
from listn.text.name_keys import JOINED_NAME, name_key
from listn.text.tokeniser import Tokeniser
from listn.values import Background, StepTokens

# An account with a handful of posts whose name hundreds of members use was named after the word.
# The bar is lower for a word that the background lists, and higher for one written as a name.
USERS_PER_POST, LISTED_USERS_PER_POST, TITLED_USERS_PER_POST = 10, 3, 50
# A word this common in the background is never taken for a name. A rarer one is, only if it is
# used this many times more than there.
COMMON_RATE, NAME_OVERUSE = 3e-6, 30
# Signs of a name: it is mostly written with a capital, or mostly just after that member's posts.
MOSTLY_TITLED = 0.6
MOSTLY_AFTER, LEAST_LIFT = 0.5, 3
# Signs of a word: it often follows a determiner; more accounts than this have it in their name; or
# it has an inflection with this share of its users. A whole name needs the second, higher figures,
# since one person has several accounts, and people leave out the apostrophe of a possessive.
OFTEN_DETERMINED = 0.25
MOST_NAMESAKES, INFLECTED_SHARE = (2, 4), (0.1, 0.5)
# Two more, for a mere part of a name: the word is mostly in capitals, or at times written as code.
MOSTLY_CAPITALS, AT_TIMES_CODE = 0.5, 0.15

# The number or server that Discord and Mastodon add; and what sets off a tag, pronouns or a team.
_SUFFIX = r"#\d+$|\b@.*"
_BAR = r"[|│┃•·,/\[\](){}<>【】]|\s[-–—~]+\s"
_PART = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"


def joined_names(accounts: pl.DataFrame, tokeniser: Tokeniser) -> pl.Series:
    """Keys of the names that, typed without their u/ or @, would leave pieces behind as words."""
    names = accounts["name"].filter(accounts["name"].str.contains(JOINED_NAME))
    joined = names.str.extract(r"[\w.\-]*(?:_|-.*\d)[\w.\-]*", 0).drop_nulls()
    return name_key(tokeniser.lower(joined)).unique()


def _spellings(accounts: pl.DataFrame, tokeniser: Tokeniser) -> pl.DataFrame:
    """The words by which each account might be called: `author`, `posts`, `key` and `form`.

    The form is `whole` for all of a name, `part` for one of its words, and `hint` for what is left
    of it without its digits or inner capitals. A tag or a team counts as a name of its own.
    """

    def parts(names: pl.Expr) -> pl.Expr:
        folded = names.map_batches(lambda batch: name_key(tokeniser.lower(batch)), pl.String)
        return folded.str.replace_all(r"['’](s\b)?", " ").str.extract_all(_PART)

    name = pl.col.name.str.normalize("NFKC")
    bare = name.str.replace(_SUFFIX, "").str.replace_all(_BAR, "|").str.strip_chars("| ")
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
    letters = pl.col.parts.list.join("").str.replace_all(r"\p{N}", "").first().over("name")
    # Handles join slang to plain words, as in Hodl_King. A person's name has other separators.
    table = table.with_columns(letters=letters, is_handle=pl.col.core.str.contains(r"[_\p{N}]"))
    forms = {
        "whole": pl.concat_list(pl.col.parts.list.join(""), pl.col.parts.list.join(" ")),
        "part": pl.col.parts,
        "hint": pl.col.hints,
    }
    kept = ("entry", "author", "core", "posts", "letters", "is_handle")
    return pl.concat(
        table.select(*kept, key=keys, form=pl.lit(form)).explode("key", empty_as_null=False)
        for form, keys in forms.items()
    ).drop_nulls("key")


def names_typed(accounts: pl.DataFrame, tokeniser: Tokeniser) -> tuple[pl.Series, pl.Series]:
    """Keys of each account's whole name, with its tags and without; and of its parts."""
    spellings = _spellings(accounts, tokeniser).filter(pl.col.key.str.contains(r"\p{L}.."))
    whole = pl.concat([spellings.filter(form="whole")["key"], name_key(accounts["name"])])
    return whole, spellings.filter(form="part")["key"]


def _inflected_share(words: pl.DataFrame) -> pl.Series:
    """The users of each word's commonest other form, over its own."""
    users, other = dict(words.select("word", "users").rows()), dict.fromkeys(words["word"], 0)
    for word in users:
        if base := next((base for base in english_bases(word) if base in users), None):
            other[word], other[base] = max(other[word], users[base]), max(other[base], users[word])
    return pl.Series(list(other.values()), dtype=pl.Float64) / words["users"]


def _candidates(
    words: pl.DataFrame, spellings: pl.DataFrame, background: Background
) -> pl.DataFrame:
    """The pairs of a word and an account that is active enough to be what the word means."""
    parts = spellings.filter(form="part")
    parts = parts.with_columns(rate=listed_rates(background, parts["key"])).join(
        words.group_by("key").agg(pl.col.users.max()), on="key", how="left"
    )
    is_plain = (pl.col.rate >= COMMON_RATE) | pl.col.key.str.contains(r"^\p{N}")
    is_slang = pl.col.users > USERS_PER_POST * pl.col.posts
    mixed = parts.filter((pl.col.is_handle & is_plain) | (is_slang & ~is_plain))["entry"]
    bar = (
        pl.when(pl.col.is_titled & (pl.col.form == "whole"))
        .then(TITLED_USERS_PER_POST)
        .when(pl.col.rate > 0)
        .then(LISTED_USERS_PER_POST)
        .otherwise(USERS_PER_POST)
    )
    return (
        spellings.join(words, on="key")
        .with_columns(
            mixed=pl.col.entry.is_in(mixed.implode()),
            namesakes=pl.col.letters.n_unique().over("key"),
        )
        .filter(pl.col.rate < COMMON_RATE, pl.col.share >= NAME_OVERUSE * pl.col.rate)
        .filter(pl.col.users <= bar * pl.col.posts)
    )


def _used_as_word() -> pl.Expr:
    is_whole = pl.col.form == "whole"
    namesakes, inflected = (
        pl.when(is_whole).then(higher).otherwise(lower)
        for lower, higher in (MOST_NAMESAKES, INFLECTED_SHARE)
    )
    # Unless that is how the account itself is written, as in JBM Fan or Skarn.Velloth.
    in_capitals = pl.col.capitals > MOSTLY_CAPITALS * pl.col.inside
    in_capitals &= ~pl.col.core.str.contains(pl.col.word.str.to_uppercase(), literal=True)
    as_code = (pl.col.code > AT_TIMES_CODE * pl.col.inside) & ~pl.col.core.str.contains(r"\w\.\w")
    return (
        (pl.col.determined >= OFTEN_DETERMINED)
        | (pl.col.namesakes > namesakes)
        | (pl.col.inflected >= inflected)
        | (~is_whole & (in_capitals | as_code))
    )


def is_member_name(
    words: pl.DataFrame,
    accounts: pl.DataFrame,
    background: Background,
    tokeniser: Tokeniser,
    steps: list[StepTokens],
    keep: list[str],
) -> pl.Series:
    """Which of `words` (word, count, users, written forms) are just what an account is called."""
    words = words.with_columns(
        key=name_key(words["word"]),
        rate=listed_rates(background, words["word"]),
        share=pl.col("count") / pl.col("count").sum(),
        is_titled=pl.col.titled >= MOSTLY_TITLED * pl.col("count"),
        inflected=_inflected_share(words),
    )
    spellings = _spellings(accounts, tokeniser)
    pairs = _candidates(words.filter(~pl.col.word.is_in(keep)), spellings, background)
    usage = name_usage(pairs.select("word", "author").unique(), steps)
    pairs = pairs.join(usage, on=["word", "author"]).with_columns(used_as_word=_used_as_word())

    is_whole = pl.col.form == "whole"
    # A handle with one ordinary word in it is made of words, as in Frumble_Glorbit.
    doubted = pairs.filter(~pl.col.used_as_word)["key"].implode()
    is_plain = pl.col.key.is_in(words["key"].implode()) & ~pl.col.key.is_in(doubted)
    plain_parts = spellings.filter("is_handle", is_plain, form="part")
    is_mixed = pl.col.mixed | pl.col.entry.is_in(plain_parts["entry"].implode())
    spells_name = is_whole | ((pl.col.form == "part") & ~is_mixed)
    # Without capitals there is one sign fewer, so a hint of a name must do.
    spells_name |= ~pl.col.word.str.contains(r"\p{Ll}") & (pl.col.users <= pl.col.posts)
    titled = pl.col.is_titled & (spells_name | (pl.col.users <= pl.col.posts))
    titled &= is_whole | (pl.col.determined < OFTEN_DETERMINED)
    replies = pl.col.after_author >= pl.max_horizontal(MOSTLY_AFTER, LEAST_LIFT * pl.col.by_chance)
    names = pairs.filter((spells_name & ~pl.col.used_as_word) | titled | replies)["word"].implode()
    in_phrase = pl.col.word.str.split(" ").list.eval(pl.element().is_in(names)).list.any()
    withheld = (pl.col.word.is_in(names) | in_phrase) & ~pl.col.word.is_in(keep)
    return words.select(withheld).to_series()
