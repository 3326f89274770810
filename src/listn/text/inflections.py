"""English plurals and verb forms, by rule, so that coined words have them too."""

import re
from collections.abc import Iterator


def english_bases(word: str) -> Iterator[str]:
    """What a plural or a verb form may come from, the likeliest first."""
    if found := re.fullmatch(r"(.{2,})ie[sd]", word):
        yield found[1] + "y"
    if re.fullmatch(r".+[^s]s", word):
        yield word[:-1]
    if re.fullmatch(r".+(?:[sxzo]|[cs]h)es", word):
        yield word[:-2]
    if found := re.fullmatch(r"(.{3,}?)(?:ed|ing)", word):
        stem = found[1]
        # "hoping" is from hope, since hop would double its p.
        would_double = re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", stem)
        yield from (stem + "e", stem) if would_double else (stem, stem + "e")
        if stem[-1] == stem[-2]:
            yield stem[:-1]
