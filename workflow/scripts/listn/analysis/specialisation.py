"""Section 8.2: each category's top terms (Table 3), and how alike categories are (Figure 2)."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from listn.analysis.figures import new_figure, save
from listn.messages import InputError
from listn.store import read_parquet, write_csv

TOP_WORDS = 12


def top_words(relevance: pd.DataFrame) -> dict[str, list[str]]:
    """`relevance` is words by categories."""
    return {str(name): list(column.nlargest(TOP_WORDS).index) for name, column in relevance.items()}


def correlate(relevance: pd.DataFrame) -> pd.DataFrame:
    return relevance.corr(method="spearman")


def _draw(correlations: pd.DataFrame, path: Path, simulated: bool) -> None:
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
    save(figure, "Shared in-group language", simulated, path)


def write_specialisation(
    by_step: Path,
    terms: Path,
    table: Path,
    correlations: Path,
    figure: Path,
    scores: Path,
    simulated: bool,
) -> None:
    best = (
        read_parquet(by_step)
        .join(read_parquet(terms, "word"), on="word")
        .group_by("word", "category")
        .agg(pl.col.relevance.max())
        .sort("word", "category")
    )
    if best.is_empty():
        raise InputError("No category has `report.min_members` active users in any step.")
    relevance = best.to_pandas().pivot(index="word", columns="category", values="relevance")
    top, rho = top_words(relevance), correlate(relevance)
    pairs = [(one, other, rho.loc[one, other]) for one in rho.index for other in rho.columns]
    frames = {
        table: pl.DataFrame(
            {"category": list(top), "top_words": list(map(", ".join, top.values()))}
        ),
        correlations: pl.DataFrame(pairs, ["first", "second", "spearman"], orient="row"),
        scores: best,
    }
    for path, frame in frames.items():
        write_csv(frame.with_columns(simulated=simulated), path)
    _draw(rho, figure, simulated)
