from _job import Job, script
from listn.labels.annotations import gather_labels
from listn.store import slots


@script
def main(job: Job) -> None:
    job.put(
        slots.LABELS, gather_labels(job.files("labels"), job.files("annotations"), job.settings)
    )
