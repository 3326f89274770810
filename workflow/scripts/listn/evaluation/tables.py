"""Tables 1, 2 and 5, and the significance tests."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.evaluation.metrics import METRICS, bootstrap_intervals, measure, permutation_test
from listn.messages import InputError, notice
from listn.scoring.table import PAPER_BASELINES, RECOMMENDED, runs_by_method
from listn.store import read_parquet, write_csv

BASELINES = tuple(f"baseline/{method}" for method in PAPER_BASELINES)


@dataclass(frozen=True)
class Labelled:
    """The scores of the labelled words that are in the vocabulary."""

    words: pl.Series
    labels: np.ndarray
    runs: dict[str, list[np.ndarray]]
    outside: int

    @classmethod
    def of(cls, scores: pl.DataFrame, labels: pl.DataFrame, setting: str) -> "Labelled":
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


def _write(rows: list[dict[str, Any]], path: Path, simulated: bool) -> None:
    write_csv(pl.DataFrame(rows).fill_nan(None).with_columns(simulated=simulated), path)


def against_known(by_seed: Path, known: Path) -> Labelled:
    scores, terms = read_parquet(by_seed), read_parquet(known)["word"]
    labels = scores.select("word", label=pl.col.word.is_in(terms.implode()))
    return Labelled.of(scores, labels, "`lexicons`")


def against_test_set(by_seed: Path, labels: Path) -> Labelled:
    return Labelled.of(read_parquet(by_seed), read_parquet(labels), "`test_set` or `annotations`")


def write_table1(known: Path, vocabulary: Path, table: Path, simulated: bool) -> None:
    terms, words = read_parquet(known), read_parquet(vocabulary)["word"]
    total = terms.unique("word").with_columns(source=pl.lit("Total (deduplicated)"))
    counts = (
        pl.concat([terms, total])
        .group_by("source", maintain_order=True)
        .agg(words=pl.col.word.is_in(words.implode()).sum(), listed=pl.len())
    )
    write_csv(counts.with_columns(simulated=simulated), table)


def write_table5(by_seed: Path, known: Path, table: Path, simulated: bool) -> None:
    data = against_known(by_seed, known)
    _write([_row(method, data.by_seed(method)) for method in data.runs], table, simulated)


def write_table2(
    by_seed: Path,
    labels: Path,
    known: Path,
    standard: Path,
    table: Path,
    resamples: int,
    simulated: bool,
) -> None:
    data = against_test_set(by_seed, labels)
    views = {
        "nonstandard": read_parquet(standard).filter("standard")["word"],
        "nonseed": read_parquet(known)["word"],
    }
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
    _write(rows, table, simulated)


def write_significance(
    by_seed: Path, labels: Path, table: Path, permutations: int, simulated: bool
) -> None:
    data = against_test_set(by_seed, labels)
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
        test = permutation_test(data.runs[first], data.runs[second], data.labels, permutations)
        rows += [
            {
                "comparison": title,
                "first": first,
                "second": second,
                "metric": metric,
                "first_value": test.first[number],
                "second_value": test.second[number],
                "difference": test.first[number] - test.second[number],
                "p_value": test.p_values[number],
                "permutations": permutations,
            }
            for number, metric in enumerate(METRICS)
        ]
    _write(rows, table, simulated)
