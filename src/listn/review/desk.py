"""What an annotator is shown. Until they have labelled a word, nothing depends on others' labels
for it."""

import re
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from listn.explorer.data import page_data
from listn.explorer.terms import TermDescriber
from listn.glossary.families import accepted_families
from listn.labels.annotations import (
    SETTLED,
    agreement,
    decide,
    entries_by_word,
    is_disputed,
    read_work,
)
from listn.labels.families import regrouped
from listn.labels.sheets import Entry
from listn.labels.values import CHOICES
from listn.lexicon.queue import Learner, waiting
from listn.lexicon.table import build_lexicon
from listn.messages import InputError
from listn.review.ledger import Ledger
from listn.scoring.table import RECOMMENDED
from listn.store import paths, slots
from listn.study import Study
from listn.text.tokeniser import Tokeniser
from listn.values import Explored

LONGEST_DEFINITION, RECENT, SOON = 2000, 8, 50
_CASES = {"capital_first": "Capitalised", "capitals": "CAPITALS", "camel_case": "camelCase"}


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w(?:[\w .-]{0,38}\w)?", name) or name.lower() == SETTLED:
        raise InputError(
            f"{name!r} cannot be an annotator's name. Use up to 40 letters, digits and spaces"
            + f"; `{SETTLED}` is taken" * (name.lower() == SETTLED)
            + "."
        )
    return name


def _unlabelled(study: Study) -> Explored:
    words, signals = study.get(slots.VOCABULARY), study.get(slots.SIGNALS)
    speakers, trends = study.get(slots.SPEAKERS), study.get(slots.TRENDS)
    marks = (study.get(slots.STANDARD), study.get(slots.KNOWN))
    lexicon = build_lexicon(
        study.get(slots.RANKING), signals, words, *marks, speakers.table, trends.table, None
    )
    return study.explored(lexicon)


class Desk:
    def __init__(self, study: Study) -> None:
        study.require_this_release()
        assert study.folder
        self._study, self.tokeniser = study, Tokeniser.of(study.settings)
        self._folder, self._explored = study.folder.root / paths.REVIEWS, _unlabelled(study)
        signals, self._known = self._explored.signals, study.get(slots.KNOWN)["word"].to_list()
        self._words: list[str] = signals["word"].to_list()
        self._row_of = {word: row for row, word in enumerate(self._words)}
        self._heads = dict(zip(self._words, signals["head"], strict=True))
        self._learner = Learner(signals, study.get(slots.RANKING)[RECOMMENDED].to_numpy())
        self._describer = TermDescriber(self._explored, study.settings.report.terms, least=1)
        self._ledgers: dict[str, Ledger] = {}
        self._regrouped: tuple[dict[str, str], dict[str, str], np.ndarray] | None = None

    def page_data(self) -> dict[str, Any]:
        return page_data(self._explored, self._describer, self._study.settings.shareable())

    def annotators(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("[!.~]*.csv") if path.stem != SETTLED)

    def ledger(self, name: str) -> Ledger:
        """Ana and ana are one person, as they are one file on most laptops."""
        if name.lower() not in self._ledgers:
            spelled = next((one for one in self.annotators() if one.lower() == name.lower()), name)
            self._ledgers[name.lower()] = Ledger(self._folder / f"{spelled}.csv", self.tokeniser)
        return self._ledgers[name.lower()]

    def term(self, typed: str) -> str:
        if typed in self._row_of:
            return typed
        if not (term := self.tokeniser.terms([typed])[0]):
            raise InputError(
                f"{typed!r} is not a word: links, mentions and amounts are not counted."
            )
        return term

    def change(self, name: str, typed: str, parts: dict[str, str]) -> None:
        if parts.get("label", "") not in ("", *CHOICES):
            raise InputError(f"A label is one of {', '.join(CHOICES)}.")
        if len(parts.get("definition", "")) > LONGEST_DEFINITION:
            raise InputError(f"A definition has {LONGEST_DEFINITION:,} characters at most.")
        tidy = {part: " ".join(text.split()) for part, text in parts.items()}
        if tidy.get("head"):
            tidy["head"] = self.term(tidy["head"])
        ledger = self.ledger(name)
        ledger.change(typed if typed in ledger.entries() else self.term(typed), **tidy)

    def _families(self, entries: dict[str, Entry]) -> tuple[dict[str, str], np.ndarray]:
        """Each word's head after this annotator's edits, and a number for each row's family."""
        edits = {word: entry.head for word, entry in entries.items() if entry.head}
        if not self._regrouped or self._regrouped[0] != edits:
            heads = regrouped(self._heads, edits)
            numbers = pl.Series([heads[word] for word in self._words]).rank("dense").to_numpy()
            self._regrouped = (edits, heads, numbers)
        return self._regrouped[1:]

    def _labelled_by_others(self) -> set[str]:
        work = read_work(self._study.label_files(), self._study.settings).values()
        return {word for entries in work for word, entry in entries.items() if entry.label}

    def _best_first(self, word: str) -> tuple[float, str]:
        """By the lexicon's order, which tells nothing of anyone's labels."""
        return -self._learner.score[self._row_of[word]] if word in self._row_of else np.inf, word

    def queue(self, name: str, skipped: list[str], others_first: bool) -> dict[str, Any]:
        entries = self.ledger(name).entries()
        labels = {word: entry.label for word, entry in entries.items() if entry.label}
        ranked = [word for word in labels if word in self._row_of]
        rows = np.array([self._row_of[word] for word in ranked], int)
        odds = self._learner.log_odds(rows, np.array([labels[word] != "no" for word in ranked]))
        _, family = self._families(entries)
        order, left = waiting(odds, family, rows)
        passed = family[[self._row_of[word] for word in skipped if word in self._row_of]]
        # Everyone is asked about the same form of a family, so that their labels can be compared.
        asked = [
            self._words[forms[self._learner.score[forms].argmax()]]
            for forms in (
                np.flatnonzero(family == family[row])
                for row in order[~np.isin(family[order], passed)][:2]
            )
        ]
        shared = self._labelled_by_others() - {*labels, *skipped} if others_first else set()
        upcoming = sorted(shared, key=self._best_first)[:2] if others_first else asked
        return {
            "next": self.describe(name, upcoming[0]) if upcoming else None,
            "upcoming": upcoming,
            "shared_left": len(shared),
            "labelled": len(labels),
            "accepted": sum(label != "no" for label in labels.values()),
            "left": round(left),
            "soon": {
                "words": len(order[:SOON]),
                "terms": round(float(expit(odds[order[:SOON]]).sum())),
            },
            "recent": list(labels.items())[-RECENT:][::-1],
        }

    def describe(self, name: str | None, term: str) -> dict[str, Any]:
        """A word of any rank, or one outside the lexicon, with this annotator's entry for it."""
        entries = self.ledger(name).entries() if name else {}
        heads, _ = self._families(entries)
        head, words = heads.get(term, term), self._explored.vocabulary.words
        family = [word for word, own in heads.items() if own == head] or [term]
        described: dict[str, Any] = {"word": term, "head": head, "term": None, "cases": []}
        if (row := self._row_of.get(term)) is not None:
            written = words.row(row, named=True)
            described["term"] = self._describer.describe([row])[0]
            described["cases"] = [
                (title, written[form] / max(written["inside"], 1)) for form, title in _CASES.items()
            ]
        counts = [
            words["count"][self._row_of[word]] if word in self._row_of else None for word in family
        ]
        labels = [entries.get(word, Entry()).label for word in family]
        return described | {
            "entry": entries.get(term, Entry())._asdict(),
            "family": list(zip(family, counts, labels, strict=True)),
        }

    def consensus(self, name: str) -> dict[str, Any]:
        """Agreement, disputes and the glossary, among the words that they have labelled."""
        own = {word for word, entry in self.ledger(name).entries().items() if entry.label}
        everyone, settings = (
            read_work(self._study.label_files(), self._study.settings),
            self._study.settings,
        )
        work = {
            one: {
                word: entry
                for word, entry in entries.items()
                if word in own or one.lower() == name.lower()
            }
            for one, entries in everyone.items()
        }
        verdicts = decide(work, settings.annotation.expert)
        outcomes = dict(verdicts.select("word", "label").rows())
        disputes = [
            {
                "word": word,
                "outcome": outcomes[word],
                "entries": {who: one._asdict() for who, one in given.items()},
            }
            for word, given in entries_by_word(work).items()
            if is_disputed(given)
        ]
        families = accepted_families(self._heads, verdicts, self._known * settings.glossary.known)
        mine = self.ledger(name).entries()
        glossary = []
        for family in families:
            word = next((form for form in family.forms if form in own), family.term)
            glossary.append(
                vars(family) | {"word": word, "own_definition": mine.get(word, Entry()).definition}
            )
        unseen = {
            word for one in everyone.values() for word, entry in one.items() if entry.label
        } - own
        return agreement(work) | {"disputes": disputes, "glossary": glossary, "unseen": len(unseen)}
