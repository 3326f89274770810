"""Some words' use over time, as a figure for a paper."""

import math

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from listn.evaluation.figures import LINE_STYLES, saved
from listn.glossary.entries import shown_rates

MOST_LABELS = 9


def _draw(axes: Axes, lines: dict[str, pl.DataFrame], steps: list[str]) -> None:
    for number, (name, rows) in enumerate(lines.items()):
        colour, marker = LINE_STYLES[number % len(LINE_STYLES)]
        rows = pl.DataFrame({"step": steps}).join(
            rows, on="step", how="left", maintain_order="left"
        )
        rates = rows["per_million"].to_numpy()
        axes.plot(rates, color=colour, marker=marker, markersize=4, label=f" {name}")
        hidden = np.flatnonzero(np.isnan(rates) & rows["users"].is_not_null().to_numpy())
        # Under the axis, where it cannot be taken for a rate.
        height = np.full(len(hidden), 0.015 + 0.025 * number)
        axes.plot(
            hidden, height, "x", color=colour, markersize=4, transform=axes.get_xaxis_transform()
        )
    ticks = range(0, len(steps), math.ceil(len(steps) / MOST_LABELS))
    axes.set_xticks(ticks, [steps[tick] for tick in ticks], rotation=30, ha="right")
    top = max(axes.get_ylim()[1], 1)
    axes.set(ylabel="Uses per million words", ylim=(-0.04 * (len(lines) + 1) * top, top))
    axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= top])
    axes.axhline(0, color="black", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def plot_use(
    use: pl.DataFrame, steps: list[str], least: int, simulated: bool, file_type: str
) -> bytes:
    """`use` is from `use_by`. If it is by community too, each word gets a panel."""
    by_word = {
        str(word): rows
        for (word,), rows in shown_rates(use, least).group_by("word", maintain_order=True)
    }
    panels = {"": by_word}
    if "community" in use:
        panels = {
            word: {
                str(name): part for (name,), part in rows.group_by("community", maintain_order=True)
            }
            for word, rows in by_word.items()
        }
    figure = Figure(figsize=(8, 1.2 + 3 * len(panels)), layout="constrained")
    for axes, (title, lines) in zip(
        figure.subplots(len(panels), squeeze=False).flat, panels.items(), strict=True
    ):
        axes.set_title(title)
        _draw(axes, lines, steps)
    if any(rows["per_million"].has_nulls() for rows in by_word.values()):
        note = (
            f"× A rate is hidden: it is for under {least} people, or would give such a rate away."
        )
        figure.supxlabel(note, fontsize=8)
    return saved(figure, "Use over time", simulated, file_type)
