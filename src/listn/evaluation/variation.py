"""Section 8.1: how far each word's embedding moves over time, against its frequency (Figure 1)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import spearmanr

from listn.evaluation.figures import BLUE, GREEN, ORANGE, PINK, new_figure, saved
from listn.lexicon.table import TOP_TERMS
from listn.model.drift import drift, standardised
from listn.values import Embeddings

_AXES = {
    "cev": "Cumulative embedding variation",
    "excess": "Embedding variation beyond that with the times shuffled",
}


def _line(rows: pl.DataFrame, measure: str) -> dict[str, float] | None:
    if rows["count"].n_unique() < 2:
        return None
    slope, intercept = np.polyfit(np.log10(rows["count"]), rows[measure], 1)
    return {"slope": float(slope), "intercept": float(intercept)}


def _draw(table: pl.DataFrame, summary: dict[str, Any], simulated: bool) -> bytes:
    figure, axes = new_figure(8.5, 6.6)
    term, npmi, listn = pl.col.term, pl.col.top_npmi, pl.col.top_listn
    kind, baseline = summary["terms"], summary["npmi_method"].partition("/")[2]
    groups = [
        (~term, "Other words", "#c8c8c8", ".", 6),
        (term & ~npmi & ~listn, f"{kind}, predicted by neither", "#555555", "x", 14),
        (term & npmi & listn, f"{kind}, predicted by both", GREEN, "o", 12),
        (term & npmi & ~listn, f"{kind}, by {baseline} only", PINK, "^", 16),
        (term & ~npmi & listn, f"{kind}, by LISTN-C cluster-5 only", BLUE, "s", 12),
    ]
    for wanted, label, colour, marker, size in groups:
        x, y = table.filter(wanted).select("count", summary["measure"])
        axes.scatter(x, y, size, colour, marker=marker, label=label, linewidths=0.6)
    ends = np.array([table["count"].min(), table["count"].max()])
    for key, label, colour in (("all", "all words", "black"), ("terms", kind.lower(), ORANGE)):
        if line := summary["regressions"][key]:
            heights = line["slope"] * np.log10(ends) + line["intercept"]
            axes.plot(ends, heights, "--", color=colour, linewidth=2, label=f"Regression, {label}")
    axes.set(xscale="log", xlabel="Uses of the word", ylabel=_AXES[summary["measure"]])
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.axhline(0, color="black", linewidth=0.6)
    rho = summary["spearman"]
    heading = "Variation needs two time steps" if rho is None else f"Spearman ρ = {rho:.2f}"
    figure.legend(title=heading, fontsize=9, loc="outside lower center", ncols=2)
    return saved(figure, "Word frequency and embedding stability", simulated)


@dataclass(frozen=True)
class Variation:
    table: pl.DataFrame
    summary: dict[str, Any]
    figure: bytes


def variation(
    fit: Embeddings,
    words: pl.DataFrame,
    chosen: pl.DataFrame,
    counted: pl.DataFrame,
    clusters: list[pl.DataFrame],
    shuffled: pl.DataFrame | None,
    simulated: bool,
) -> Variation:
    """`chosen` are the terms, `counted` the baselines' scores, and `clusters` cluster-5's.

    `shuffled` is the `drift` when the times are shuffled. The paper does without it.
    """
    npmi = next(name for name in ("baseline/npmi-category", "baseline/npmi") if name in counted)
    listn = sum(scores for table in clusters for scores in table.drop("word"))

    def top(scores: Any) -> pl.Series:
        return pl.Series(scores).rank("ordinal", descending=True) <= TOP_TERMS

    moved = drift(fit)
    rows = words.select("word", "count").with_columns(
        cev=moved["cev"],
        term=pl.col.word.is_in(chosen["word"].implode()),
        top_npmi=top(counted[npmi]),
        top_listn=top(listn),
    )
    if shuffled is not None:
        rows = rows.with_columns(cev_shuffled=shuffled["cev"], excess=pl.col.cev - shuffled["cev"])
        shift = (moved["shift"] - shuffled["shift"]).to_numpy()
        rows = rows.with_columns(shift_z=standardised(shift))
    measure = "cev" if shuffled is None else "excess"
    varies = rows[measure].n_unique() > 1 and rows["count"].n_unique() > 1
    rho, p_value = spearmanr(rows["count"], rows[measure]) if varies else (None, None)
    facts = {
        "measure": measure,
        "spearman": rho,
        "p_value": p_value,
        "regressions": {"all": _line(rows, measure), "terms": _line(rows.filter("term"), measure)},
        "terms": "Confirmed terms" if chosen["confirmed"].any() else "Top-ranked terms",
        "npmi_method": npmi,
        "simulated": simulated,
    }
    return Variation(rows, facts, _draw(rows, facts, simulated))
