"""Why a word is missing from the lexicon, or why it ranks where it does."""

from listn.lexicon.ranking import PART_NAMES
from listn.lexicon.story import story
from listn.store import slots
from listn.study import Study


def _missing(study: Study, term: str) -> str:
    vocabulary = study.get(slots.VOCABULARY)
    filters, rows = vocabulary.summary, vocabulary.left_out.filter(word=term).collect()
    if rows.is_empty() and " " in term:
        if not study.settings.phrases:
            return f"{term!r} is several words. Set `phrases: true` to rank phrases."
        return f"{term!r} is not a phrase here: it is too rare, too long or too loosely bound."
    if rows.is_empty():
        return (
            f"{term!r} is in no kept post. Quoted lines, code blocks, links and mentions are "
            "removed, and results/ingest.json counts the posts that were dropped."
        )
    _, count, users, reason = rows.row(0)
    if reason == "member_name":
        return (
            f"{term!r} is a member's name. If it is also a term, list it in `filters.keep_words`."
        )
    everyone = sum(step.words.filter(word=term)["count"].sum() for step in study.tokens())
    text = (
        f"{term!r} is used by {users:,} users, and `filters.min_users` is {filters['min_users']}."
    )
    if everyone > count:
        text += (
            f" {everyone - count:,} of its {everyone:,} uses are by members active in fewer "
            f"than {filters['min_steps']} steps (`filters.min_steps`), and do not count."
        )
    return text


def explain(study: Study, word: str, term: str) -> str:
    """`term` is `word` as the tokeniser spells it."""
    if not term:
        return (
            f"{word!r} is not a word to the tokeniser: a word starts with a letter, and is no link."
        )
    if term not in study.get(slots.VOCABULARY).words["word"]:
        return "Not in the lexicon. " + _missing(study, term)
    table = study.get(slots.LEXICON).evidence
    row = table.filter(word=term).row(0, named=True)
    shares = {n: part for n, part in zip(PART_NAMES, row["parts"], strict=True) if abs(part) > 1e-9}
    kind = ("standard" if row["standard"] else "non-standard") + ", already known" * row["known"]
    return "\n".join(
        [
            f"{term}: rank {row['rank']:,} of {table.height:,}, score {row['score']:.2f} ({kind})",
            f"Used {row['count']:,} times by {row['users']:,} users: {row['ratio']:,.1f} times its "
            "background rate.",
            story(row),
            "What makes the score, against the average word:",
            *(f"  {value:+6.2f}  {meaning}" for meaning, value in shares.items()),
        ]
    )
