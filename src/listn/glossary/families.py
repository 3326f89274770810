"""The families of words that have been accepted."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from listn.labels.families import regrouped

KNOWN = "known"


@dataclass(frozen=True)
class Family:
    term: str
    variants: list[str]
    definition: str | None
    # Of its word with the most annotators; KNOWN if it is only in `lexicons`.
    label: str
    annotators: int
    agreement: float | None

    @property
    def forms(self) -> list[str]:
        return [self.term, *self.variants]


def accepted_families(
    heads: Mapping[str, str], verdicts: pl.DataFrame, known: Collection[str]
) -> list[Family]:
    """In alphabetical order. A family is accepted with any of its words, less those rejected.

    `heads` has the vocabulary, commonest first. A known term that is in dispute stays out.
    """
    judged = {row["word"]: row for row in verdicts.to_dicts()}
    edits = {word: row["head"] for word, row in judged.items() if row["head"]}
    head_of = regrouped(
        {**heads, **{word: word for word in (*judged, *known) if word not in heads}}, edits
    )
    labelled = {word for word, row in judged.items() if row["annotators"] or row["label"]}
    accepted = {word for word in labelled if judged[word]["label"] not in (None, "no")}
    members: dict[str, list[str]] = {head_of[word]: [] for word in accepted | ({*known} - labelled)}
    for word, head in head_of.items():
        if head in members and (word in accepted or word not in labelled):
            members[head].append(word)

    def family(head: str, words: list[str]) -> Family:
        rows = [judged[word] for word in words if word in judged]
        rows.sort(key=lambda row: (row["word"] not in accepted, -row["annotators"]))
        term = head if head in words else next(iter([row["word"] for row in rows] + words))
        definitions = dict.fromkeys(row["definition"] for row in rows if row["definition"])
        best = rows[0] if rows and rows[0]["word"] in accepted else {}
        return Family(
            term,
            [word for word in words if word != term],
            " / ".join(definitions) or None,
            best.get("label", KNOWN),
            best.get("annotators", 0),
            best.get("agreement"),
        )

    return sorted((family(*pair) for pair in members.items()), key=lambda one: one.term)
