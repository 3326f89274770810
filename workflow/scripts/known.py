from _job import Job, script
from listn.labels.wordlists import gather_known
from listn.store import slots


@script
def main(job: Job) -> None:
    job.put(slots.KNOWN, gather_known(job.files("lexicons"), job.settings))
