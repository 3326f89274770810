"""A finished run, for notebooks and for the `listn` command."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import yaml

from listn.corpus.concordance import find_uses, spread, with_text
from listn.corpus.normalise import community_names
from listn.corpus.steps import StepTokens
from listn.messages import InputError, listing
from listn.model.embeddings import Embeddings
from listn.store import read_json, read_parquet, scan_parquet
from listn.text.excerpts import excerpts
from listn.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Run:
    folder: Path

    def path(self, name: str, target: str | None = None) -> Path:
        """A file that was made for `target`. Without that, it may be left from other settings."""
        for path in (self.folder / "results" / one for one in (target or name, name)):
            if not path.exists():
                raise InputError(f"{path} does not exist. Build results/{target or name} first.")
        return path

    @cached_property
    def settings(self) -> dict[str, Any]:
        return dict(yaml.safe_load(self.path("provenance/config.yaml", "ingest.json").read_bytes()))

    @cached_property
    def tokeniser(self) -> Tokeniser:
        text = self.settings["text"]
        return Tokeniser(text["tokeniser"], self.settings["language"], text["markdown"])

    @property
    def steps(self) -> list[str]:
        return [step["name"] for step in read_json(self.path("corpus/steps.json", "ingest.json"))]

    def tokens(self, step: str) -> StepTokens:
        folder = "phrased" if self.settings["phrases"] else "tokens"
        return StepTokens(self.path(f"{folder}/{step}", "vocabulary.parquet"))

    def term(self, word: str) -> str:
        """A word as the tokeniser spells it."""
        return self.tokeniser.terms([word])[0]

    def place(self, word: str, words: pl.Series) -> int:
        term = self.term(word)
        if (row := words.index_of(term)) is not None:
            return row
        raise InputError(f"{word!r} is not in the vocabulary. `listn explain` says why.")

    @property
    def evidence(self) -> pl.DataFrame:
        return read_parquet(self.path("analysis/evidence.parquet", "lexicon.csv"))

    def lexicon(self) -> "pd.DataFrame":
        return self.evidence.drop("row", "parts").to_pandas().set_index("word")

    def scores(self) -> "pd.DataFrame":
        """Words by methods."""
        return read_parquet(self.path("scores.parquet")).to_pandas().set_index("word")

    def embeddings(self, model: str = "listn-c") -> Embeddings:
        return Embeddings(self.path(f"model/{model}"))

    def neighbours(self, word: str, count: int = 10, step: str | None = None) -> "pd.Series":
        """The nearest words by cosine in LISTN-C, at one step or over all."""
        fit = Embeddings(self.path("model/listn-c", "lexicon.csv"))
        row = self.place(word, fit.vocabulary)
        if step and step not in fit.steps:
            raise InputError(f"There is no step {step}. The steps are: {listing(fit.steps)}.")
        unit = fit.directions([step] if step else fit.steps)
        table = pl.DataFrame({"word": fit.vocabulary, "cosine": unit @ unit[row]}).to_pandas()
        return table.drop(index=row).set_index("word")["cosine"].nlargest(count)

    def course(self, word: str) -> "pd.DataFrame":
        """A word's count, users, rate and relevance, by step and sub-group."""
        folder, evidence = self.path("subgroups", "lexicon.csv"), self.evidence
        row = evidence["row"][self.place(word, evidence["word"])]
        usage = scan_parquet(folder / "usage.parquet").filter(word=row).collect()
        rows = usage.join(read_parquet(folder / "totals.parquet"), on=["step", "subgroup"])
        rate = 1e6 * pl.col("count") / pl.col.tokens
        columns = ("step", "subgroup", "count", "users", "relevance")
        return rows.select(*columns, per_million=rate).sort("step", "subgroup").to_pandas()

    def examples(
        self,
        word: str,
        count: int = 20,
        community: str | None = None,
        step: str | None = None,
        reach: int = 10,
    ) -> list[dict[str, Any]]:
        """Uses by different members, spread over the steps. These quote posts."""
        from concurrent.futures import ThreadPoolExecutor

        term, steps = self.term(word), [name for name in self.steps if name.startswith(step or "")]
        if not steps:
            raise InputError(f"There is no step {step}. The steps are: {listing(self.steps)}.")
        community = community and community_names([community])[0]
        folders = [self.tokens(name).folder for name in steps]
        with ThreadPoolExecutor(2) as pool:
            found = list(
                pool.map(lambda f: find_uses(StepTokens(f), [term], count, community), folders)
            )
        posts = [
            self.folder / path for path in read_json(self.path("provenance/run.json"))["posts"]
        ]
        uses = with_text(spread(found, count), posts).sort("time")
        parts = excerpts(uses["text"], [term] * uses.height, self.tokeniser, reach)
        rows = uses.select("community", date=pl.from_epoch("time").dt.date()).to_dicts()
        return [
            row | dict(zip(("before", "term", "after"), part, strict=True))
            for row, part in zip(rows, parts, strict=True)
        ]
