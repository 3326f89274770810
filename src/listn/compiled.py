"""Numba, with its compiled code kept in the user's cache and not inside the installation."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])
# Python runs a loop over this many items in less time than Numba takes to load.
FEW_ITEMS = 100_000


@cache
def _compile(loop: Callable[..., Any], fastmath: bool) -> Any:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "listn"
    os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))
    from numba import njit

    return njit(loop, nogil=True, cache=True, fastmath=fastmath)


def compiled(loop: Loop) -> Loop:
    return cast(Loop, _compile(loop, False))


def vectorised(loop: Loop) -> Loop:
    """Compiled with leave to reorder sums. One machine still gives the same result each time."""
    return cast(Loop, _compile(loop, True))


def compiled_if_long(loop: Loop) -> Loop:
    """By the length of its first argument."""

    @wraps(loop)
    def run(items: Any, *others: Any) -> Any:
        return (compiled(loop) if len(items) > FEW_ITEMS else loop)(items, *others)

    return cast(Loop, run)
