from pathlib import Path

from _job import Job, script
from listn.store import paths
from listn.store.sheets import hand_out


@script
def main(job: Job) -> None:
    hand_out(Path(paths.BLANK_SHEET))
