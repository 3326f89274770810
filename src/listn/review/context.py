"""A word among the posts that use it: its concordance and its collocates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from listn.corpus.concordance import ARBITRARY_ORDER, with_text
from listn.store import slots
from listn.study import Study
from listn.text.excerpts import excerpts
from listn.text.matching import occurrences
from listn.text.tokeniser import Tokeniser

REACH = 25
# Lines are drawn from about this many posts of each step, and collocates from as many uses.
SAMPLED = 5000
WINDOW, COLLOCATES, FEWEST_USERS = 3, 12, 3


@dataclass(frozen=True)
class Filters:
    """Each may be empty."""

    community: str = ""
    step: str = ""
    subgroup: str = ""
    # Another word that the post must use.
    beside: str = ""


def _thinned(table: pl.DataFrame) -> pl.DataFrame:
    return table.gather_every(max(table.height // SAMPLED, 1))


class Context:
    def __init__(self, study: Study) -> None:
        self._study, self._tokeniser = study, Tokeniser.of(study.settings)
        self._words, self._members = (
            study.get(slots.VOCABULARY).words,
            study.get(slots.SUBGROUPS).members,
        )
        # Loaded now, since a rerun of the workflow may move the files.
        self._posts, _ = study.posts(), study.each_step(slots.STREAM)

    def lines(self, term: str, filters: Filters, start: int, count: int) -> dict[str, Any]:
        """Some of the posts that use a term: different people first, taking the steps in turn."""
        terms, found, total = list(dict.fromkeys(filter(None, (term, filters.beside)))), [], 0
        wanted = pl.col.user >= 0
        if filters.community:
            wanted &= pl.col.community == filters.community
        if filters.subgroup:
            users = self._members.filter(pl.col.subgroup.cast(pl.String) == filters.subgroup)[
                "user"
            ]
            wanted &= pl.col.user.is_in(users.implode())
        for step in self._study.searchable(terms):
            if step.name == (filters.step or step.name):
                uses, has_all = occurrences(step.tokens, terms), np.ones(step.posts.height, bool)
                for number in range(len(terms)):
                    has_all &= (
                        np.bincount(uses.filter(term=number)["text"], minlength=len(has_all)) > 0
                    )
                posts = step.posts.select("source", "record", "time", "community", "user").filter(
                    has_all, wanted
                )
                total += posts.height
                found.append(_thinned(posts).sort(ARBITRARY_ORDER).with_row_index("turn"))
        if not total:
            return {"total": 0, "available": 0, "lines": []}
        posts = pl.concat(found).sort("turn", "time")
        posts = posts.sort(pl.int_range(pl.len()).over("user"), maintain_order=True)
        shown = with_text(posts.slice(start, count), self._posts)
        parts = excerpts(shown["text"], [term] * shown.height, self._tokeniser, REACH)
        rows = shown.select("community", date=pl.from_epoch("time").dt.to_string("%Y-%m-%d"))
        lines = [row | {"parts": part} for row, part in zip(rows.to_dicts(), parts, strict=True)]
        return {"total": total, "available": posts.height, "lines": lines}

    def collocates(self, term: str) -> dict[str, list[str]]:
        """The words `before` and `after` a term of the vocabulary, by log-likelihood:

            G = O log(O / E) - (O - E)

        O counts each person once, so that pasted text does not lead, and E is what the word's
        overall rate would give.
        """
        if term not in self._words["word"]:
            return {"before": [], "after": []}
        offsets, near = np.r_[-WINDOW:0, 1 : WINDOW + 1], []
        for step in self._study.searchable([term]):
            uses, starts = (
                _thinned(occurrences(step.tokens, [term])),
                np.r_[0, np.cumsum(step.tokens.lengths, dtype=int)],
            )
            places, post = (
                uses["place"].to_numpy()[:, None] + offsets,
                uses["text"].to_numpy()[:, None],
            )
            use, at = np.nonzero((places >= starts[post]) & (places < starts[post + 1]))
            user = step.posts["user"].gather(post[use, 0])
            near.append(
                pl.DataFrame(
                    {
                        "row": step.tokens.ids[places[use, at]],
                        "after": offsets[at] > 0,
                        "user": user,
                    }
                )
            )
        table = (
            pl.concat(near).group_by("after", "row").agg(seen=pl.col.user.n_unique(), uses=pl.len())
        )
        words = self._words[table["row"]]
        expected = pl.col.uses.sum().over("after") * words["count"] / self._words["count"].sum()
        seen = pl.col.seen
        table = (
            table.with_columns(words["word"], expected=expected)
            .filter(seen >= FEWEST_USERS, seen > pl.col.expected, ~pl.col.word.str.contains(" "))
            .filter(~pl.col.word.is_in(term.split()))
            .sort(
                seen * (seen / pl.col.expected).log() - seen + pl.col.expected,
                "word",
                descending=True,
            )
        )
        return {
            side: table.filter(after=side == "after")["word"].head(COLLOCATES).to_list()
            for side in ("before", "after")
        }
