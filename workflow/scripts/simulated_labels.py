from _job import Job, script
from listn.evaluation.sampling import label_from_truth
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write(label_from_truth(job.get(slots.SAMPLE), job.read("truth")[0], job.get(slots.KNOWN)))
