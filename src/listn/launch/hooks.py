"""Around a run: its checks, its lock, its provenance, and what is said at the end."""

import contextlib
import hashlib
import json
import os
import shutil
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from listn.launch import outdated
from listn.launch.files import Files
from listn.launch.fingerprint import Fingerprints, code_memory
from listn.launch.gpus import lacks_gpu, share_out_gpus
from listn.launch.orphans import disown_earlier_jobs, quit_if_orphaned
from listn.launch.terminal import Terminal
from listn.machine import NO_GPU, USE_THE_CPU
from listn.messages import NOTICE, InputError, Notices, listing, log
from listn.settings import validated
from listn.sources.archives import on_disk
from listn.store import paths
from listn.store.provenance import write_provenance
from listn.store.whole import checksum, write_text

_LAST_STATE = paths.STATE / "state"
# For the first of these that a run has built, what to do next.
_NEXT_STEPS = {
    paths.BLANK_SHEET: f"put the filled sheets in {paths.REVIEWS}/, and run again.",
    paths.EXPLORER: f"open {paths.EXPLORER}. To label words in context, use `listn review`.",
    paths.GLOSSARY["shared"]: "read the glossary. `listn tag` applies it to new posts.",
    paths.TABLE2: f"read {paths.TABLE2}. With no target, a run adds the lexicon and its explorer.",
    paths.LEXICON["shared"]: f"read {paths.LEXICON['shared']}, or build {paths.EXPLORER}.",
    paths.VOCABULARY["shared"]: f"build {paths.LEXICON['shared']}.",
    paths.CENSUS["summary"]: f"if that is right, build {paths.LEXICON['shared']}.",
}


def stop(message: object) -> NoReturn:
    """End the run with one plain message. Snakemake would wrap an exception in a traceback."""
    print(f"\nError: {message}", file=sys.stderr, flush=True)
    sys.stdout.flush()
    os._exit(1)


def _receipts() -> list[dict[str, Any]]:
    receipts = []
    for path in sorted(paths.RECEIPTS.glob("*.json"), key=lambda path: path.stat().st_mtime_ns):
        with contextlib.suppress(ValueError):  # a full disk leaves one empty
            receipts.append(json.loads(path.read_bytes()))
    return receipts


def _count_posts() -> int:
    account = Path(paths.CENSUS["summary"])
    return json.loads(account.read_bytes())["posts_kept"] if account.exists() else 0


class Launch:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        quit_if_orphaned()
        self.workflow, self.terminal, self._said = workflow, Terminal(workflow), Notices()
        self._fingerprints = Fingerprints(paths.STATE / "fingerprints.json")
        self._set_aside: list[Path] = []
        log.setLevel(NOTICE)
        log.addHandler(self._said)
        try:
            self.settings = validated(config)
            self.files = Files(self.settings, self._fingerprints)
            if self.files.simulated:
                outdated.refuse_to_replace_a_study()
        except (InputError, OSError) as error:
            stop(error)
        self.gpus = config["gpus"] = share_out_gpus(workflow, self.settings.model.device)
        config["files"], config["snakemake"] = self.files.for_jobs(), version("snakemake")

    def watch_code(self) -> None:
        """Give each rule a parameter that changes with the code that its script runs."""
        library, self._code = Fingerprints(code_memory()), []
        for rule in (rule for rule in self.workflow.rules if rule.script):
            self._code.append(library.code(Path(str(rule.basedir), rule.script)))
            rule.set_params(code=self._code[-1])
        library.remember()
        self._fingerprints.remember()

    def _lock(self) -> None:
        """Unlike Snakemake's own lock, this one goes when its process is killed."""
        import fcntl

        self._lock_file = (paths.STATE / "lock").open("w")
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            stop(f"Another run is at work in {Path.cwd()}. Wait for it, or stop it.")
        except OSError:
            print("This file system has no locks: start one run at a time here.", file=sys.stderr)

    def begin(self) -> None:
        if not self.workflow.deployment_settings.deployment_method and not find_spec("polars"):
            stop(
                "This Python has Snakemake, but not LISTN's libraries. Add `--sdm conda`, or use "
                "`./run` in place of `snakemake`."
            )
        if lacks_gpu(self.workflow, self.settings.model.device):
            stop(f"{NO_GPU} {USE_THE_CPU}")
        self._lock()
        disown_earlier_jobs()
        shutil.rmtree(paths.RECEIPTS, ignore_errors=True)
        if outdated.holds_real_study():
            write_text(outdated.REAL_STUDY, "")
        self._set_outdated_aside()
        self._write_provenance(finished=False)
        self.terminal.begin(_count_posts)

    def _set_outdated_aside(self) -> None:
        """The results that these settings, inputs and code would not make."""
        tables, config = self.files.of(*self.files.tables), self.settings.model_dump()
        outputs = (path for rule in self.workflow.rules for path in rule.output)
        try:
            opened = outdated.results_for_people(outputs, [*tables, *self.files.post_files])
        except InputError as error:
            stop(error)
        causes = (config, list(self.files.posts), self.files.stamps(*tables), self._code)
        state = hashlib.sha256(repr(causes).encode()).hexdigest()
        is_same = _LAST_STATE.exists() and _LAST_STATE.read_text() == state
        if opened and not is_same and not self.workflow.touch:
            self._set_aside = outdated.would_rebuild(opened, config)
            if self._set_aside:
                outdated.set_aside(self._set_aside)
        write_text(_LAST_STATE, state)

    def _checksums(self) -> dict[str, str]:
        files, checksums = self.files, dict[str, str]()
        for name, posts in files.posts.items():
            # Ingest has hashed the large files already, perhaps in another place.
            if (tally := Path(paths.TALLY["facts"].format(source=name))).exists():
                hashed = json.loads(tally.read_bytes()).get("checksums", {}).values()
                checksums |= zip(map(str, dict.fromkeys(map(on_disk, posts))), hashed, strict=False)
        others = {*map(on_disk, files.of(*files.tables)), *files.brought(*files.post_files)}
        others -= {*map(on_disk, files.post_files)}
        return checksums | {str(path): checksum(path) for path in sorted(others) if path.exists()}

    def _write_provenance(self, finished: bool) -> None:
        checksums = self._checksums() if finished else {}
        versions = {"snakemake": version("snakemake")}
        for receipt in _receipts():
            versions |= receipt["versions"]
        settings, sources = self.settings.model_dump(), list(self.files.posts)
        write_provenance(Path(), settings, sources, checksums, versions, finished)

    def _say(self, lines: list[str], last: list[str]) -> None:
        self.terminal.end()
        if gone := [path.name for path in self._set_aside if not path.exists()]:
            lines.append(
                f"Results of an earlier corpus or settings are now in {paths.OUTDATED}: "
                f"{listing(gone)}."
            )
        print("", *dict.fromkeys(lines + last), sep="\n", file=sys.stderr, flush=True)

    def succeed(self) -> None:
        outdated.prune(self.files.posts)
        self._write_provenance(finished=True)
        notices = self._said.texts + [text for one in _receipts() for text in one["notices"]]
        notices += ["These results are for the simulated community."] * self.files.simulated
        # The top terms are what people look for, so they come last. The latest count the labels.
        top_terms = [text for text in notices if text.startswith("Top terms")]
        notices = [text for text in notices if text not in top_terms] + top_terms[-1:]
        built = {str(path) for job in self.workflow.dag.jobs for path in job.output}
        next_steps = [f"Next, {step}" for path, step in _NEXT_STEPS.items() if path in built]
        self._say(notices, next_steps[:1])

    def fail(self, logs: list[str]) -> None:
        errors = [f"Error: {receipt['error']}" for receipt in _receipts() if receipt["error"]]
        unknown = f"Error: a job was stopped, perhaps for its memory or time. See {listing(logs)}."
        self._say([], errors or [*self.terminal.held_errors[-6:], unknown])
