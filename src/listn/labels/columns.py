"""Which columns of a returned sheet hold an annotator's labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from listn.labels.values import parse_label
from listn.messages import InputError, notice
from listn.sources.formats import field_key

_NAMES_LABELS = re.compile(
    r"(label|annotator|rater|coder|judge|reviewer|expert|in_?group|gold).*|class|user_?\w"
)
# The other columns of our own sheet, and of a copy of lexicon.csv.
_OUR_COLUMNS = re.compile(
    r"(key|example|community|note|comment|id|row|rank|score|count|background|ratio|standard"
    r"|known|kind|definition|turn|expansion|head|subgroup|first_step|arrival|origin|peak_step|trend|course|simulated)s?([_:].*)?|users"
)
_ASKS_SOMETHING_ELSE = re.compile(
    r"(is|has|needs?)_.*|.*\?|.*(offensive|abusive|hate|hateful|slur|toxic|profan\w+|vulgar|nsfw"
    r"|sure|certain|confident|checked|reviewed|done|flag|flagged|typo|duplicate|discuss)"
)
# Such a heading reads as a quality of the word, though some people's names end so too.
_ADJECTIVE = re.compile(r".{3,}(ive|ory|ist|ful|ous|ic|ed|able)")
# Two people who answer the same question agree at least this often.
LEAST_AGREEMENT = 0.75


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]

    @property
    def key(self) -> str:
        return field_key(self.name)

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def uses_our_choices(self) -> bool:
        return any(
            re.search("group|export", cell.lower()) and parse_label(cell) for cell in self.filled
        )

    def agreement(self, other: Column) -> float:
        pairs = zip(map(parse_label, self.cells), map(parse_label, other.cells), strict=True)
        same = [(one == "no") == (two == "no") for one, two in pairs if one and two]
        # Two people may have shared out the rows.
        return sum(same) / len(same) if same else 1.0


def _answers_the_same_question(path: Path, column: Column, labels: Column) -> bool:
    """A yes/no column of another name, beside one that holds labels, may be a second annotator's
    or another question. Both its choices and its answers must point the same way."""
    agrees = column.agreement(labels) >= LEAST_AGREEMENT
    says_yes = any(parse_label(cell) != "no" for cell in column.filled)
    if agrees != labels.uses_our_choices and (agrees or says_yes):
        return agrees
    raise _unclear(path, column)


def _unclear(path: Path, column: Column) -> InputError:
    return InputError(
        f"{path}: the column `{column.name}` may be an annotator's, or may answer another "
        f"question. Head it `label {column.name}` or `note {column.name}`."
    )


def label_columns(path: Path, columns: list[Column], experts: Sequence[str]) -> list[Column]:
    named = [
        column
        for column in columns
        if (_NAMES_LABELS.fullmatch(column.key) and not _ASKS_SOMETHING_ELSE.fullmatch(column.key))
        or column.key in map(field_key, experts)
    ]
    reference = next((column for column in named if column.filled), None)

    others = [one for one in columns if one not in named and not _OUR_COLUMNS.fullmatch(one.key)]
    answers = [
        one for one in others if 2 * sum(map(bool, map(parse_label, one.filled))) > len(one.filled)
    ]

    def holds_labels(column: Column) -> bool:
        if column not in answers:
            return False
        if column.uses_our_choices or (reference is None and len(answers) == 1):
            return True
        if _ASKS_SOMETHING_ELSE.fullmatch(column.key):
            return False
        if _ADJECTIVE.fullmatch(column.key) and not (reference and reference.uses_our_choices):
            raise _unclear(path, column)
        return reference is None or _answers_the_same_question(path, column, reference)

    chosen = [column for column in others if holds_labels(column)]
    for column in others:
        if column.filled and column not in chosen:
            notice(f"{path}: the column `{column.name}` is not read as an annotator's labels.")
    return [column for column in columns if column in named or column in chosen]
