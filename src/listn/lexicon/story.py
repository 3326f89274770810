"""Who uses a term and since when, in words."""

from typing import Any

_COURSES = {
    "rising": "It is rising",
    "fading": "It is fading",
    "peaked": "It rose, and has since fallen back",
}


def _course(row: dict[str, Any]) -> str:
    if row["course"] in _COURSES:
        return _COURSES[row["course"]]
    if (row.get("trend_low") or 0) > 0:
        return "It is used more of late, but the change is too small or unsure to call it rising"
    if (row.get("trend_high") or 0) < 0:
        return "It is used less of late, but the change is too small or unsure to call it fading"
    return "It shows no sure change"


def story(row: dict[str, Any]) -> str:
    """From a row of the lexicon."""
    who = (
        f"Most used in sub-group {row['subgroup']}."
        if row["subgroup"]
        else "Its uses are too few or too even to tie it to a sub-group."
    )
    # The first release has no `arrival`. Where it is empty, no step has several users.
    if not (arrival := row.get("arrival", row["first_step"])):
        return f"{who} Too few people use it at any one time to date it. {_course(row)}."
    since = {
        "new": f"It caught on in {arrival}",
        "from the start": "It is there from the start",
    }.get(row.get("origin", ""), f"It is in use by {arrival}")
    return f"{who} {since}, and its rate is highest in {row['peak_step']}. {_course(row)}."


def overuse(row: dict[str, Any], unlisted_rate: float) -> str:
    """The ratio of a word that the background lacks rests on an assumed rate."""
    if row["background_per_million"] <= 1.001e6 * unlisted_rate and " " not in row["word"]:
        return "It is too rare in ordinary language for the background to list it."
    ratio = f"{row['ratio']:,.0f}" if row["ratio"] >= 100 else f"{row['ratio']:.3g}"
    return f"That is {ratio} times its rate in ordinary language."
