"""The real corpora in a data folder, with their labels.

Each subfolder that has `posts.parquet` is a corpus. Its labels are its `glossary.txt`; for
`manosphere`, the paper's test set in `paper/`, with `glove_vocabulary.txt`.
"""

import argparse
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from listn.evaluation.metrics import measure
from listn.labels.test_set import read_test_set
from listn.labels.wordlists import read_word_list
from listn.scoring.table import runs_by_method
from listn.sources.streams import Encoding
from listn.study import Study
from listn.text.tokeniser import Tokeniser

REFERENCES = ("baseline/npmi", "listn-c/cluster-5")


@dataclass(frozen=True)
class Corpus:
    source: Path
    work: Path
    filters: dict[str, int]
    step: str = "month"
    phrases: bool = False

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def paper(self) -> Path | None:
        return self.source.parent / "paper" if self.name == "manosphere" else None

    @property
    def settings(self) -> dict[str, Any]:
        categories = self.source / "categories.csv"
        corpus = {"paths": [str(self.source / "posts.parquet")], "step": self.step}
        return {
            "corpus": corpus | {"categories": str(categories) if categories.exists() else None},
            "filters": self.filters,
            "phrases": self.phrases,
        }

    def study(self) -> Study:
        return Study.of(self.source / "posts.parquet", self.settings, progress=False)

    def read(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.work / "results" / name)

    @cached_property
    def words(self) -> pl.Series:
        return self.read("vocabulary.parquet")["word"]

    def listed(self, path: Path) -> np.ndarray:
        return self.words.is_in(read_word_list(path, Tokeniser(), Encoding())).to_numpy()

    def test_set(self) -> pl.DataFrame:
        assert self.paper
        return read_test_set(self.paper / "gold_standard.csv", Tokeniser(), Encoding())

    def glossary(self) -> list[str]:
        path = self.source / "glossary.txt"
        if self.paper:
            return self.test_set().filter("label")["word"].to_list()
        return list(read_word_list(path, Tokeniser(), Encoding())) if path.exists() else []

    @cached_property
    def labels(self) -> np.ndarray:
        return self.words.is_in(self.glossary()).to_numpy()

    @cached_property
    def runs(self) -> dict[str, list[np.ndarray]]:
        return runs_by_method(self.read("scores/by_seed.parquet"))

    def ap(self, runs: list[np.ndarray], rows: np.ndarray | slice = slice(None)) -> float:
        return float(np.mean([measure(scores[rows], self.labels[rows])[0] for scores in runs]))

    def reference(self, rows: np.ndarray | slice = slice(None)) -> float:
        """The AP to beat."""
        return max(self.ap(self.runs[method], rows) for method in REFERENCES)


def parse_corpora(description: str | None) -> list[Corpus]:
    parser = argparse.ArgumentParser(description=description, epilog=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the runs")
    parser.add_argument(
        "filters",
        nargs="*",
        metavar="NAME=MIN_STEPS,MIN_USERS[,STEP]",
        help="the corpora to use; default all",
    )
    options = parser.parse_args()
    data, work = options.data.resolve(), options.work.resolve()
    corpora = []
    for entry in options.filters or [
        path.parent.name for path in sorted(data.glob("*/posts.parquet"))
    ]:
        name, *values = re.split("[=,]", entry)
        filters = dict(zip(("min_steps", "min_users"), map(int, values[:2]), strict=False))
        corpora.append(Corpus(data / name, work / name, filters, "".join(values[2:]) or "month"))
    return corpora


def with_mean(ratios: list[float]) -> list[str]:
    """Ratios, then their geometric mean."""
    return [f"{ratio:.2f}" for ratio in (*ratios, np.exp(np.mean(np.log(ratios))))]
