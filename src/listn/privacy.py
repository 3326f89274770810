"""The one rule for small cells, for every file that can be shared.

A figure is hidden when fewer than `least` people stand behind it. Where a total is shown too,
the hidden figures under it must together have that many, or the total would give them away.
"""

import numpy as np


def is_small(people: np.ndarray, least: int) -> np.ndarray:
    """A figure with nobody behind it says nothing of anyone."""
    return (people > 0) & (people < least)


def hide_under_total(
    people: np.ndarray, least: int, axis: int = 0, disjoint: bool = False
) -> np.ndarray:
    """Which cells to hide, where the sum along `axis` is shown.

    Small cells may all be the same few people, so the smallest large one is hidden with them. It
    is not if nobody is in two cells (`disjoint`), and the small ones together are large.
    """
    small = is_small(people, least)
    large = people >= least
    exposed = small.any(axis, keepdims=True)
    if disjoint:
        exposed &= (people * small).sum(axis, keepdims=True) < least
    smallest = np.where(large, people, np.inf).argmin(axis, keepdims=True)
    complement = np.zeros(people.shape, bool)
    np.put_along_axis(complement, smallest, exposed, axis)
    return small | (complement & large)
