"""The count-based baselines."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from listn.corpus.ppmi import ppmi
from listn.messages import notice
from listn.scoring.table import score_table
from listn.values import Background, Counts, Vocabulary, presence_by_step

RANDOM_SEEDS = 5
# The weight of the log-odds prior, in tokens of background.
PRIOR_TOKENS = 10_000
LEVELS = {"-subreddit": "community", "-category": "category", "-month": "step"}

# Count in the group, tokens in the group, tokens in all, background rate.
Measure = Callable[[np.ndarray, np.ndarray | float, float, np.ndarray], np.ndarray]


def npmi(
    count: np.ndarray, group_tokens: np.ndarray | float, tokens: float, background: np.ndarray
) -> np.ndarray:
    # A corpus of one word has a joint probability of one.
    return np.log(count / group_tokens / background) / np.maximum(-np.log(count / tokens), 1e-12)


MEASURES: dict[str, Measure] = {
    "ppmi": lambda count, group_tokens, _, background: ppmi(count, group_tokens, background),
    "npmi": npmi,
}


def weighted_log_odds(
    count: np.ndarray, tokens: float, background: np.ndarray, background_tokens: float
) -> np.ndarray:
    """The z-score of Monroe, Colaresi and Quinn (2008), with the pooled rates as the prior."""
    other = background * background_tokens
    prior = PRIOR_TOKENS * (count + other) / (tokens + background_tokens)

    def log_odds(seen: np.ndarray, total: float) -> np.ndarray:
        return np.log(seen + prior) - np.log(np.maximum(total + PRIOR_TOKENS - seen - prior, 1))

    difference = log_odds(count, tokens) - log_odds(other, background_tokens)
    return difference / np.sqrt(1 / (count + prior) + 1 / (other + prior))


def best_group(
    measure: Measure, rows: pl.DataFrame, tokens: float, rates: np.ndarray
) -> np.ndarray:
    word = rows["word"].to_numpy()
    values = measure(rows["count"].to_numpy(), rows["tokens"].to_numpy(), tokens, rates[word])
    # A word that no group uses comes last.
    best = np.full(len(rates), values.min(initial=0))
    np.maximum.at(best, word, values)
    return best


def score_baselines(
    vocabulary: Vocabulary,
    background: Background,
    counts: Mapping[str, Counts],
    categories: pl.DataFrame,
) -> pl.DataFrame:
    count, rates = (vocabulary.words[name].to_numpy() for name in ("count", "background"))
    used = [one.communities.with_columns(step=pl.lit(step)) for step, one in counts.items()]
    uses = pl.concat(used).collect().join(categories, on="community", how="left")
    totals = presence_by_step(counts).join(categories, on="community", how="left")
    tokens = float(totals["tokens"].sum())
    result = {name: f(count, tokens, tokens, rates) for name, f in MEASURES.items()}
    for suffix, level in LEVELS.items():
        rows = uses.group_by(level, "word").agg(pl.col("count").cast(pl.Int64).sum())
        rows = rows.join(totals.group_by(level).agg(pl.col.tokens.sum()), on=level)
        if rows.is_empty():
            notice("The category methods are left out: no user has a `corpus.categories` entry.")
            continue
        for name, measure in MEASURES.items():
            result[name + suffix] = best_group(measure, rows, tokens, rates)
    for seed in range(RANDOM_SEEDS):
        result[f"random@{seed}"] = np.random.default_rng(seed).random(len(count))
    result["frequency"] = count
    result["log-odds"] = weighted_log_odds(count, tokens, rates, background.tokens)
    return score_table(vocabulary.words["word"], {f"baseline/{k}": v for k, v in result.items()})
