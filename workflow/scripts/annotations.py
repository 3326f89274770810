from _job import Job, script
from listn.labels.annotations import merge_annotations
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write_parts(merge_annotations(job.files("annotations"), job.get(slots.KNOWN), job.settings))
