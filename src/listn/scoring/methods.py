"""The LISTN scores that need no clustering. To add one, write a function and list it in METHODS."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from listn.messages import notice
from listn.scoring.bootstrap import nearest_seed, seed_rows
from listn.scoring.centroids import membership, relevance
from listn.scoring.table import score_table
from listn.values import Counts, Embeddings, Vectors, presence_by_step

GROUP_BLOCK = 256


@dataclass(frozen=True)
class StepView:
    # The ids of the step's active users, their vectors, and every word's.
    active: np.ndarray
    users: Vectors
    words: Vectors
    # user, community, category, everyone
    presence: pl.DataFrame
    # The rows of the known terms.
    seeds: np.ndarray
    biases: bool


def _best_centroid(view: StepView, by: str) -> np.ndarray | None:
    names, groups = membership(view.presence, by, view.active)
    blocks = (groups[start : start + GROUP_BLOCK] for start in range(0, len(names), GROUP_BLOCK))
    best = [relevance(block, view.users, view.words, view.biases).max(axis=0) for block in blocks]
    return np.max(best, axis=0) if best else None


# Each gives one step's score for every word, higher for in-group ones,
# or None where its input is absent.
METHODS: dict[str, Callable[[StepView], np.ndarray | None]] = {
    "community": lambda view: _best_centroid(view, "everyone"),
    "category": lambda view: _best_centroid(view, "category"),
    "subreddit": lambda view: _best_centroid(view, "community"),
    "bootstrap": lambda view: (
        nearest_seed(view.words.vectors, view.seeds) if len(view.seeds) else None
    ),
    # A constant can move between a step's user and word biases at no cost, so each step's are
    # centred. The paper, which scores without biases, takes them as they are.
    "bias": lambda view: view.words.bias - view.biases * view.words.bias.mean(),
}


def score_model(
    fit: Embeddings,
    counts: Mapping[str, Counts],
    categories: pl.DataFrame,
    known: pl.DataFrame,
    biases: bool,
) -> pl.DataFrame:
    """Each method's best score over the steps."""
    present = presence_by_step(counts).join(categories, on="community", how="left")
    seeds = seed_rows(fit.vocabulary, known)
    if not len(seeds):
        notice("The bootstrap methods are left out: no term from `lexicons` is in the vocabulary.")
    best: dict[str, np.ndarray] = {}
    for step in fit.steps:
        here = present.filter(step=step).with_columns(everyone=pl.lit("all"))
        view = StepView(*fit.users(step), fit.words(step), here, seeds, biases)
        for name, method in METHODS.items():
            if (values := method(view)) is not None:
                best[name] = np.maximum(best.get(name, values), values)
    model = fit.record["model"]
    return score_table(fit.vocabulary, {f"{model}/{name}": values for name, values in best.items()})
