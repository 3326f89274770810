"""Why a word is missing from the lexicon, or why it ranks where it does."""

import re
from typing import Any

import polars as pl

from listn.corpus.concordance import find_uses
from listn.lexicon.story import overuse, story
from listn.lexicon.wording import KINDS
from listn.messages import listing
from listn.store import slots
from listn.study import Study


def _no_phrase(study: Study, term: str) -> str | None:
    """None if no post has these words in a row."""
    uses = [find_uses(step, [term], 10**9) for step in study.tokens()]
    if not (people := len({author for part in uses for author in part["author"]})):
        return None
    used = f"{term!r} is used by {people:,} members"
    least = study.get(slots.VOCABULARY).summary["min_users"]
    if not study.settings.phrases:
        return f"{used}, but only single words are ranked. Set `phrases: true` to rank phrases."
    if people < least:
        return f"{used}, and `filters.min_users` is {least}."
    from listn.corpus.phrases import why_no_phrase

    return f"{used}, but {why_no_phrase(term, study.get(slots.BACKGROUND))}."


def _missing(study: Study, term: str) -> str:
    vocabulary = study.get(slots.VOCABULARY)
    filters, rows = vocabulary.summary, vocabulary.left_out.filter(word=term).collect()
    if rows.is_empty() and " " in term and (why := _no_phrase(study, term)):
        return why
    if rows.is_empty():
        return (
            f"{term!r} is in no kept post. Quoted lines, code blocks, links, mentions and prices "
            "are removed, and results/ingest.json counts the posts that were dropped."
        )
    _, count, users, reason = rows.row(0)
    if reason == "quantity":
        return (
            f"{term!r} is used like the numbers around it, so it is taken for an amount or a date. "
            "If it is a term, list it in `filters.keep_words`."
        )
    if reason == "member_name":
        return (
            f"{term!r} is a member's name. If it is also a term, list it in `filters.keep_words`."
        )
    everyone = sum(step.words.filter(word=term)["count"].sum() for step in study.tokens())
    text = (
        f"{term!r} is used by {users:,} user{'s' * (users != 1)}, "
        f"and `filters.min_users` is {filters['min_users']}."
    )
    if everyone > count:
        text += (
            f" {everyone - count:,} of its {everyone:,} uses are by members active in fewer "
            f"than {filters['min_steps']} steps (`filters.min_steps`), and do not count."
        )
    return text


def _relatives(row: dict[str, Any], table: pl.DataFrame) -> list[str]:
    """A study of the first release has neither families nor expansions."""
    family = table.filter(head=row["head"])["word"].to_list() if "head" in row else []
    lines = [f"Its family is {row.get('head')}: {listing(family)}."] * (len(family) > 1)
    return lines + [f"It may stand for {row.get('expansion')!r}."] * bool(row.get("expansion"))


def explain(study: Study, word: str, term: str) -> str:
    """`term` is `word` as the tokeniser spells it."""
    if not term:
        return (
            f"{word!r} is not a word to the tokeniser: "
            "links, mentions, amounts and punctuation are removed."
        )
    if " " in term and re.search(r"\w[.&/]\w", word):
        return (
            f"Not in the lexicon. Punctuation parts {word!r} "
            f"into the separate words {listing(term.split())}."
        )
    if term not in study.get(slots.VOCABULARY).words["word"]:
        return "Not in the lexicon. " + _missing(study, term)
    table = study.get(slots.LEXICON).evidence
    row = table.filter(word=term).row(0, named=True)
    unlisted = study.get(slots.VOCABULARY).summary.get("unlisted_rate", 0)
    kind = ("standard" if row["standard"] else "non-standard") + ", already known" * row["known"]
    kind += f"; probably {KINDS[row['kind']]}" if "kind" in row else ""
    return "\n".join(
        [
            f"{term}: rank {row['rank']:,} of {table.height:,}, score {row['score']:.2f} ({kind})",
            f"Used {row['count']:,} times by {row['users']:,} users. {overuse(row, unlisted)}",
            story(row),
            *[f"Its annotators' verdict: {row.get('label')}."] * bool(row.get("label")),
            *_relatives(row, table),
            *["What moves its score most, against the average word:"] * ("reasons" in row),
            *(f"  {reason['effect']:+6.2f}  {reason['text']}" for reason in row.get("reasons", ())),
        ]
    )
