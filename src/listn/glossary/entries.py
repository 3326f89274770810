"""The glossary: each accepted family, with who uses it and when."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from listn.corpus.census import POOLED
from listn.corpus.concordance import count_uses, use_by
from listn.glossary.dictionaries import as_liwc, as_quanteda
from listn.glossary.families import KNOWN, Family, accepted_families
from listn.messages import listing, notice
from listn.privacy import hide_under_total, is_small
from listn.values import Census, Glossary, Labels, Lexicon, Searchable, Vocabulary

if TYPE_CHECKING:
    from listn.settings import Settings

DESCRIBED = {
    **dict.fromkeys(("term", "variants", "definition", "label"), pl.String),
    **{"annotators": pl.Int64, "agreement": pl.Float64},
}
HIDDEN = "hidden"


def shown_rates(use: pl.DataFrame, least: int) -> pl.DataFrame:
    """`use` is from `use_by`. A `per_million` with too few people behind it becomes null."""
    if use.is_empty():
        return use
    users = use["users"].to_numpy().reshape(use["word"].n_unique(), -1)
    is_shown = pl.Series(~hide_under_total(users, least, axis=1).ravel())
    return use.with_columns(pl.when(is_shown).then("per_million"))


def with_named_communities(table: pl.DataFrame, named: list[str]) -> pl.DataFrame:
    is_named = pl.col.community.is_in(named)
    return table.with_columns(pl.when(is_named).then("community").otherwise(pl.lit(POOLED)))


def _spelled_out(part: str) -> pl.Expr:
    rate = pl.col.per_million.round(1).cast(pl.String).fill_null(HIDDEN)
    return pl.format("{}: {}", part, rate)


def _evidence(
    terms: pl.Series, uses: pl.DataFrame, presence: pl.DataFrame, least: int
) -> pl.DataFrame:
    whole = use_by(uses.with_columns(all=0), terms, presence.with_columns(all=0), "all")
    is_shown = pl.Series(~is_small(whole["users"].to_numpy(), least))
    by_community, by_step = (
        shown_rates(use_by(uses, terms, presence, part), least) for part in ("community", "step")
    )
    communities = (
        by_community.filter(pl.col("count") > 0)
        .sort("per_million", "community", descending=[True, False], nulls_last=True)
        .group_by("word")
        .agg(by_community=_spelled_out("community").str.join("; "))
    )
    steps = by_step.group_by("word").agg(
        by_step=_spelled_out("step").str.join("; "), step_rates=pl.col.per_million.round(1)
    )
    return (
        whole.select("word", pl.when(is_shown).then(pl.col("count", "users", "per_million")))
        .join(communities, on="word", how="left", maintain_order="left")
        .join(steps, on="word", how="left", maintain_order="left")
        .drop("word")
    )


def _without_names(families: list[Family], vocabulary: Vocabulary) -> list[Family]:
    names = {*vocabulary.left_out.filter(reason="member_name").collect()["word"]}
    is_name = np.array(
        [any(names & {form, *form.split()} for form in one.forms) for one in families]
    )
    if is_name.any():
        notice(
            "Left out of the glossary as members' names, unless they are in `filters.keep_words`: "
            f"{listing(families[row].term for row in np.flatnonzero(is_name))}."
        )
    return [one for one, named in zip(families, is_name, strict=True) if not named]


def build_glossary(
    lexicon: Lexicon,
    labels: Labels,
    known: pl.DataFrame,
    vocabulary: Vocabulary,
    census: Census,
    presence: pl.DataFrame,
    search: Callable[[list[str]], Iterable[Searchable]],
    settings: "Settings",
) -> Glossary:
    """`search` gives the steps in which to look for some words."""
    words = lexicon.evidence.sort("row")
    listed = known["word"].to_list() * settings.glossary.known
    heads = dict(words.select("word", "head").rows())
    families = _without_names(accepted_families(heads, labels.words, listed), vocabulary)
    term_of = {form: family.term for family in families for form in family.forms}
    uses = count_uses(search(list(term_of)), list(term_of)).with_columns(
        pl.col.word.replace(term_of)
    )
    # A list of known terms may come from another community.
    used = {*uses["word"].unique()}
    families = [one for one in families if one.label != KNOWN or one.term in used]

    rows = [
        (
            one.term,
            ", ".join(one.variants) or None,
            one.definition,
            one.label,
            one.annotators,
            one.agreement,
        )
        for one in families
    ]
    entries = pl.DataFrame(rows, DESCRIBED, orient="row")
    named = list(census.summary["posts_per_community"])
    uses, presence = (with_named_communities(table, named) for table in (uses, presence))
    entries = entries.hstack(
        _evidence(entries["term"], uses, presence, settings.report.min_members)
    )
    entries = entries.join(
        words.select("rank", "arrival", "course", term="word"),
        on="term",
        how="left",
        maintain_order="left",
    )
    if families:
        notice(
            f"The glossary has {entries.height:,} entries, {entries['definition'].count():,} of "
            "them with a definition."
        )
    return Glossary(entries, as_liwc(families), as_quanteda(families, census.summary["simulated"]))
