"""Section 8.2: each category's top terms (Table 3), and how alike categories are (Figure 2)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl

from listn.evaluation.figures import new_figure, png
from listn.messages import InputError

TOP_WORDS = 12


def top_words(relevance: pd.DataFrame) -> dict[str, list[str]]:
    """`relevance` is words by categories."""
    return {str(name): list(column.nlargest(TOP_WORDS).index) for name, column in relevance.items()}


def correlate(relevance: pd.DataFrame) -> pd.DataFrame:
    return relevance.corr(method="spearman")


def _draw(correlations: pd.DataFrame, simulated: bool) -> bytes:
    names = [str(name)[:24] for name in correlations.columns]
    side = min(3.5 + 0.45 * len(names), 16)
    figure, axes = new_figure(side + 1.2, side)
    image = axes.imshow(correlations, cmap="RdBu", vmin=-1, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), names)
    if len(names) <= 25:
        for (row, column), value in np.ndenumerate(correlations.to_numpy()):
            colour = "white" if abs(value) > 0.6 else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
    figure.colorbar(image, label="Spearman correlation of term relevance", shrink=0.8)
    return png(figure, "Shared in-group language", simulated)


@dataclass(frozen=True)
class Specialisation:
    table: pl.DataFrame
    correlations: pl.DataFrame
    scores: pl.DataFrame
    figure: bytes


def specialisation(by_step: pl.DataFrame, terms: pl.DataFrame, simulated: bool) -> Specialisation:
    best = (
        by_step.join(terms.select("word"), on="word")
        .group_by("word", "category")
        .agg(pl.col.relevance.max())
        .sort("word", "category")
    )
    if best.is_empty():
        raise InputError("No category has `report.min_members` active users in any step.")
    relevance = best.to_pandas().pivot(index="word", columns="category", values="relevance")
    top, rho = top_words(relevance), correlate(relevance)
    pairs = [(one, other, rho.loc[one, other]) for one in rho.index for other in rho.columns]
    return Specialisation(
        pl.DataFrame({"category": list(top), "top_words": list(map(", ".join, top.values()))}),
        pl.DataFrame(pairs, ["first", "second", "spearman"], orient="row"),
        best,
        _draw(rho, simulated),
    )
