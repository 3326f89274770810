"""The glossary as dictionaries for LIWC and quanteda, with a category for each entry."""

import json
import re

from listn.glossary.families import Family

# The category of every term. No word has an underscore, and no phrase starts with one.
EVERY_TERM = "_glossary"


def _patterns(families: list[Family]) -> dict[str, list[str]]:
    """Both formats take a star for a wildcard, so that f**k would match "folk". Such forms go."""
    forms = {one.term: [form for form in one.forms if "*" not in form] for one in families}
    return {term: listed for term, listed in forms.items() if listed}


def as_liwc(families: list[Family]) -> str:
    """quanteda's reader takes a number after a space for a category. So "layer 2" is written
    layer_2, which matches where phrases have been compounded."""
    patterns = _patterns(families)
    names = [EVERY_TERM, *(term.replace(" ", "_") for term in patterns)]
    lines = ["%", *(f"{number}\t{name}" for number, name in enumerate(names, 1)), "%"]
    for number, forms in enumerate(patterns.values(), 2):
        lines += (re.sub(r" (?=\d)", "_", form) + f"\t1\t{number}" for form in forms)
    return "\n".join(lines) + "\n"


def as_quanteda(families: list[Family], simulated: bool) -> str:
    """YAML with every text in quotes, or R would read `no` as false and `420` as a number."""

    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = [f"{quoted(term)}: {quoted(forms)}" for term, forms in _patterns(families).items()]
    return "# From simulated posts.\n" * simulated + "\n".join(lines or ["{}"]) + "\n"
