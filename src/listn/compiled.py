"""Numba, with its compiled code kept in the user's cache and not inside the installation."""

import os
from pathlib import Path

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "listn"
os.environ.setdefault("NUMBA_CACHE_DIR", str(_CACHE))

from numba import njit  # noqa: E402

__all__ = ["njit"]
