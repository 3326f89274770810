"""What a rule's script is given: its declared inputs and settings, and a place for its outputs."""

import errno
import json
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from listn.launch.gpus import claim_gpu
from listn.launch.orphans import keep_watch, quit_if_orphaned
from listn.machine import library_versions, usable_cores
from listn.messages import InputError, Notices, log
from listn.store import paths, slots
from listn.store.formats import Folder
from listn.store.shelf import Shelf


def _nested(declared: dict[str, Any]) -> Any:
    """Dotted names as attributes. A setting that the rule did not declare is then an error, where
    it would otherwise change the result and rerun nothing."""
    top = SimpleNamespace()
    for dotted, value in declared.items():
        *sections, name = dotted.split(".")
        holder = top
        for section in sections:
            holder = vars(holder).setdefault(section, SimpleNamespace())
        setattr(holder, name, value)
    return top


class Job(Shelf):
    def __init__(self, snakemake: Any) -> None:
        self._inputs, self._outputs = snakemake.input, snakemake.output
        self._declared_inputs = set(map(Path, snakemake.input))
        self._steps: list[dict[str, Any]] = []
        self._files = snakemake.config["files"]
        self.declared: dict[str, Any] = snakemake.params.get("settings", {})
        self.settings, self.sources = _nested(self.declared), list(self._files["posts"])
        self.wildcards: dict[str, str] = dict(snakemake.wildcards.items())
        self.threads: int = min(snakemake.threads, usable_cores())
        self.simulated: bool = self._files["simulated"]
        self.snakemake_version: str = snakemake.config["snakemake"]
        self.folder = Folder(Path(), self.simulated, quit_if_orphaned)

    def steps(self) -> list[dict[str, Any]]:
        self._steps = self._steps or self.folder.read(paths.CENSUS["steps"])
        return self._steps

    def own_steps(self) -> list[str]:
        """Of a job for one batch."""
        return self.batches()[self.wildcards["batch"]]

    def get[T](self, slot: slots.Slot[T], **where: object) -> T:
        where = self.on_disk({**self.wildcards, **where})
        path = Path(slot.path.format(**where))
        if self._declared_inputs.isdisjoint([path, *path.parents]):
            raise LookupError(f"{path} is not among the rule's inputs")
        return slot.load(self.folder, **where)

    def put[T](self, slot: slots.Slot[T], value: T, **where: object) -> None:
        slot.save(self.folder, value, **self.on_disk({**self.wildcards, **where}))

    def read(self, name: str) -> list[Any]:
        """What the files of a named input hold."""
        files = self._inputs[name]
        return [self.folder.read(path) for path in ([files] if isinstance(files, str) else files)]

    def read_any(self, name: str) -> Any:
        """Of an input that may have no file."""
        return next(iter(self.read(name)), None)

    def output(self) -> str:
        (path,) = self._outputs
        return path

    def write(self, value: Any) -> None:
        self.folder.write(self.output(), value)

    def write_parts(self, value: Any) -> None:
        """To each named output, the attribute of that name."""
        for name, path in self._outputs.items():
            self.folder.write(path, getattr(value, name))

    def files(self, setting: str) -> list[Path]:
        return list(map(Path, self._files["tables"][setting]))

    def post_files(self) -> list[Path]:
        return list(map(Path, self._files["posts"][self.wildcards["source"]]))


def _explain(error: BaseException, log_path: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    if getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error):
        return "The disk is full. Free some space and run the same command again."
    if isinstance(error, MemoryError):
        return "A job ran out of memory. Run again with fewer `--cores`, or on a larger machine."
    return f"{type(error).__name__}: {error} (the traceback is in {log_path})"


def run_job(main: Callable[[Job], None], snakemake: Any) -> None:
    """It leaves a receipt, from which the run takes its notices, errors and versions."""
    keep_watch()
    log_path, notices, failure = Path(snakemake.log[0]), Notices(), None
    logging.raiseExceptions = False
    log.setLevel(logging.INFO)
    log.addHandler(notices)
    try:
        log.addHandler(logging.FileHandler(log_path, "w", "utf-8"))
        with claim_gpu(snakemake.config["gpus"] if snakemake.resources.get("gpu") else []):
            main(Job(snakemake))
    except KeyboardInterrupt:
        sys.exit(1)
    except BaseException as error:  # Polars' panics are no Exception
        failure = _explain(error, log_path)
        log.error(failure, exc_info=not isinstance(error, InputError))
    quit_if_orphaned()
    receipt = {"notices": notices.texts, "error": failure, "versions": library_versions()}
    try:
        paths.RECEIPTS.mkdir(parents=True, exist_ok=True)
        name = "-".join(log_path.with_suffix(".json").parts[2:])
        (paths.RECEIPTS / name).write_text(json.dumps(receipt))
    except OSError:
        print(f"Error: {failure or 'The disk is full.'}", file=sys.stderr)
    # All is on disk. Unloading the libraries one by one would take as long as a small job does.
    logging.shutdown()
    sys.stdout.flush()
    os._exit(failure is not None)
