"""Returned annotation sheets: each annotator's labels, their agreement, and the final label."""

import re
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from listn.files.formats import field_key
from listn.files.rows import Row, body_rows, find_header
from listn.files.streams import Allowance, Encoding
from listn.files.tables import WORD_COLUMN, position
from listn.labels.values import CHOICES, LABELS, is_spoiled, parse_label, word_of_key
from listn.messages import InputError, listing, notice
from listn.store import read_parquet, write_csv, write_json, write_parquet
from listn.text.tokeniser import Tokeniser

# Annotator -> word -> one of CHOICES.
Votes = dict[str, dict[str, str]]

_LABEL_NAMES = ("label", "annotator", "rater", "in_group", "gold", "class")
# The other columns of our own sheet, and of a copy of lexicon.csv.
_NOT_LABELS = re.compile(
    r"(key|example|community|note|comment|id|row|unnamed|rank|score|count|user|background|ratio"
    r"|standard|known|subgroup|first_step|peak_step|trend|course|simulated)s?([_:].*)?|"
)


def _label_columns(path: Path, keys: list[str], rows: list[Row], word: int | None) -> list[int]:
    columns = []
    for place, key in enumerate(keys):
        if place == word or _NOT_LABELS.fullmatch(key):
            continue
        filled = [cells[place] for _, cells in rows if cells[place].strip()]
        if key.startswith(_LABEL_NAMES) or 2 * sum(map(bool, map(parse_label, filled))) > len(
            filled
        ):
            columns.append(place)
        elif filled:
            notice(f"{path}: the column `{key}` is not read, since it does not hold labels.")
    return columns


def read_sheet(path: Path, tokeniser: Tokeniser, encoding: Encoding) -> Votes:
    """The labels in one sheet, by the name of the column that holds them."""
    header = find_header(
        path,
        encoding,
        lambda keys: sum(map(bool, keys)) > 1 and ("key" in keys or bool({*keys} & {*WORD_COLUMN})),
    )
    if header is None:
        raise InputError(f"{path} needs a header row with a word column and a label column.")
    keys = [field_key(name) for name in header.names]
    rows = list(body_rows(path, header, encoding, Allowance(path), pad=True))
    word_at, key_at = position(keys, WORD_COLUMN), position(keys, ["key"])
    columns = _label_columns(path, keys, rows, word_at)
    if not columns:
        raise InputError(f"{path} has no label column. Name it `label`.")
    written = ["" if word_at is None else cells[word_at].strip() for _, cells in rows]
    votes: Votes = {header.names[column].strip(): {} for column in columns}
    first_line: dict[str, int] = {}
    faults = []
    keyed_words = [None if key_at is None else word_of_key(c[key_at].strip()) for _, c in rows]
    asked, terms = set(keyed_words), tokeniser.terms(written)
    for (line, cells), typed, term, keyed in zip(rows, written, terms, keyed_words, strict=True):
        if keyed and term != keyed and term in asked:
            faults.append(f"line {line}: the key of {keyed} is beside {term}; sort whole rows")
            continue
        word = keyed or term or typed
        if is_spoiled(typed) and not keyed:
            faults.append(f"line {line}: a spreadsheet changed the word to {typed}")
            continue
        for column in columns:
            label, given = parse_label(cells[column]), votes[header.names[column].strip()]
            if label is None:
                faults.append(f"line {line}: {cells[column]!r} is not one of {'/'.join(CHOICES)}")
            elif label and not word:
                faults.append(f"line {line}: a label has no word")
            elif label and given.setdefault(word, label) != label:
                faults.append(f"lines {first_line[word]} and {line}: {word} has two labels")
        first_line.setdefault(word, line)
    if faults:
        raise InputError(f"{path} needs mending: {listing(dict.fromkeys(faults), 30)}.")
    return votes


def read_sheets(paths: list[Path], tokeniser: Tokeniser, encoding: Encoding) -> Votes:
    """A lone label column is named after its file; several, after their headers."""
    stems = Counter(path.stem for path in paths)
    votes: Votes = {}
    for path in paths:
        sheet = read_sheet(path, tokeniser, encoding)
        for column, labels in sheet.items():
            name = column if len(sheet) > 1 else path.stem if stems[path.stem] == 1 else str(path)
            earlier = votes.setdefault(name, {})
            if changed := [
                word for word in labels if earlier.get(word, labels[word]) != labels[word]
            ]:
                raise InputError(f"{path}: {name} gave other labels before to {listing(changed)}.")
            earlier.update(labels)
    return votes


def cohen_kappa(first: list[bool], second: list[bool]) -> float | None:
    """None where it is undefined: both annotators gave one and the same label throughout."""
    size = len(first)
    observed = sum(a == b for a, b in zip(first, second, strict=True)) / size
    one, other = sum(first) / size, sum(second) / size
    chance = one * other + (1 - one) * (1 - other)
    return None if chance == 1 else (observed - chance) / (1 - chance)


def _agreement(votes: Votes) -> list[dict[str, Any]]:
    pairs = []
    for names in combinations(votes, 2):
        if shared := votes[names[0]].keys() & votes[names[1]].keys():
            first, second = ([votes[name][word] != "no" for word in shared] for name in names)
            pairs.append(
                {"annotators": names, "words": len(shared), "kappa": cohen_kappa(first, second)}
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


def merge_annotations(
    sheets: list[Path],
    known: Path,
    labels: Path,
    test_set: Path,
    agreement: Path,
    disagreements: Path,
    expert: list[str],
    tokeniser: dict[str, Any],
    table_encoding: str,
) -> None:
    votes = read_sheets(sheets, Tokeniser(**tokeniser), Encoding(table_encoding))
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
    final = with_known_terms(
        pl.DataFrame(decided, schema=LABELS, orient="row"), read_parquet(known)
    )
    write_parquet(final, labels, LABELS)
    write_csv(final.cast({"label": pl.Int8}), test_set)
    write_json({"kappa": kappa, "pairs": pairs, "unresolved_ties": ties}, agreement)
    schema = dict.fromkeys(("word", "outcome", "labels"), pl.String)
    write_csv(pl.DataFrame(disputed, schema=schema, orient="row"), disagreements)
