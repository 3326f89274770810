"""Returned annotation sheets: each annotator's labels, their agreement, and the final label."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from listn.labels.columns import Column, label_columns
from listn.labels.values import CHOICES, LABELS, is_spoiled, parse_label, word_of_key
from listn.messages import InputError, listing, notice
from listn.sources.formats import field_key
from listn.sources.rows import Header, Row, body_rows, find_header
from listn.sources.streams import Allowance, Encoding
from listn.sources.tables import WORD_COLUMN, position
from listn.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from listn.settings import Settings

# Annotator -> word -> one of CHOICES.
Votes = dict[str, dict[str, str]]


def _columns(header: Header, rows: list[Row]) -> list[Column]:
    """A column with no name of its own is named after its place."""
    columns: list[Column] = []
    for place in range(max(len(cells) for _, cells in [(0, header.names), *rows])):
        name = "".join(header.names[place : place + 1]).strip()
        if not name or name.startswith("Unnamed: ") or name in (one.name for one in columns):
            name = f"{name.partition('Unnamed: ')[0]} column {place + 1}".strip()
        columns.append(Column(name, ["".join(cells[place : place + 1]) for _, cells in rows]))
    return columns


def read_sheet(
    path: Path, tokeniser: Tokeniser, encoding: Encoding, experts: Sequence[str] = ()
) -> Votes:
    """The labels in one sheet, by the name of the column that holds them."""
    header = find_header(
        path,
        encoding,
        lambda keys: len(keys) > 1 and ("key" in keys or bool({*keys} & {*WORD_COLUMN})),
    )
    if header is None:
        raise InputError(f"{path} needs a header row with a word column and a label column.")
    keys = [field_key(name) for name in header.names]
    rows = list(body_rows(path, header, encoding, Allowance(path), pad=True))
    word_at, key_at = position(keys, WORD_COLUMN), position(keys, ["key"])
    others = [one for place, one in enumerate(_columns(header, rows)) if place != word_at]
    columns = label_columns(path, others, experts)
    if not columns:
        raise InputError(f"{path} has no label column. Name it `label`.")
    written = ["" if word_at is None else cells[word_at].strip() for _, cells in rows]
    votes: Votes = {column.name: {} for column in columns}
    first_line: dict[str, int] = {}
    faults = []
    keyed_words = [None if key_at is None else word_of_key(c[key_at].strip()) for _, c in rows]
    asked, terms = set(keyed_words), tokeniser.terms(written)
    for row, (line, _) in enumerate(rows):
        typed, term, keyed = written[row], terms[row], keyed_words[row]
        if keyed and term != keyed and term in asked:
            faults.append(f"line {line}: the key of {keyed} is beside {term}; sort whole rows")
            continue
        word = keyed or term or typed
        if is_spoiled(typed) and not keyed:
            faults.append(f"line {line}: a spreadsheet changed the word to {typed}")
            continue
        for column in columns:
            label, given = parse_label(column.cells[row]), votes[column.name]
            if label is None:
                faults.append(
                    f"line {line}: {column.cells[row]!r} is not one of {'/'.join(CHOICES)}"
                )
            elif label and not word:
                faults.append(f"line {line}: a label has no word")
            elif label and given.setdefault(word, label) != label:
                faults.append(f"lines {first_line[word]} and {line}: {word} has two labels")
        first_line.setdefault(word, line)
    if faults:
        raise InputError(f"{path} needs mending: {listing(dict.fromkeys(faults), 30)}.")
    return votes


def read_sheets(
    paths: list[Path], tokeniser: Tokeniser, encoding: Encoding, experts: Sequence[str]
) -> Votes:
    """A lone label column is named after its file; several, after their headers."""
    stems = Counter(path.stem for path in paths)
    votes: Votes = {}
    for path in paths:
        sheet = read_sheet(path, tokeniser, encoding, experts)
        if not any(sheet.values()):
            notice(f"{path} has no labels yet, and is not counted.")
        file_name = path.stem if stems[path.stem] == 1 else str(path)
        for column, labels in ((column, labels) for column, labels in sheet.items() if labels):
            name = column if len(sheet) > 1 else file_name
            # The same heading in two files is one person only where it names them.
            if len(sheet) > 1 and re.fullmatch(r"(?i)(label)? ?(column \d+)?", column):
                name = column if len(paths) == 1 else f"{file_name} {column}"
            earlier = votes.setdefault(name, {})
            if changed := [
                word for word in labels if earlier.get(word, labels[word]) != labels[word]
            ]:
                raise InputError(f"{path}: {name} gave other labels before to {listing(changed)}.")
            earlier.update(labels)
    if not votes:
        raise InputError(f"No word has a label in {listing(paths)}. Fill in the `label` column.")
    return votes


def _kappa(first: list[bool], second: list[bool]) -> float | None:
    """None where it is undefined: both annotators gave one and the same label throughout."""
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(first, second)) if len({*first, *second}) > 1 else None


def _agreement(votes: Votes) -> list[dict[str, Any]]:
    pairs = []
    for names in combinations(votes, 2):
        if shared := votes[names[0]].keys() & votes[names[1]].keys():
            first, second = ([votes[name][word] != "no" for word in shared] for name in names)
            pairs.append(
                {"annotators": names, "words": len(shared), "kappa": _kappa(first, second)}
            )
    return pairs


def _experts(votes: Votes, expert: list[str]) -> list[str]:
    found = []
    for wanted in expert:
        spellings = {field_key(wanted), field_key(Path(wanted).stem)}
        exact = [name for name in votes if field_key(name) == field_key(wanted)]
        matches = exact or [name for name in votes if field_key(name) in spellings]
        if not matches:
            raise InputError(
                f"`annotation.expert` is {wanted}; the annotators are {listing(votes)}."
            )
        found += matches
    return found


def decide(given: dict[str, str], experts: list[str]) -> bool | None:
    """The majority's label, with exports as positives; on a tie the expert's, if there is one."""
    margin = sum(1 if label != "no" else -1 for label in given.values())
    if margin:
        return margin > 0
    return next((given[name] != "no" for name in experts if name in given), None)


def with_known_terms(labels: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    positives = known.select("word", label=True)
    return pl.concat([positives, labels]).unique("word", keep="first").sort("word")


@dataclass(frozen=True)
class Verdicts:
    # word, label
    labels: pl.DataFrame
    agreement: dict[str, Any]
    # word, outcome, labels
    disagreements: pl.DataFrame

    @property
    def test_set(self) -> pl.DataFrame:
        return self.labels.cast({"label": pl.Int8})


def merge_annotations(sheets: list[Path], known: pl.DataFrame, settings: "Settings") -> Verdicts:
    expert, encoding = settings.annotation.expert, Encoding(settings.table_encoding)
    votes = read_sheets(sheets, Tokeniser.of(settings), encoding, expert)
    experts = _experts(votes, expert)
    decided, disputed = [], []
    for word in sorted({word for given in votes.values() for word in given}):
        given = {name: labelled[word] for name, labelled in votes.items() if word in labelled}
        label = decide(given, experts)
        if label is not None:
            decided.append((word, label))
        if len({choice == "no" for choice in given.values()}) > 1:
            outcome = {None: "left out", True: "in-group", False: "no"}[label]
            disputed.append((word, outcome, "; ".join(f"{k}: {v}" for k, v in given.items())))
    pairs = _agreement(votes)
    kappas = [pair["kappa"] for pair in pairs if pair["kappa"] is not None]
    kappa = sum(kappas) / len(kappas) if kappas else None
    ties = sum(outcome == "left out" for _, outcome, _ in disputed)
    notice(
        f"{len(votes)} annotators labelled {len(decided) + ties:,} words and disagree on "
        f"{len(disputed):,}." + (f" Cohen's kappa is {kappa:.3f}." if kappa is not None else "")
    )
    if ties:
        notice(f"{ties:,} tied words are left out. Set `annotation.expert` to break the ties.")
    schema = dict.fromkeys(("word", "outcome", "labels"), pl.String)
    return Verdicts(
        with_known_terms(pl.DataFrame(decided, schema=LABELS, orient="row"), known),
        {"kappa": kappa, "pairs": pairs, "unresolved_ties": ties},
        pl.DataFrame(disputed, schema=schema, orient="row"),
    )
