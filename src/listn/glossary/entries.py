"""The glossary: each accepted family, with who uses it and when."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from listn.corpus.census import POOLED
from listn.corpus.concordance import count_uses, use_by
from listn.glossary.dictionaries import as_liwc, as_quanteda
from listn.glossary.families import KNOWN, Family, accepted_families
from listn.messages import listing, notice
from listn.privacy import hide_under_total
from listn.setting_types import Settings
from listn.values import Census, Glossary, Labels, Lexicon, Searchable, Vocabulary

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


def _by_part(uses: pl.DataFrame, presence: pl.DataFrame, part: str, least: int) -> pl.DataFrame:
    """term, part, per_million, and the `text` for it.

    The explorer shows each form by itself, so a family's whole rate would give away those of its
    forms that are hidden there. Only the shown ones are summed, and the text says so.
    """
    forms = uses.select("word", "term").unique().sort("word")
    shown = shown_rates(use_by(uses, forms["word"], presence, part), least).join(forms, on="word")
    total, is_partial = pl.col.per_million.sum(), pl.col.per_million.is_null().any()
    rate = pl.col.per_million.cast(pl.String)
    text = pl.when("is_partial").then("at least " + rate).otherwise(rate).fill_null(HIDDEN)
    return (
        shown.group_by("term", part)
        .agg(pl.when((total > 0) | ~is_partial).then(total.round(1)), is_partial=is_partial)
        .with_columns(text=pl.format("{}: {}", part, text))
        .sort("term", part)
    )


def _evidence(
    terms: pl.Series, uses: pl.DataFrame, presence: pl.DataFrame, least: int
) -> pl.DataFrame:
    """`uses` is from `count_uses`, with each form's `term`. A form of too few people counts in no
    figure, since lexicon.csv has the others' counts."""
    unused = terms.filter(~terms.is_in(uses["term"].implode()))
    uses = uses.filter(pl.col.user.n_unique().over("word") >= least)
    whole = use_by(
        uses.with_columns(word="term", all=0), terms, presence.with_columns(all=0), "all"
    )
    is_shown = (pl.col.users > 0) | pl.col.word.is_in(unused.implode())
    communities = (
        _by_part(uses, presence, "community", least)
        .filter(pl.col.per_million.ne_missing(0))
        .sort("per_million", "community", descending=[True, False], nulls_last=True)
        .group_by("term")
        .agg(by_community=pl.col.text.str.join("; "))
    )
    steps = (
        _by_part(uses, presence, "step", least)
        .group_by("term")
        .agg(by_step=pl.col.text.str.join("; "), step_rates="per_million")
    )
    return (
        whole.select(pl.when(is_shown).then(pl.col("count", "users", "per_million")), term="word")
        .join(communities, on="term", how="left", maintain_order="left")
        .join(steps, on="term", how="left", maintain_order="left")
        .drop("term")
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
    settings: Settings,
) -> Glossary:
    """`search` gives the steps in which to look for some words."""
    words = lexicon.evidence.sort("row")
    listed = known["word"].to_list() * settings.glossary.known
    heads = dict(words.select("word", "head").rows())
    families = _without_names(accepted_families(heads, labels.words, listed), vocabulary)
    term_of = {form: family.term for family in families for form in family.forms}
    uses = count_uses(search(list(term_of)), list(term_of)).with_columns(
        term=pl.col.word.replace(term_of)
    )
    # A list of known terms may come from another community.
    used = {*uses["term"].unique()}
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
        words.select("rank", "arrival", "origin", "course", term="word"),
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
