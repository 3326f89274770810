"""This process, and the cores, GPUs and cache that it may use."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

NO_GPU = "There is no NVIDIA GPU here."
USE_THE_CPU = "To use the CPU, set `model.device` to auto or cpu."
_NUMERIC = ("numpy", "scipy", "polars", "pyarrow", "pandas", "torch", "numba", "sklearn")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cache_folder() -> Path:
    """For what is worked out from LISTN's own code, and so serves all of a user's studies."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "listn"


def ahead[T](items: Iterator[T]) -> Iterator[T]:
    """Each is made in another thread, while the one before is used. None may be None."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def library_versions() -> dict[str, str]:
    """Of those that have been used."""
    used = (name for name in (*_NUMERIC, "gensim", "nltk") if name in sys.modules)
    return {name: sys.modules[name].__version__ for name in used}


def visible_gpus() -> list[str]:
    """NVIDIA's, as CUDA_VISIBLE_DEVICES names them. It takes no PyTorch to find them."""
    try:
        query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        done = subprocess.run(query, capture_output=True, text=True, timeout=30, check=True)
    except OSError, subprocess.SubprocessError:
        return []
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(done.stdout.split())).split(",")
    # CUDA stops at the first entry that names no device, such as -1.
    return list(takewhile(lambda name: name[:1].isalnum(), map(str.strip, allowed)))


def has_gpu_driver() -> bool:
    """It is far quicker to ask than PyTorch, which takes seconds to load."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return bool(visible_gpus())
    return True
