"""Jobs outlive a Snakemake that is killed alone. They must not write into a later run."""

import contextlib
import os
import threading
import time
import uuid

from listn.store.paths import STATE
from listn.store.whole import write_text

# Each run writes its name to this file, and hands it to its jobs in this variable.
_LATEST_RUN, _OWN_RUN = STATE / "run", "LISTN_RUN"


def disown_earlier_jobs() -> None:
    os.environ[_OWN_RUN] = uuid.uuid4().hex
    write_text(_LATEST_RUN, os.environ[_OWN_RUN])


def quit_if_orphaned() -> None:
    """At once, touching nothing."""
    with contextlib.suppress(OSError):  # a shared file system may be slow to show the file
        if _OWN_RUN in os.environ and _LATEST_RUN.read_text() != os.environ[_OWN_RUN]:
            os._exit(1)


def keep_watch() -> None:
    def watch() -> None:
        while True:
            time.sleep(0.5)
            quit_if_orphaned()

    quit_if_orphaned()
    threading.Thread(target=watch, daemon=True).start()
