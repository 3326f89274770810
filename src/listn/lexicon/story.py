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
    since = {
        "new": f"It caught on in {row.get('arrival')}",
        "from the start": "It is there from the start",
    }.get(row.get("origin", ""), f"It is first seen in {row['first_step']}")
    return f"{who} {since}, and its rate is highest in {row['peak_step']}. {_course(row)}."
