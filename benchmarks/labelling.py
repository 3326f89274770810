"""How many terms the queue of `listn review` finds, with `judged.csv` as the annotator.

Those kinds are model-labelled, and a word that has none is skipped. Each corpus is ranked by a
model of the others.
"""

import numpy as np
import polars as pl

from corpora import parse_corpora
from harness import print_table
from listn.lexicon.model import assess
from listn.lexicon.queue import Learner, waiting
from ranking import all_evidence, precision, train

LABELS = 300


def label(table: pl.DataFrame, family: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The rows that are labelled; those that still wait; and the terms expected among these."""
    learner = Learner(table, table["score"].to_numpy())
    judged = np.flatnonzero(table["judged"].is_not_null())
    is_term = table["judged"].eq_missing("term").to_numpy()
    done = np.zeros(0, int)
    while True:
        odds = learner.log_odds(judged[done], is_term[judged[done]])
        order, estimate = waiting(odds[judged], family[judged], done)
        if len(done) == LABELS:
            return judged[done], judged[order], estimate
        done = np.append(done, order[0])


def review(table: pl.DataFrame) -> dict[str, float]:
    is_term = table["judged"].eq_missing("term").to_numpy()
    family = table["head"].rank("dense").to_numpy()
    done, left, estimate = label(table, family)
    accepted = done[is_term[done]]
    return {
        "Terms among the lexicon's first 300": LABELS * precision(table, "score"),
        "Terms found, if each form took a label": is_term[
            label(table, np.arange(table.height))[0]
        ].sum(),
        "Families accepted": len(accepted),
        "Terms in those families": is_term[np.isin(family, family[accepted])].sum(),
        "Families left that are terms: estimated": estimate,
        "The same: true": is_term[left].sum(),
    }


def held_out() -> dict[str, pl.DataFrame]:
    evidence = all_evidence(parse_corpora(__doc__))

    def others(name: str) -> list[list[pl.DataFrame]]:
        return [[one for other, one in tables.items() if other != name] for tables in evidence]

    return {
        name: one.with_columns(assess(one, train(*others(name))))
        for name, one in evidence[0].items()
    }


def main() -> None:
    found = {name: review(table) for name, table in held_out().items()}
    rows = {title: [one[title] for one in found.values()] for title in next(iter(found.values()))}
    print_table(
        ["", *found, "Mean"],
        (
            [title, *(round(value) for value in (*row, sum(row) / len(row)))]
            for title, row in rows.items()
        ),
    )


if __name__ == "__main__":
    main()
