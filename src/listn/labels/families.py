"""Families of words, after people have merged and split them."""

from collections.abc import Mapping


def regrouped(heads: Mapping[str, str], edits: Mapping[str, str]) -> dict[str, str]:
    """Each word's head. A word that is moved takes along those whose head it is."""
    links = {**heads, **edits}

    def head(word: str) -> str:
        path = [word]
        while (parent := links.get(path[-1], path[-1])) not in path:
            path.append(parent)
        # In a circle, as when a head is put under its own variant, an edit's choice wins.
        circle = path[path.index(parent) :]
        return min([edits[one] for one in circle if one in edits] or circle)

    return {word: head(word) for word in (*links, *edits.values())}
