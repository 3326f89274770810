"""Running one library function as a job: its arguments, log, threads, outputs and receipt."""

import contextlib
import errno
import glob
import importlib
import inspect
import json
import logging
import os
import shutil
import sys
import threading
import time
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from listn.messages import NOTICE, InputError, log

RECEIPTS = Path(".snakemake/listn/receipts")
# Jobs outlive a Snakemake that is killed alone. Each run writes its name to this file, and hands
# it to its jobs in this variable.
CURRENT_RUN, OWN_RUN = RECEIPTS.with_name("run"), "LISTN_RUN"
LIBRARIES = (
    "numpy",
    "scipy",
    "polars",
    "pyarrow",
    "pandas",
    "torch",
    "numba",
    "sklearn",
    "gensim",
    "nltk",
)


class Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__(NOTICE)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == NOTICE:
            self.texts.append(record.getMessage())


def quit_if_orphaned() -> None:
    """Leave at once, touching nothing, if another run has begun since this job's."""
    if OWN_RUN in os.environ and CURRENT_RUN.read_text() != os.environ[OWN_RUN]:
        os._exit(1)


def _watch() -> None:
    while True:
        with contextlib.suppress(OSError):  # a shared file system may be slow to answer
            quit_if_orphaned()
        time.sleep(0.5)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _limit_threads(threads: int) -> None:
    # Libraries read these when imported. One thread for linear algebra fixes the order of its sums.
    for name in (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ):
        os.environ[name] = "1"
    os.environ["POLARS_MAX_THREADS"] = str(threads)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _clear_partial(output: Path) -> None:
    for leftover in output.parent.glob(f".{glob.escape(output.name)}.partial-*"):
        _remove(leftover)


def _arguments(
    function: Callable[..., None], inputs: Mapping[str, Any], values: Mapping[str, Any]
) -> dict[str, Any]:
    """Whatever the function names. An input is a list of paths, or one path or None, as it asks."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in inputs:
            given = inputs[name]
            paths = [Path(path) for path in ([given] if isinstance(given, str) else given)]
            many = typing.get_origin(parameter.annotation) is list
            arguments[name] = paths if many else next(iter(paths), None)
        elif name in values:
            arguments[name] = values[name]
    return arguments


def _explain(error: BaseException, log_path: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    if getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error):
        return "The disk is full. Free some space and run the same command again."
    if isinstance(error, MemoryError):
        return "A job ran out of memory. Run again with fewer `--cores`, or on a larger machine."
    return f"{type(error).__name__}: {error} (the traceback is in {log_path})"


def run_job(
    call: str,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, str],
    values: Mapping[str, Any],
    threads: int,
    log_path: Path,
) -> int:
    """Outputs are written under other names, and take their own only once all are whole."""
    quit_if_orphaned()
    threading.Thread(target=_watch, daemon=True).start()
    threads = min(threads, usable_cores())
    _limit_threads(threads)
    final = {name: Path(path) for name, path in outputs.items()}
    partial = {
        name: path.with_name(f".{path.name}.partial-{os.getpid()}{path.suffix}")
        for name, path in final.items()
    }
    notices, failure = Notices(), None
    logging.raiseExceptions = False
    log.setLevel(logging.INFO)
    log.addHandler(notices)
    try:
        log.addHandler(logging.FileHandler(log_path, "w", "utf-8"))
        module, _, name = call.partition("@")[0].rpartition(".")
        function = getattr(importlib.import_module(f"listn.{module}"), name)
        for path in final.values():
            _clear_partial(path)
        function(**_arguments(function, inputs, {**values, **partial, "threads": threads}))
        quit_if_orphaned()
        for key, path in final.items():
            if path.is_dir():
                _remove(path)
            partial[key].replace(path)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # Polars' panics are no Exception
        failure = _explain(error, log_path)
        log.error(failure, exc_info=not isinstance(error, InputError))
    finally:
        quit_if_orphaned()
        for path in final.values():
            _clear_partial(path)
    versions = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    receipt = json.dumps({"notices": notices.texts, "error": failure, "versions": versions})
    try:
        RECEIPTS.mkdir(parents=True, exist_ok=True)
        (RECEIPTS / "-".join(log_path.with_suffix(".json").parts[2:])).write_text(receipt)
    except OSError:
        print(f"Error: {failure or 'The disk is full.'}", file=sys.stderr)
    return int(failure is not None)
