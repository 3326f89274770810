from _job import Job, script
from listn.labels.annotations import gather_labels
from listn.store import slots


@script
def main(job: Job) -> None:
    files, listed = job.files("labels"), job.files("annotations")
    job.put(slots.LABELS, gather_labels(files, listed, job.settings))
