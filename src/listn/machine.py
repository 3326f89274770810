"""Facts about this process."""

import os
import sys

_NUMERIC = ("numpy", "scipy", "polars", "pyarrow", "pandas", "torch", "numba", "sklearn")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def library_versions() -> dict[str, str]:
    """Of those that have been used."""
    used = (name for name in (*_NUMERIC, "gensim", "nltk") if name in sys.modules)
    return {name: sys.modules[name].__version__ for name in used}
