"""Every script imports this first: it finds the library, and sets the threads of those under it."""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path

_PROJECT = Path(__file__).resolve().parents[2]
if (_PROJECT / "src").is_dir():
    sys.path.insert(0, str(_PROJECT / "src"))  # this checkout's, ahead of any installed one
else:
    sys.path.append(str(_PROJECT.parents[1]))  # the wheel's, behind a conda env's own packages

if snakemake := getattr(sys.modules["__main__"], "snakemake", None):
    # Imports make no garbage, and looking for it takes a fifth of their time.
    gc.disable()
    # Libraries read these when imported. One thread for linear algebra fixes the order of its sums.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    os.environ["POLARS_MAX_THREADS"] = str(min(snakemake.threads, os.cpu_count() or 1))

from listn.launch.job import Job, run_job  # noqa: E402


def script(main: Callable[[Job], None]) -> Callable[[Job], None]:
    """Runs `main` if Snakemake started this process."""
    if snakemake:
        gc.freeze()
        gc.set_threshold(100_000)  # Numba and others are still to be imported
        gc.enable()
        run_job(main, snakemake)
    return main
