"""Everyone's sheets and reviews: their agreement, and the verdict on each word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from listn.labels.journal import read_journal, restore
from listn.labels.sheets import Entry, read_sheet
from listn.labels.values import LABELS
from listn.messages import InputError, listing, notice
from listn.setting_types import Settings
from listn.sources.formats import field_key, journal_of
from listn.sources.streams import Encoding
from listn.store.whole import checksum
from listn.text.tokeniser import Tokeniser
from listn.values import Labels, conform

# Annotator -> word -> what they say of it.
Work = dict[str, dict[str, Entry]]

# This review holds the outcome of disputes. It overrules the annotators, and is not one of them.
SETTLED = "settled"
# `listn review` writes in this, whatever `table_encoding` is.
REVIEW_ENCODING = Encoding(setting=None)
VERDICTS = {
    **dict.fromkeys(("word", "label", "definition", "head"), pl.String),
    **{"annotators": pl.Int64, "agreement": pl.Float64},
}


def read_work(paths: list[Path], settings: Settings) -> Work:
    """A lone label column is named after its file; several, after their headers."""
    tokeniser, stems = Tokeniser.of(settings), Counter(path.stem for path in paths)
    work: Work = {}
    for path in paths:
        journal = read_journal(path)
        encoding = REVIEW_ENCODING if journal else Encoding(settings.table_encoding)
        sheet = read_sheet(path, tokeniser, encoding, settings.annotation.expert)
        restore(sheet, journal)
        columns = {column: sheet.entries(column) for column in sheet.label_columns}
        if not any(entry.label for entries in columns.values() for entry in entries.values()):
            notice(f"{path} has no labels yet, and is not counted.")
        file_name = path.stem if stems[path.stem] == 1 else str(path)
        for column in filter(columns.get, columns):
            name = column if len(columns) > 1 else file_name
            # The same heading in two files is one person only where it names them.
            if len(columns) > 1 and re.fullmatch(r"(?i)(label)? ?(column \d+)?", column):
                name = column if len(paths) == 1 else f"{file_name} {column}"
            _add(work.setdefault(name, {}), columns[column], f"{path}: {name}")
    return work


def _add(earlier: dict[str, Entry], entries: dict[str, Entry], who: str) -> None:
    pairs = {word: (earlier.get(word, entry), entry) for word, entry in entries.items()}
    changed = [word for word, (a, b) in pairs.items() if a.label and b.label not in ("", a.label)]
    if changed:
        raise InputError(f"{who} gave other labels before to {listing(changed)}.")
    for word, (first, second) in pairs.items():
        earlier[word] = Entry(*(new or old for old, new in zip(first, second, strict=True)))


def _accepted(work: Work) -> dict[str, dict[str, bool]]:
    """For each annotator who has labelled anything. A cultural export counts as accepted."""
    votes = {
        name: {word: entry.label != "no" for word, entry in entries.items() if entry.label}
        for name, entries in work.items()
    }
    return {name: given for name, given in votes.items() if given and name != SETTLED}


def _kappa(first: list[bool], second: list[bool]) -> float | None:
    """None where it is undefined: both annotators gave one and the same label throughout."""
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(first, second)) if len({*first, *second}) > 1 else None


def agreement(work: Work) -> dict[str, Any]:
    """Cohen's kappa for each pair on the words that both labelled, and its mean."""
    votes = _accepted(work)
    pairs: list[dict[str, Any]] = []
    for names in combinations(votes, 2):
        if shared := votes[names[0]].keys() & votes[names[1]].keys():
            first, second = ([votes[name][word] for word in shared] for name in names)
            kappa = _kappa(first, second)
            pairs.append({"annotators": names, "words": len(shared), "kappa": kappa})
    kappas = [pair["kappa"] for pair in pairs if pair["kappa"] is not None]
    return {"kappa": sum(kappas) / len(kappas) if kappas else None, "pairs": pairs}


def _named(work: Work, wanted: str) -> list[str]:
    spellings = {field_key(wanted), field_key(Path(wanted).stem)}
    exact = [name for name in work if field_key(name) == field_key(wanted)]
    return exact or [name for name in work if field_key(name) in spellings]


def _verdict(given: dict[str, Entry], experts: list[str]) -> tuple[Any, ...]:
    """The majority's label; on a tie the expert's, if there is one. A row of VERDICTS but for the
    word."""
    settled = given.get(SETTLED, Entry())
    labels = {name: one.label for name, one in given.items() if one.label and name != SETTLED}
    votes = Counter(labels.values())
    margin = votes.total() - 2 * votes["no"]
    if settled.label or not margin:
        label = settled.label or next((labels[name] for name in experts if name in labels), None)
    else:
        label = "no" if margin < 0 else max(("in-group", "cultural export"), key=votes.__getitem__)
    agreeing = votes["no"] if label == "no" else votes.total() - votes["no"]
    definitions = dict.fromkeys(one.definition for one in given.values() if one.definition)
    heads = Counter(one.head for one in given.values() if one.head)
    return (
        label,
        settled.definition or " / ".join(definitions) or None,
        settled.head or max(heads, key=heads.__getitem__, default=None),
        len(labels),
        agreeing / len(labels) if len(labels) > 1 else None,
    )


def entries_by_word(work: Work) -> dict[str, dict[str, Entry]]:
    words = sorted({word for entries in work.values() for word in entries})
    return {word: {name: one[word] for name, one in work.items() if word in one} for word in words}


def decide(work: Work, expert: Sequence[str]) -> pl.DataFrame:
    experts = [name for wanted in expert for name in _named(work, wanted)]
    rows = [(word, *_verdict(given, experts)) for word, given in entries_by_word(work).items()]
    return pl.DataFrame(rows, VERDICTS, orient="row")


def is_disputed(given: dict[str, Entry]) -> bool:
    votes = {one.label == "no" for name, one in given.items() if one.label and name != SETTLED}
    return len(votes) > 1


def _report(work: Work, verdicts: pl.DataFrame, kappa: float | None) -> int:
    """Returns the number of ties."""
    labelled = verdicts.filter(pl.col.label.is_not_null() | (pl.col.annotators > 0))
    people, ties = len(_accepted(work)), labelled["label"].null_count()
    disputes = sum(map(is_disputed, entries_by_word(work).values()))
    notice(
        f"{people} annotator{'s' * (people != 1)} labelled {labelled.height:,} words"
        + f" and disagree on {disputes:,}" * (people > 1)
        + (f". Cohen's kappa is {kappa:.3f}." if kappa is not None else ".")
    )
    if ties:
        notice(
            f"{ties:,} tied words have no verdict. Settle them in `listn review`, or set "
            "`annotation.expert`."
        )
    return ties


def checksums(files: list[Path]) -> list[str]:
    """Of some sheets and their journals."""
    return [checksum(one) for path in files for one in (path, journal_of(path)) if one.exists()]


def gather_labels(files: list[Path], listed: list[Path], settings: Settings) -> Labels:
    """`listed` are those of the files that `annotations` names."""
    stamps, work = checksums(files), read_work(files, settings)
    verdicts, kappa = decide(work, settings.annotation.expert), agreement(work)["kappa"]
    if work:
        _report(work, verdicts, kappa)
    disputes = [given for given in entries_by_word(work).values() if is_disputed(given)]
    facts = {
        "annotators": len(_accepted(work)),
        "kappa": kappa,
        "disputes": len(disputes),
        "settled": sum(bool(given.get(SETTLED, Entry()).label) for given in disputes),
        "files": stamps,
        "reviewed": any(journal_of(path).exists() for path in files),
        "unlisted": bool({*files} - {*listed}),
    }
    return Labels(verdicts, facts)


def with_known_terms(labels: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    positives = known.select("word", label=True)
    return pl.concat([positives, labels]).unique("word", keep="first").sort("word")


@dataclass(frozen=True)
class Verdicts:
    """The sheets in `annotations`, as a test set."""

    # word, label
    labels: pl.DataFrame
    agreement: dict[str, Any]
    # word, outcome, labels
    disagreements: pl.DataFrame

    @property
    def test_set(self) -> pl.DataFrame:
        return self.labels.cast({"label": pl.Int8})


def merge_annotations(sheets: list[Path], known: pl.DataFrame, settings: Settings) -> Verdicts:
    work, expert = read_work(sheets, settings), settings.annotation.expert
    verdicts, agreed = decide(work, expert), agreement(work)
    if not (_accepted(work) or verdicts["label"].count()):
        raise InputError(f"No word has a label in {listing(sheets)}. Fill in the `label` column.")
    if absent := [wanted for wanted in expert if not _named(work, wanted)]:
        raise InputError(f"`annotation.expert` is {absent[0]}; the annotators are {listing(work)}.")
    decided = conform(verdicts.drop_nulls("label").with_columns(pl.col.label != "no"), LABELS)
    outcomes = {word: "in-group" if label else "no" for word, label in decided.rows()}
    disputed, schema = [], dict.fromkeys(("word", "outcome", "labels"), pl.String)
    for word, given in entries_by_word(work).items():
        if is_disputed(given):
            said = "; ".join(f"{name}: {one.label}" for name, one in given.items() if one.label)
            disputed.append((word, outcomes.get(word, "left out"), said))
    return Verdicts(
        with_known_terms(decided, known),
        agreed | {"unresolved_ties": _report(work, verdicts, agreed["kappa"])},
        pl.DataFrame(disputed, schema, orient="row"),
    )
