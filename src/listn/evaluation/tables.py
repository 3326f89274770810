"""Tables 1, 2 and 5, and the significance tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from listn.evaluation.metrics import METRICS, bootstrap_intervals, measure, permutation_test
from listn.messages import InputError, listing, notice
from listn.scoring.table import PAPER_BASELINES, RECOMMENDED, runs_by_method
from listn.values import Scores

BASELINES = tuple(f"baseline/{method}" for method in PAPER_BASELINES)


@dataclass(frozen=True)
class Labelled:
    """The scores of the labelled words that are in the vocabulary."""

    words: pl.Series
    labels: np.ndarray
    runs: dict[str, list[np.ndarray]]
    outside: int

    @classmethod
    def of(cls, scores: pl.DataFrame, labels: pl.DataFrame, setting: str) -> Labelled:
        rows = labels.join(scores, on="word", maintain_order="left")
        positives = int(rows["label"].sum())
        if not 0 < positives < rows.height:
            raise InputError(
                f"Scoring needs labels of both classes, but the vocabulary holds {positives:,} "
                f"positive and {rows.height - positives:,} negative words of the "
                f"{labels.height:,} labelled. Check {setting}, or lower `filters.min_users`."
            )
        runs = runs_by_method(rows.drop("label"))
        return cls(rows["word"], rows["label"].to_numpy(), runs, labels.height - rows.height)

    def by_seed(self, method: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.array([measure(scores[rows], self.labels[rows]) for scores in self.runs[method]])

    def best(self, *prefixes: str) -> str | None:
        """By AP; on a tie, the first in the paper's order."""
        names = [name for name in self.runs if name.startswith(prefixes)]
        return max(names, key=lambda name: self.by_seed(name)[:, 0].mean(), default=None)


def _row(method: str, values: np.ndarray) -> dict[str, Any]:
    model, _, name = method.partition("/")
    return {"model": model, "method": name, **dict(zip(METRICS, values.mean(axis=0), strict=True))}


def _table(rows: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(rows).fill_nan(None)


def against_known(scores: Scores, known: pl.DataFrame) -> Labelled:
    labels = scores.by_seed.select("word", label=pl.col.word.is_in(known["word"].implode()))
    return Labelled.of(scores.by_seed, labels, "`lexicons`")


def against_test_set(scores: Scores, labels: pl.DataFrame) -> Labelled:
    return Labelled.of(scores.by_seed, labels, "`test_set` or `annotations`")


def table1(known: pl.DataFrame, words: pl.Series) -> pl.DataFrame:
    total = known.unique("word").with_columns(source=pl.lit("Total (deduplicated)"))
    return (
        pl.concat([known, total])
        .group_by("source", maintain_order=True)
        .agg(words=pl.col.word.is_in(words.implode()).sum(), listed=pl.len())
    )


def table5(data: Labelled) -> pl.DataFrame:
    return _table([_row(method, data.by_seed(method)) for method in data.runs])


def table2(
    data: Labelled, known: pl.DataFrame, standard: pl.DataFrame, resamples: int
) -> pl.DataFrame:
    views = {"nonstandard": standard.filter("standard")["word"], "nonseed": known["word"]}
    inside = {name: ~data.words.is_in(words.implode()).to_numpy() for name, words in views.items()}
    intervals = bootstrap_intervals(list(data.runs.values()), data.labels, resamples)
    size, rows = len(data.labels), []
    for method, (low, high) in zip(data.runs, intervals, strict=True):
        values = data.by_seed(method)
        row = _row(method, values)
        for number, metric in enumerate(METRICS):
            spread = values[:, number].std(ddof=1) if len(values) > 1 else np.nan
            row |= {f"{metric}_low": low[number], f"{metric}_high": high[number]}
            row[f"{metric}_sd"] = spread
        for view, kept in inside.items():
            means = data.by_seed(method, kept).mean(axis=0)
            row |= {f"{metric}_{view}": mean for metric, mean in zip(METRICS, means, strict=True)}
        row |= {"words": size, "positives": int(data.labels.sum()), "words_missing": data.outside}
        row |= {f"words_{view}": int(kept.sum()) for view, kept in inside.items()}
        rows.append(row | {"coverage": size / (size + data.outside)})
    notice(f"Table 2 scores {size:,} labelled words; {data.outside:,} are not in the vocabulary.")
    best = sorted(rows, key=lambda row: -row["ap"])[:3]
    notice(f"Best by AP: {listing('{model}/{method} {ap:.3f}'.format(**row) for row in best)}.")
    return _table(rows)


def significance(data: Labelled, permutations: int) -> pl.DataFrame:
    baseline, content, joint = data.best(*BASELINES), data.best("listn-c/"), data.best("listn-ca/")
    comparisons = {
        "best LISTN against best baseline": (data.best("listn-"), baseline),
        "best LISTN-C against best LISTN-CA": (content, joint),
        "recommended against best baseline": (RECOMMENDED, baseline),
    }
    rows = []
    for title, (first, second) in comparisons.items():
        if first is None or second is None:
            continue
        p_values = permutation_test(data.runs[first], data.runs[second], data.labels, permutations)
        means = (data.by_seed(method).mean(axis=0) for method in (first, second))
        for metric, one, other, p_value in zip(METRICS, *means, p_values, strict=True):
            row = {"comparison": title, "first": first, "second": second, "metric": metric}
            values = {"first_value": one, "second_value": other, "difference": one - other}
            rows.append(row | values | {"p_value": p_value, "permutations": permutations})
    return _table(rows)


def tuning_table(trials: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(trials, infer_schema_length=None).sort("held_out_loss", maintain_order=True)
