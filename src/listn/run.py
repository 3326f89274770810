"""A study's results, for notebooks and for the `listn` command."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from listn.applying import posts_to_tag, tagger_for
from listn.corpus.concordance import count_uses, find_uses, spread, use_by, with_text
from listn.explain import explain
from listn.messages import InputError, listing
from listn.model.variants import LISTN_C, models_for
from listn.sources.normalise import community_names
from listn.store import slots
from listn.study import Study
from listn.text.excerpts import excerpts
from listn.text.tokeniser import Tokeniser
from listn.values import WORKING_COLUMNS, Embeddings

if TYPE_CHECKING:
    import pandas as pd


class Run:
    """What `listn.fit` and `listn.load_run` return. Words may be given in any letter case."""

    def __init__(self, study: Study) -> None:
        self._study, self._tokeniser = study, Tokeniser.of(study.settings)

    def __repr__(self) -> str:
        summary, steps = self._study.get(slots.CENSUS).summary, self.steps
        return f"<listn.Run: {summary['posts_kept']:,} posts, {steps[0]} to {steps[-1]}>"

    @property
    def settings(self) -> dict[str, Any]:
        return self._study.settings.model_dump()

    @property
    def steps(self) -> list[str]:
        """The names of the time steps, such as 2018-04."""
        return self._study.step_names()

    def _term(self, word: str) -> str:
        return self._tokeniser.terms([word])[0]

    def _row(self, word: str) -> int:
        row = self._study.get(slots.VOCABULARY).words["word"].index_of(self._term(word))
        if row is None:
            raise InputError(f"{word!r} is not in the vocabulary. `explain` says why.")
        return row

    def _check_community(self, name: str) -> None:
        named = self._study.get(slots.CENSUS).summary["posts_per_community"]
        posts = pl.concat(source.select("community") for source in self._study.posts())
        if name not in named and posts.filter(community=name).head(1).collect().is_empty():
            raise InputError(f"There is no community {name}. There are: {listing(named)}.")

    def _has_words(self, fit: Embeddings) -> bool:
        return fit.vocabulary.equals(self._study.get(slots.VOCABULARY).words["word"])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Store all that has been computed in `folder`/results, for `load_run` and `listn`."""
        self._study.save(Path(folder).expanduser())

    def lexicon(self) -> pd.DataFrame:
        """A row for each word, best first, with the columns of lexicon.csv."""
        table = self._study.get(slots.LEXICON).evidence
        return table.drop(WORKING_COLUMNS, strict=False).to_pandas().set_index("word")

    def scores(self) -> pd.DataFrame:
        """Words by methods. Unless they are stored, the first call computes them all."""
        return self._study.get(slots.SCORES).mean.to_pandas().set_index("word")

    def explain(self, word: str) -> str:
        """Why a word ranks where it does, or is missing."""
        return explain(self._study, word, self._term(word))

    def embeddings(self, model: str = LISTN_C) -> Embeddings:
        """A fit: `listn-c`, or `listn-ca` where the posts have threads.

        `.words(step).vectors` is words by dimensions, in the order of `.vocabulary`.
        """
        folder = self._study.folder
        if folder and folder.has(slots.EMBEDDINGS.path.format(model=model)):
            # It may be left from other settings, which then shows in its own record or its words.
            stored, own = slots.EMBEDDINGS.load(folder, model=model), self.settings["model"]
            if stored.record["settings"].items() <= own.items() and self._has_words(stored):
                return stored
        if model not in (models := models_for(self._study.get(slots.CENSUS).steps)):
            raise InputError(f"There is no model {model}. This study has: {listing(models)}.")
        return self._study.fit(model)

    def neighbours(self, word: str, count: int = 10, step: str | None = None) -> pd.Series:
        """The `count` nearest words and their cosines in LISTN-C, at one step or over all."""
        fit, row = self._study.fit(), self._row(word)
        if step and step not in fit.steps:
            raise InputError(f"The fit has no step {step}. Its steps are: {listing(fit.steps)}.")
        unit = fit.directions([step] if step else fit.steps)
        table = pl.DataFrame({"word": fit.vocabulary, "cosine": unit @ unit[row]}).to_pandas()
        return table.drop(index=row).set_index("word")["cosine"].nlargest(count)

    def subgroups(self) -> pd.DataFrame:
        """A row for each user who passes the filter: `author` in lower case, `subgroup`, `posts`.

        It names people. Where there are no real sub-groups, everyone is in the first.
        """
        users, groups = self._study.get(slots.VOCABULARY).users, self._study.get(slots.SUBGROUPS)
        return users.select("author", groups.members["subgroup"], "posts").to_pandas()

    def course(self, word: str, by: str = "subgroup") -> pd.DataFrame:
        """A word's `count`, `users` and `per_million`, by step and by "subgroup" or "community".

        By sub-group it also has the word's `relevance` in LISTN-C.
        """
        row = self._row(word)
        if by == "community":
            term = self._term(word)
            uses = count_uses(self._study.searchable([term]), [term])
            rows = use_by(uses, pl.Series([term]), self._study.presence(), "step", by)
        elif by == "subgroup":
            groups = self._study.get(slots.SUBGROUPS)
            rows = groups.usage.filter(word=row).collect().join(groups.totals, on=["step", by])
        else:
            raise InputError(f"`by` is subgroup or community, not {by!r}.")
        rate = 1e6 * pl.col("count") / pl.col.tokens
        columns = ("step", by, "count", "users", *["relevance"] * (by == "subgroup"))
        return rows.select(*columns, per_million=rate).sort("step", by).to_pandas()

    def compare(self, a: str | int, b: str | int | None = None) -> pd.DataFrame:
        """How `a` talks, unlike `b` or else everything else. Most typical of `a` first.

        A side is a community, a category, "subgroup:2", a step or year, or "2020-01..2020-06".
        Each word has `z` (positive toward `a`), `log_ratio` (base 2) with its 95% interval, each
        side's count, users and rate, and `significant`, with 5% false discoveries.
        """
        table = self._study.compare(str(a), None if b is None else str(b))
        return table.to_pandas().set_index("word")

    def glossary(self) -> pd.DataFrame:
        """A row for each accepted family, as in glossary.csv, by the reviews as they are now."""
        return self._study.current_glossary().shared.to_pandas()

    def tag(self, posts: Any, columns: dict[str, str] | None = None) -> pd.DataFrame:
        """The glossary's terms in a table of posts, a column of texts, or files.

        A row for each post, in order: `id`, `time`, `community`, its `terms`, and their `count`.
        `columns` is as `corpus.columns`, where the posts' differ from the study's.
        """
        tagger = tagger_for(self._study)
        if hasattr(posts, "to_frame"):  # a column of texts
            posts, columns = posts.to_frame("text"), {"text": "text"}
        batches = posts_to_tag(posts, self._study.settings, columns)
        table = pl.concat(tagger.tag(batches)).to_pandas()
        # So that it lines up with the table that it came from.
        return table.set_axis(posts.index) if hasattr(posts, "iloc") else table

    def examples(
        self,
        word: str,
        count: int = 20,
        community: str | None = None,
        step: str | None = None,
        reach: int = 10,
    ) -> list[dict[str, Any]]:
        """Uses by different members, spread over the steps. These quote posts.

        Each has `community`, `date`, the `term` as written, and `reach` words `before` and `after`.
        """
        term, names = (
            self._term(word),
            [name for name in self.steps if name.startswith(str(step or ""))],
        )
        if not names:
            raise InputError(f"There is no step {step}. The steps are: {listing(self.steps)}.")
        community = community and community_names([community])[0]
        if community:
            self._check_community(community)
        steps = [self._study.step_tokens(name) for name in names]
        with ThreadPoolExecutor(2) as pool:
            found = list(pool.map(lambda one: find_uses(one, [term], count, community), steps))
        uses = with_text(spread(found, count), self._study.posts()).sort("time")
        parts = excerpts(uses["text"], [term] * uses.height, self._tokeniser, reach)
        rows = uses.select("community", date=pl.from_epoch("time").dt.date()).to_dicts()
        return [
            row | dict(zip(("before", "term", "after"), part, strict=True))
            for row, part in zip(rows, parts, strict=True)
        ]
