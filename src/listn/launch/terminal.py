"""What a person sees while the workflow runs. Snakemake's own account goes only to its log."""

import atexit
import contextlib
import logging
import os
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from listn.progress import Progress, cost

# Set this, and the terminal is Snakemake's own.
DETAILS = "LISTN_DETAILS"
_PREAMBLE = re.compile(
    r"Building DAG|Using shell|Provided|Rules claiming|Job stats|host:|Config file|Assuming"
    r"|Conda environments: ignored|Updating checkpoint"
)
# What starting a job costs, in the units of `cost`.
_START_SECONDS = 1.0


class Terminal(logging.Filter):
    """A filter on Snakemake's stream, which turns its events into progress."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self.workflow, output = workflow, workflow.output_settings
        self.progress = Progress(silent=bool(output.quiet))
        self.held_errors: list[str] = []
        self._running: dict[int, tuple[str, list[str]]] = {}
        self._finished: Counter[str] = Counter()
        self._count_posts: Callable[[], int] | None = None
        wants_own = output.verbose or output.printshellcmds or output.dryrun
        self.is_on = workflow.is_main_process and not (wants_own or os.environ.get(DETAILS))
        for handler in workflow.logger_manager.logger.handlers if self.is_on else ():
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self)

    def begin(self, count_posts: Callable[[], int]) -> None:
        self._count_posts = count_posts
        atexit.register(self._say_held_errors)
        if self.is_on and self.progress.is_live:
            threading.Thread(target=self._keep_showing, daemon=True).start()

    def end(self) -> None:
        atexit.unregister(self._say_held_errors)
        self.progress.is_live = False
        self.progress.clear()

    def _say_held_errors(self) -> None:
        """When Snakemake itself fails, it calls no hook."""
        self.end()
        for text in self.held_errors[-1:]:
            print(f"Error: {text.strip().splitlines()[-1]}", file=sys.stderr)

    def filter(self, record: logging.LogRecord) -> bool:
        event, fields = str(getattr(record, "event", "")).lower(), vars(record)
        if self._count_posts is None:
            return not (_PREAMBLE.match(record.getMessage()) or event == "workflow_started")
        if event == "job_info":
            self._running[fields["jobid"]] = (fields["rule_name"], fields["log"])
            self.progress.start(fields["rule_name"])
        elif event == "job_finished":
            self._finished[self._running.pop(fields["job_id"], ("", []))[0]] += 1
            self._estimate(self._count_posts())
        elif record.levelno >= logging.ERROR:
            # A job that fails says why itself. These are shown only if none does.
            self.held_errors.append(f"{record.getMessage()} {' '.join(fields.get('log', []))}")
        elif record.levelno == logging.WARNING:
            self.progress.say(record.getMessage())
        return False

    def _estimate(self, posts: int) -> None:
        """Until the posts are counted, most jobs are unknown."""
        dag = self.workflow.dag
        left = Counter(job.rule.name for job in dag.needrun_jobs())
        if not posts or "census" in left:
            return
        jobs = left + self._finished
        each = {rule: _START_SECONDS + cost(rule, posts) / count for rule, count in jobs.items()}
        done, whole = (
            sum(each[rule] * n for rule, n in part.items()) for part in (self._finished, jobs)
        )
        self.progress.reach(done / whole)

    def _keep_showing(self) -> None:
        while self.progress.is_live:
            rule, logs = next(iter(self._running.copy().values()), ("", []))
            # The longest-running job's own last word, such as its sweep.
            with contextlib.suppress(OSError, IndexError):
                rule += f": {Path(logs[0]).read_text().splitlines()[-1]}"
            self.progress.show("".join(filter(str.isprintable, rule)))
            time.sleep(0.5)
