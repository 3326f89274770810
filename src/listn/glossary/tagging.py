"""Finding a glossary's terms in posts. No author is read out, so this scores posts alone."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import polars as pl

from listn.machine import usable_cores
from listn.periods import step_at
from listn.text.matching import occurrences
from listn.text.tokeniser import Tokeniser

ANY_TERM = "(any term)"
_DAY = 86_400


class Tagger:
    def __init__(self, entries: pl.DataFrame, tokeniser: Tokeniser, step: str) -> None:
        """`entries` has glossary.csv's `term` and `variants`."""
        self.tokeniser, self.step = tokeniser, step
        forms = pl.concat_list("term", pl.col.variants.fill_null("").str.split(","))
        table = entries.select("term", form=forms).explode("form", empty_as_null=False)
        self._forms = (
            table.with_columns(form=pl.Series(tokeniser.terms(table["form"].to_list())))
            .filter(pl.col.form != "", pl.col.form.is_first_distinct())
            .with_columns(size=pl.col.form.str.count_matches(" ") + 1)
        )
        self._totals: list[pl.DataFrame] = []

    def _uses(self, texts: pl.Series) -> pl.DataFrame:
        """text, term. A term that lies inside a longer one does not count."""
        tokens = self.tokeniser.split(texts, boundaries=True, forms=False)
        found = occurrences(tokens, self._forms["form"].to_list())
        found = found.with_columns(self._forms.select("term", "size")[found["term"]])
        end = pl.col.place + pl.col.size
        return found.sort("place", "size", descending=[False, True]).filter(
            end > end.cum_max().shift(fill_value=0)
        )

    def _tag(self, posts: pl.DataFrame) -> pl.DataFrame:
        uses = self._uses(posts["text"])
        by_post = uses.group_by(pl.col.text.cast(pl.UInt32)).agg(
            terms=pl.col.term.unique(maintain_order=True).str.join(", "), count=pl.len()
        )
        days = (posts["time"] // _DAY).drop_nulls().unique()
        steps = {day: step_at(day * _DAY, self.step).name for day in days}
        tagged = (
            posts.drop("text")
            .with_row_index("text")
            .join(by_post, on="text", how="left", maintain_order="left")
            .with_columns(
                pl.col.terms.fill_null(""),
                pl.col("count").fill_null(0),
                step=(pl.col.time // _DAY).replace_strict(
                    steps, default=None, return_dtype=pl.String
                ),
            )
        )
        self._totals.append(_count(tagged, uses))
        time = pl.from_epoch("time").dt.replace_time_zone("UTC")
        return tagged.select("id", time, "community", "terms", "count")

    def tag(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """id, time, community, terms, count; a row for each post, in order."""
        cores, waiting = usable_cores(), iter(batches)
        with ThreadPoolExecutor(cores) as pool:
            running = [pool.submit(self._tag, batch) for batch in islice(waiting, cores)]
            while running:
                running += [pool.submit(self._tag, batch) for batch in islice(waiting, 1)]
                yield running.pop(0).result()

    def totals(self) -> pl.DataFrame:
        """Of all that has been tagged: for each community and step, ANY_TERM and then each term."""
        table = pl.concat(self._totals).group_by("community", "step", "term").sum()
        return table.with_columns(pl.col.posts.max().over("community", "step")).sort(
            "community", "step", pl.col.term != ANY_TERM, "term"
        )


def _count(tagged: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    whole = tagged.group_by("community", "step").agg(
        term=pl.lit(ANY_TERM),
        posts=pl.len(),
        posts_with=(pl.col("count") > 0).sum(),
        count=pl.col("count").sum(),
    )
    by_term = (
        uses.hstack(tagged.select("community", "step")[uses["text"]])
        .group_by("community", "step", "term")
        .agg(posts=pl.lit(0, pl.UInt32), posts_with=pl.col.text.n_unique(), count=pl.len())
    )
    return pl.concat([whole, by_term]).cast({pl.UInt32: pl.Int64})
