"""Section 8.2: each category's top terms (Table 3), and how alike categories are (Figure 2)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl

from listn.evaluation.figures import new_figure, saved
from listn.evaluation.relevance import relevance_by_step
from listn.messages import notice
from listn.privacy import hide_under_total, is_small
from listn.setting_types import Settings
from listn.usage.distinctive import PROFILE, profiles
from listn.usage.moments import moments
from listn.values import Census, Counts, Embeddings, Stream, places_in

TOP_WORDS = 12
# Figure 2 draws only the largest categories.
MOST_DRAWN = 30


def top_words(relevance: pd.DataFrame) -> dict[str, list[str]]:
    """`relevance` is words by categories."""
    return {str(name): [*one.dropna().nlargest(TOP_WORDS).index] for name, one in relevance.items()}


def correlate(relevance: pd.DataFrame) -> pd.DataFrame:
    return relevance.corr(method="spearman")


def _draw(correlations: pd.DataFrame, measure: str, simulated: bool) -> bytes:
    names = [str(name)[:24] for name in correlations.columns]
    side = min(3.5 + 0.45 * len(names), 16)
    figure, axes = new_figure(side + 1.2, side)
    image = axes.imshow(correlations if names else [[np.nan]], cmap="RdBu", vmin=-1, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), names)
    if len(names) <= 25:
        for (row, column), value in np.ndenumerate(correlations.to_numpy()):
            colour = "white" if abs(value) > 0.6 else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
    figure.colorbar(image, label=f"Spearman correlation of the terms' {measure}", shrink=0.8)
    return saved(figure, "Shared in-group language", simulated)


@dataclass(frozen=True)
class Specialisation:
    table: pl.DataFrame
    correlations: pl.DataFrame
    scores: pl.DataFrame
    figure: bytes


def _usage(
    stream: Stream, categories: pl.DataFrame, words: pl.Series, terms: pl.Series, min_members: int
) -> pl.DataFrame:
    """word, category, count, users, per_million, distinctive; the largest category first."""
    posts = stream.posts.join(categories, on="community", how="left", maintain_order="left")
    sizes = posts.drop_nulls("category").group_by("category").agg(people=pl.col.user.n_unique())
    sizes = sizes.sort("people", "category", descending=[True, False])
    names = sizes["category"].filter(~is_small(sizes["people"].to_numpy(), min_members))
    sides = places_in(posts["category"], names) % (len(names) + 1)  # -1 becomes the last
    is_term = words.is_in(terms.implode())
    counted = moments(stream, sides, len(names) + 1, len(words))
    tables = profiles(stream, sides, counted, is_term.to_numpy(), min_members)
    parts = (
        table.with_columns(word=words, category=pl.lit(name)).filter(is_term)
        for name, table in zip(names, tables, strict=False)
    )
    empty = pl.DataFrame(schema=PROFILE | {"word": pl.String, "category": pl.String})
    return pl.concat([empty, *parts])


def specialisation(
    stream: Stream,
    counts: Mapping[str, Counts],
    fit: Embeddings,
    categories: pl.DataFrame,
    census: Census,
    terms: pl.Series,
    settings: Settings,
) -> Specialisation:
    """With no `categories`, each community that may be named is its own."""
    if categories.is_empty():
        named = pl.Series(list(census.summary["posts_per_community"]))
        categories = pl.DataFrame({"community": named, "category": named})
    least, by_usage = settings.report.min_members, settings.analysis.categories == "usage"
    usage = _usage(stream, categories, fit.vocabulary, terms, least)
    by_step = relevance_by_step(fit, counts, categories, settings, terms)
    best = by_step.group_by("word", "category").agg(pl.col.relevance.max())
    scores = usage.join(best, on=["word", "category"], how="left", maintain_order="left")

    def pivot(column: str) -> pd.DataFrame:
        return scores.to_pandas().pivot(index="word", columns="category", values=column)

    top = top_words(pivot("distinctive" if by_usage else "relevance").astype(float))
    if len(top) < 2:
        notice("Table 3 and Figure 2 compare communities or categories, and there are under two.")
    rho = correlate(pivot("per_million" if by_usage else "relevance"))
    pairs = [(one, other, rho.loc[one, other]) for one in rho.index for other in rho.columns]
    drawn = sorted(scores["category"].unique(maintain_order=True).head(MOST_DRAWN))
    measure, simulated = "rates" if by_usage else "relevance", census.summary["simulated"]
    columns = {"category": list(top), "top_words": list(map(", ".join, top.values()))}
    return Specialisation(
        pl.DataFrame(columns, dict.fromkeys(columns, pl.String)),
        pl.DataFrame(pairs, ["first", "second", "spearman"], orient="row"),
        _without_small_cells(scores, least),
        _draw(rho.loc[drawn, drawn], measure, simulated),
    )


def _without_small_cells(scores: pl.DataFrame, least: int) -> pl.DataFrame:
    """lexicon.csv has each word's total."""
    scores = scores.sort("word", "category")
    if scores.height:
        users = scores["users"].to_numpy().reshape(-1, scores["category"].n_unique())
        shown = pl.Series(~hide_under_total(users, least, axis=1).ravel())
        scores = scores.with_columns(pl.when(shown).then(pl.col("count", "users", "per_million")))
    return scores.select("word", "category", "relevance", *PROFILE)
